"""The estimators in a simulated hospital whose nurses also inject insulin, against its truth."""

import copy
import shutil
from dataclasses import replace

import numpy as np
import pytest

import titrant
from titrant import Objection
from titrant.core.config import StudyConfig
from titrant.core.outcomes import INJECTIONS
from titrant.core.run import Run
from titrant.evaluation.critic import Critic
from titrant.evaluation.estimates import Evaluator
from titrant.evaluation.features import Features
from titrant.evaluation.records import FoldedRecords
from titrant.policies import Always, Controller, Mixture, protocol
from titrant.simulator.config import Injections, SimulatorConfig
from titrant.study.candidates import answers
from titrant.study.nuisance_models import NuisanceModels
from titrant.study.train import Trainer

HOSPITAL = SimulatorConfig(seed=31, injections=Injections(with_an_increase=0.3, for_a_high=0.5, on_long_acting=0.2))
CONFIG = StudyConfig().changed(epochs=3, resamples=200, trial_patients=1600, truth_patients=2000)


def never_stopping(states):
    return np.where(states.glucose_mg_dl < 70, 0, protocol(states).argmax(axis=1))


@pytest.fixture(scope="module")
def run(shared_run, tmp_path_factory):
    built = shared_run("injecting", titrant.simulate(tmp_path_factory.mktemp("injecting"), 800, config=HOSPITAL))
    shutil.copy(built.warehouse, folder := tmp_path_factory.mktemp("run"))
    return titrant.open(folder, CONFIG)


@pytest.fixture(scope="module")
def results(run):
    run.add_policy("mixture", Mixture(HOSPITAL.nurse, Controller(), 0.5))
    run.train("feedback", search_rounds=6, epochs=6)
    return run.evaluate()


@pytest.fixture(scope="module")
def nuisance_models(run, results):
    return NuisanceModels(Run(run.folder), run.dataset, CONFIG)


def test_the_warehouse_observes_the_outcomes_that_a_rollout_of_the_nurse_has(run, results):
    assert all(run.dataset.steps[name].sum() > 500 for name in INJECTIONS)
    same_patients = titrant.rollout(HOSPITAL.nurse, 800, HOSPITAL, as_episodes_of=run.dataset.rules).outcomes
    observed = {name: entries["dataset"].value for name, entries in results.by_outcome.items()}
    assert observed == pytest.approx(same_patients, rel=0.03, abs=2e-3)  # The records have a few more episodes.


@pytest.mark.parametrize("policy", ["protocol", "mixture"])
def test_supported_estimates_are_near_the_truth(results, policy):
    truth, nurse = results.truth[policy], results.truth["dataset"]
    outcomes = {name: entries[policy] for name, entries in results.by_outcome.items()}
    assert (results.recommended, results.by_policy[policy].objections) == ("trial", [])
    assert results.by_policy[policy].value == pytest.approx(truth.value, abs=0.3)
    assert outcomes["time_in_70_to_180"].value == pytest.approx(truth.outcomes["time_in_70_to_180"], abs=0.03)
    assert outcomes["time_below_70"].value == pytest.approx(
        truth.outcomes["time_below_70"], abs=0.5 * nurse.outcomes["time_below_70"]
    )


def test_the_recommended_rule_truly_has_more_time_in_range_and_fewer_lows(run, results):
    assert (results.recommended_policy, results.recommendation.refusals) == ("feedback-60", [])
    ours, theirs = (results.truth[name].outcomes for name in ("feedback-60", "dataset"))
    assert ours["time_in_70_to_180"] > theirs["time_in_70_to_180"] + 0.08
    assert ours["time_below_70"] < theirs["time_below_70"]
    assert str(results).startswith("Recommended for further study: feedback-60.")
    assert "aim at 140 to 200 mg/dL" in str(results)


def test_the_report_leads_with_that_rule_and_its_groups_add_up_to_the_whole(run, results, out_of_view, monkeypatch):
    monkeypatch.setattr("titrant.report.clone.umap_embedding", lambda hidden, seed: hidden[:, :2].copy())
    page = run.report().read_text()
    first_screen = " ".join(page.partition("How sure it is")[0].split())
    for words in ("Recommended for further study: feedback-60", "Time below 70", "and fewer lows?", "by construction"):
        assert words in first_screen
    assert out_of_view(page) == []
    whole = results.by_outcome["time_in_70_to_180"]["feedback-60"].difference_from_logged.value
    by_sex = [
        each.value for each in results.outcomes_by_group if (each.by, each.outcome) == ("sex", "time_in_70_to_180")
    ]
    assert min(by_sex) < whole < max(by_sex)


def test_what_happened_to_test_patients_has_no_say_in_learning_or_choosing(run, results, tmp_path):
    dataset, is_test = run.dataset, run.dataset.in_split("test")
    harmed = {
        name: np.where(is_test, 2 * dataset.decisions[name], dataset.decisions[name])
        for name in ("glucose_mg_dl", "new_rate", "sojourn_minutes")
    }
    steps = {name: np.where(is_test, 7.0, column) for name, column in dataset.steps.items()}
    other = Trainer(Run(tmp_path), replace(dataset, decisions=dataset.decisions | harmed, steps=steps), CONFIG)
    ours = Trainer(Run(run.folder), dataset, CONFIG)
    assert (
        other.screening.screen(protocol, answers(other.dataset, protocol))
        == results.recommendation.candidates["protocol"]
    )
    assert (
        other.changed(epochs=1).policy("feedback").rule
        == Trainer(ours.run, dataset, CONFIG.changed(epochs=1), Run(tmp_path / "shelf")).policy("feedback").rule
    )


def test_only_the_winner_of_a_sweep_joins_the_run_and_a_second_sweep_trains_nothing(run, results, tmp_path):
    copy = titrant.open(shutil.copytree(run.folder, tmp_path / "run"), CONFIG)
    grid = {"algo": "feedback", "search_rounds": 6, "epochs": 6, "lows_share": [0.05, 0.5]}
    found = copy.sweep({"seeds": 1, "sweep": grid})
    assert found.contenders[found.winner].settings["lows_share"] == 0.5
    assert set(copy.models) == {"feedback-60", found.winner}
    written = {file: file.stat().st_mtime_ns for file in copy.folder.rglob("*.safetensors")}
    assert copy.sweep({"seeds": 1, "sweep": grid, "choice": {"most_lows": 0.01}}).winner is None
    assert {file: file.stat().st_mtime_ns for file in copy.folder.rglob("*.safetensors")} == written
    for bad, cause in [
        ({"lows_shar": 1}, "Did you mean lows_share"),
        ({"lows_share": [1, -1]}, "greater than"),
        ({"resamples": 100}, "no setting of training"),
    ]:
        with pytest.raises(titrant.TitrantError, match=cause):
            copy.sweep({"sweep": {"algo": "feedback"} | bad})


def test_short_training_cannot_get_a_policy_that_ignores_glucose_supported(results):
    for name in ("maintain", "random"):
        assert not any(
            each.supported for each in (*results.estimates, *results.outcome_estimates) if each.policy == name
        )


def test_a_policy_has_the_same_figures_alone_and_under_any_training_settings(run, results):
    alone = titrant.evaluate(run, protocol, CONFIG.changed(epochs=1, hidden=8))
    beside = [
        each.model_dump(mode="json") | {"policy": "policy"} for each in results.estimates if each.policy == "protocol"
    ]
    assert [alone[each["estimator"]] for each in beside] == beside
    assert alone["outcomes"]["time_below_70"]["high"] == results.by_outcome["time_below_70"]["protocol"].high


def test_a_difference_between_two_policies_is_paired(results):
    found = {row["outcome"]: row for row in results.difference("mixture", "protocol").to_pylist()}
    first, second = (results.by_outcome["time_in_70_to_180"][name] for name in ("mixture", "protocol"))
    assert found["time_in_70_to_180"]["value"] == pytest.approx(first.value - second.value)
    assert found["time_in_70_to_180"]["high"] - found["time_in_70_to_180"]["low"] < sum(
        each.high - each.low for each in (first, second)
    )
    with pytest.raises(titrant.TitrantError, match="Name two of"):
        results.difference("mixture", "nobody")


def test_the_strength_that_erases_a_gain_has_the_gain_as_its_margin(results):
    value = results.by_policy["mixture"]
    assert value.confounding.margin(1) == 0
    assert value.confounding.margin(value.confounding.strength_to_erase) == pytest.approx(
        value.difference_from_logged.value
    )
    assert set(list(results.charted_strengths)[:2]) == {"Glucose", "Trend of glucose"}
    with pytest.raises(titrant.TitrantError, match="1 or more"):
        value.confounding.margin(0.5)


def test_a_policy_that_is_the_protocol_but_for_never_stopping_is_unsupported(run, nuisance_models):
    found = Evaluator(nuisance_models.critic, nuisance_models.dynamics, {}, CONFIG).assess(
        "x", answers(run.dataset, never_stopping), {}
    )
    assert Objection.RARE_AT_LOWS in found.value.objections
    assert all(Objection.NO_TRIAL in entry.objections for entry in found.outcomes.entries)


def test_dynamics_that_miss_the_records_fail_their_check(run, results, nuisance_models, monkeypatch):
    assert all(check.passes for check in results.trial_check)
    for network in nuisance_models.dynamics:
        monkeypatch.setattr(network, "widening", 0.7)
    evaluator = nuisance_models.evaluator()
    found = evaluator.assess("protocol", answers(run.dataset, protocol), nuisance_models.trial(protocol))
    assert evaluator.recommended == "fqe"
    assert all(Objection.TRIAL_MISSES in entry.objections for entry in found.outcomes.entries)


def test_methods_that_disagree_are_an_objection(run, nuisance_models):
    found = nuisance_models.evaluator().assess("x", answers(run.dataset, protocol), nuisance_models.trial(Always(1)))
    assert Objection.DISAGREEMENT in found.value.objections
    assert Objection.METHODS_DISAGREE in found.outcomes.entries[0].objections


def test_no_patient_is_judged_by_a_network_that_met_them(run, nuisance_models):
    records, patient = nuisance_models.records, run.dataset.decisions["patient"]
    for fold in range(3):
        assert not set(patient[records.fitted(fold)]) & set(patient[records.held_out(fold)])
    assert set(records.fold[~run.dataset.in_split("train")]) == {0}
    assert sum(len(records.held_out(fold)) for fold in range(3)) == len(records.rows)


def test_lows_that_the_records_never_show_are_not_called_impossible(run, nuisance_models, monkeypatch):
    for name in ("minutes_below_54", "readings_below_54"):
        monkeypatch.setitem(run.dataset.steps, name, np.zeros(len(run.dataset)))
    evaluator = nuisance_models.evaluator()
    found = evaluator.assess("protocol", answers(run.dataset, protocol), nuisance_models.trial(protocol))
    for entry in (*evaluator.clinicians.outcomes.entries, *found.outcomes.entries):
        assert (Objection.RARE_OUTCOME in entry.objections) == ("54" in entry.outcome)
        assert entry.low is None or entry.low < entry.high


def test_a_policy_that_lost_its_trial_is_marked_unranked_and_reported(run, results, tmp_path):
    later = titrant.open(
        shutil.copytree(run.folder, tmp_path / "run"), CONFIG.changed(truth_patients=0, trial_patients=1)
    )
    again = later.evaluate()
    assert (results.without_trial, again.without_trial, again.best_supported) == ([], ["mixture"], "feedback-60")
    assert "FQE" in str(again).partition("Value by")[2].partition("Time at")[0]
    fqe = {each.policy: each.value for each in again.estimates if each.estimator == "fqe"}
    assert again.difference("mixture", "protocol")["value"][0].as_py() == pytest.approx(
        fqe["mixture"] - fqe["protocol"]
    )
    page = " ".join(later.report().read_text().split())
    assert "Estimated by FQE alone, and not ranked: mixture." in page
    assert "Overlap is unchecked for mixture." in page


def test_a_report_hides_counts_of_lows_but_never_the_time_below_range_or_a_check(run, results):
    page = " ".join(run.report(smallest_count=300).read_text().split())
    assert "Hidden, because they would show a small count: Readings below 70" in page
    assert f"{results.by_outcome['time_below_70']['protocol'].value:.2%}" in page
    assert page.count("passes</td>") == len(results.trial_check)


def test_with_no_test_patient_on_insulin_the_cross_fitted_estimates_stand(run, results):
    decisions = run.dataset.decisions
    starts = decisions["is_evaluation_start"] & ~run.dataset.in_split("test")
    dataset = replace(run.dataset, decisions=decisions | {"is_evaluation_start": starts})
    models = NuisanceModels(Run(run.folder), dataset, CONFIG)
    values = models.evaluator().assess("protocol", answers(dataset, protocol), {}).values
    assert (values["fqe"].supported, values["wis"].objections) == (True, [Objection.UNDEFINED])


def test_one_freak_reading_does_not_move_fqe(run, results, nuisance_models):
    decisions = {name: column.copy() for name, column in run.dataset.decisions.items()}
    row = nuisance_models.records.held_out(0)[5]
    decisions["glucose_mg_dl"][row], decisions["old_rate"][row + 1] = 1900, 30
    freak, probabilities = (
        FoldedRecords(replace(run.dataset, decisions=decisions), CONFIG.seed),
        answers(run.dataset, protocol),
    )
    networks = [copy.copy(nuisance_models.network(Features, fold)) for fold in range(3)]
    for network in networks:
        network.records = freak
    discount = run.dataset.step_discounts(CONFIG.evaluation.discount, CONFIG.discounts)
    usual, with_freak = (
        critic.totals(critic.solve(probabilities, decisions["reward"][:, None], discount)).mean()
        for critic in (nuisance_models.critic, Critic(networks))
    )
    assert with_freak == pytest.approx(usual, abs=0.15)
