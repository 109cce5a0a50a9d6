"""The same policy on stored records, at the bedside, and in both worlds."""

from datetime import datetime, timedelta

import gymnasium
import numpy as np
import pytest

import titrant
from titrant.evaluation.returns import observed_returns
from titrant.policies import never_treat, protocol
from titrant.scenarios import Scenario
from titrant.simulator.config import SimulatorConfig


def minutes(time):
    return (time - datetime(2100, 1, 1)) // timedelta(minutes=1)


def replayed(run, policy, episodes=12, ahead=timedelta(0)):
    """Type the warehouse's events into a Bedside, and return its answers with the rows of the decisions."""
    bedside, answers = titrant.Bedside(policy), {}
    decisions = run.sql("from decisions order by decision_id").to_pylist()
    for episode in sorted({row["episode_id"] for row in decisions})[:episodes]:
        rows = [place for place, row in enumerate(decisions) if row["episode_id"] == episode]
        first = decisions[rows[0]]
        bedside.admit(episode, **{name: first[name] for name in ("age_years", "is_female", "weight_kg")})
        events = run.sql(f"from events where subject_id = {first['subject_id']} order by event_time").to_pylist()
        for place in rows:
            now = decisions[place]["decision_time"]
            known, events = (
                [row for row in events if row["event_time"] <= now + ahead],
                [row for row in events if row["event_time"] > now + ahead],
            )
            times = {name: [minutes(row[name]) for row in known] for name in ("event_time", "visible_at")}
            columns = ([row[name] for row in known] for name in ("feature", "raw_value"))
            bedside.chart(episode, times["event_time"], *columns, stored_minute=times["visible_at"])
            bedside.chart(episode, minutes(now), "patientweight", decisions[place]["weight_kg"])
            answers[place] = bedside.decide(episode, minutes(now), decisions[place]["glucose_mg_dl"])[0]
    return list(answers), np.array(list(answers.values()))


@pytest.mark.parametrize(("algo", "encoder"), [("iql", "episode"), ("bc", "episode"), ("bc", "paper"), (None, None)])
def test_the_bedside_answers_as_on_the_same_patients_stored_records(run, algo, encoder):
    policy = (
        run.train(algo, encoder=encoder, epochs=12 if encoder == "episode" else 1, hidden=16, batch_size=128)
        if algo
        else protocol
    )
    rows, live = replayed(run, policy)
    np.testing.assert_allclose(replayed(run, policy, ahead=timedelta(days=99))[1], live, atol=1e-4)
    assert len(rows) > 150
    assert len(np.unique(live.round(3), axis=0)) > 2
    np.testing.assert_allclose(live, policy(run.dataset.states)[rows], atol=1e-4)


def test_the_bedside_on_the_real_demo(demo_run):
    run = titrant.open(demo_run, {"training": {"epochs": 3}})
    rows, live = replayed(run, model := run.train("bc"), episodes=31)
    np.testing.assert_allclose(live, model(run.dataset.states)[rows], atol=1e-4)


@pytest.mark.usefixtures("small_ready_made")
@pytest.mark.parametrize(("name", "world"), [("InsulinICU", SimulatorConfig()), ("Scenario", Scenario())])
def test_a_trained_policy_and_the_protocol_run_unchanged_in_both_worlds(run, name, world):
    model = run.train("iql", epochs=30, hidden=32, batch_size=128)
    untreated, treated, learned = (titrant.rollout(each, 300, world) for each in (never_treat, protocol, model))
    assert treated.time_in_70_to_180 > untreated.time_in_70_to_180 + 0.1
    assert learned.time_in_70_to_180 > untreated.time_in_70_to_180 + 0.05

    beds, ended = gymnasium.make_vec(f"titrant/{name}-v0", 8), 0
    beds.reset(seed=0)
    for _ in range(30):
        ended += beds.step(beds.unwrapped.act(model))[2].sum()
    assert ended > 2


def test_the_bedside_takes_the_rate_from_the_chart_and_ignores_a_feature_that_the_policy_lacks():
    seen = []
    bedside = titrant.Bedside(lambda states: seen.append(states) or protocol(states))
    bedside.admit(["a", "b"], age_years=60, is_female=[True, None], weight_kg=80)
    bedside.chart("a", 0, "Regular Insulin rate", 3)
    bedside.chart("b", 58, "Regular Insulin rate", 3)  # Inside the next check's window, so it is the answer to that.
    bedside.chart("a", 10, "Hydrocortisone_IV bolus", 50)
    assert bedside.decide(["a", "b"], 60, [60, 60]).argmax(axis=1).tolist() == [1, 0]
    assert (seen[0].rate.tolist(), seen[0].static[:, 1].tolist()) == ([3, 0], [1, 0.5])
    assert bedside.rate_after(["a", "a", "b"], [1, 10, 2]).tolist() == [0, 4, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda bedside: bedside.decide("nobody", 0, 100), "not been admitted"),
        (lambda bedside: bedside.decide(1, 90, 6.5), "18 times mmol/L"),
        (lambda bedside: bedside.decide(1, 60, 100), "later minute"),
        (lambda bedside: bedside.chart(1, 0, "Insulin rate", 2), "Did you mean .*Regular Insulin rate"),
        (lambda bedside: bedside.chart(1, 0, "Bedside Glucose", 180), "in mmol/L"),
        (lambda bedside: bedside.chart(1, [0, 1], "Potassium", [4, 4, 4]), "one length"),
        (lambda bedside: bedside.decide(1, np.timedelta64(90, "h"), 100), "must be numbers"),
        (lambda bedside: bedside.admit(2, age_years=60, is_female="F", weight_kg=80), "must be numbers"),
    ],
)
def test_the_bedside_names_a_mistake(mistake, message):
    bedside = titrant.Bedside(protocol)
    bedside.admit(1, age_years=60, is_female=False, weight_kg=80)
    bedside.decide(1, 60, 150)
    with pytest.raises(titrant.TitrantError, match=message):
        mistake(bedside)


@pytest.mark.slow
def test_e2_the_truth_follows_the_run_s_own_doses_and_reward(tmp_path):
    hospital, variables = titrant.simulate(tmp_path / "hospital", 30), {"dose_change_sizes": [1, 3], "best_reward": 5}
    settings = {"training": {"epochs": 1, "hidden": 8}, "evaluation": {"resamples": 100, "truth_patients": 200}}
    run = titrant.build(hospital, tmp_path / "run", variables, settings)
    assert run.train("iql")(run.dataset.states).shape == (len(run.dataset), 6)
    results, starts = run.evaluate(), run.dataset.decisions["is_evaluation_start"]
    observed = observed_returns(run.dataset, run.dataset.step_discounts("smdp", run.config.discounts))[starts].mean()
    assert results.truth["dataset"].value == pytest.approx(observed, rel=0.3)
    assert observed > 20
    assert gymnasium.make("titrant/InsulinICU-v0", rules=run.dataset.rules).action_space.n == 6
