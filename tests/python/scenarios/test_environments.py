"""The four environments: their likeness to the simulator, and each of their four controls against its definition."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import learned_scenarios as benchmark
from titrant import TitrantError
from titrant.core.choices import EnvironmentName, PolicyName
from titrant.scenarios.beds import LearnedBeds
from titrant.scenarios.check.correlations import autocorrelation
from titrant.scenarios.history import History, StayMemory
from titrant.scenarios.randomness import SeededRandomness
from titrant.scenarios.ready_made import ready_made_source

KINDS = list(EnvironmentName)


@pytest.mark.parametrize("domain", ["icu", pytest.param("wards", marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_environment_runs_with_every_policy_and_stays_within_the_domain(simulate, domain, kind):
    policies = [{"kind": name} | ({"updates": 3} if name == "q-learning" else {}) for name in PolicyName]
    for policy in (*policies, lambda history: np.ones(len(history), int)):
        sample = simulate(domain=domain, environment=kind, policy=policy).sample(20)
        records = sample.truth
        np.testing.assert_allclose(sample.probabilities.sum(axis=1), 1)
        assert np.isnan(records.minutes_to_next).sum() == 20 < len(records.action)
        for name, variable in records.domain.variables.items():
            assert not ((records[name] < variable.lower) | (records[name] > variable.upper)).any()
            assert not (variable.required and np.isnan(records[name]).any())


@pytest.fixture(scope="module")
def true_effect():
    return benchmark.in_the_simulator(benchmark.RAISE, 2000, 1) - benchmark.in_the_simulator(0, 2000, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_glucose_follows_its_last_value_and_answers_insulin_as_in_the_simulator(simulate, kind, true_effect):
    simulation, real = simulate(environment=kind), ready_made_source("icu").held_out
    lag_1 = [autocorrelation(each, "glucose_mg_dl", 1) for each in (simulation.sample(1500).truth, real)]
    assert lag_1[0] == pytest.approx(lag_1[1], abs=0.1)
    raised, kept = (benchmark.in_the_scenario(action, 1500, simulation) for action in (benchmark.RAISE, 0))
    assert 0.5 < ((raised - kept) / true_effect)[1] < 2


@pytest.mark.parametrize(("kind", "size"), [("tforce", 0), ("crn", 0), ("css", 3), ("css", 8), ("svae", 8)])
def test_the_latent_state_has_the_chosen_structure_and_size(simulate, kind, size):
    sample = simulate(environment={"kind": kind, "latent_size": size or None}).sample(200)
    latents = sample.latents[sample.truth.step > 0]
    assert latents.shape[1] == size
    assert "latent" not in sample.table().column_names
    if kind == "css":
        assert set(np.unique(latents)) == {0, 1}
        assert (latents.sum(axis=1) == 1).all()
        stage = latents.argmax(axis=1)
        values = np.log1p(np.nan_to_num(sample.truth.observations[sample.truth.step > 0]))
        unexplained = (values - latents @ np.linalg.lstsq(latents, values)[0]).var(axis=0) / values.var(axis=0)
        assert unexplained.min() < 0.75
        assert (np.diff(stage) == 0).mean() > np.square(latents.mean(axis=0)).sum() + 0.15
    if kind == "svae":
        assert len(np.unique(latents, axis=0)) == len(latents)


def next_steps(simulation, lag_changed):
    """Draw the next step with the same luck, after putting other patients' steps that far back and earlier."""
    sample = simulation.sample(300)
    steps = sample.truth.start[sample.truth.length >= 8, None] + np.arange(8)
    mixed = steps.copy()
    if lag_changed:
        mixed[:, :-lag_changed] = np.roll(steps, 1, axis=0)[:, :-lag_changed]
    history = replace(History.of(sample.truth, mixed), static=History.of(sample.truth, steps).static)
    patients = LearnedBeds(simulation.patients, history, SeededRandomness(0))
    patients.latents = torch.from_numpy(sample.latents[mixed])
    patients.step(np.arange(len(steps)), np.zeros(len(steps), int))
    return patients.history["glucose_mg_dl"][:, -1].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_history_older_than_the_lag_changes_nothing_and_history_within_it_does(simulate, kind):
    simulation = simulate(environment={"kind": kind, "lag": 2})
    assert next_steps(simulation, 3) == next_steps(simulation, None) != next_steps(simulation, 2)
    unlimited = simulate(environment=kind)
    assert next_steps(unlimited, 3) != next_steps(unlimited, None)


def test_css_attends_as_it_is_told(simulate):
    simulation = simulate(environment={"kind": "css", "attention": [1, 0, 3, 0]})
    records = simulation.sample(50).truth
    history = History.of(records, records.start[records.length >= 5, None] + np.arange(5))
    attention = simulation.patients.environment.recall(history, 1, StayMemory()).attention
    np.testing.assert_allclose(attention[:, 0].detach() - torch.tensor([0, 0, 0.75, 0, 0.25]), 0, atol=1e-6)
    assert next_steps(simulation, 3) == next_steps(simulation, None) != next_steps(simulation, 2)
    assert simulation.model.part("css").fixed_attention is None


def test_crns_representation_is_pushed_against_its_adversary(simulate):
    simulation = simulate(environment="crn")
    crn, records = simulation.patients.environment, simulation.sample(50).truth
    recalled = crn.recall(History.of(records, records.start[:, None]), 1, StayMemory())
    action = records.action[records.start, None]
    (pushed,) = torch.autograd.grad(crn.penalty(recalled, action).sum(), recalled.summary)
    guess = torch.nn.functional.cross_entropy(crn.adversary(recalled.summary).mT, torch.tensor(action), reduction="sum")
    (helpful,) = torch.autograd.grad(guess, recalled.summary)
    assert helpful.abs().max() > 0
    torch.testing.assert_close(pushed, -0.1 * helpful)


def test_hiding_a_variable_changes_nothing_that_happens_and_leaves_no_trace_of_it(simulate):
    whole = simulate().sample(100)
    hiding = simulate(recording={"hidden": ["glucose_mg_dl", "has_diabetes"]})
    sample = hiding.sample(100)
    assert sample.truth_table() == whole.truth_table()
    assert sample.table().drop_columns("reward") == whole.table().drop_columns(
        ["glucose_mg_dl", "has_diabetes", "reward"]
    )
    assert set(sample.table()["reward"].to_pylist()) == {None, 0}
    assert hiding.describe()["confoundedness"] == 2 / 11


def test_noise_has_the_stated_size_and_reaches_only_the_practitioner(simulate):
    sample = simulate(recording={"noise": {"glucose_mg_dl": "0.1 * glucose_mg_dl", "potassium_meq_l": 0.2}}).sample(400)
    assert sample.truth_table() == simulate().sample(400).truth_table()
    error = {name: sample.observed[name] - sample.truth[name] for name in sample.truth.domain.observed}
    assert np.std(error["glucose_mg_dl"] / sample.truth["glucose_mg_dl"]) == pytest.approx(0.1, rel=0.05)
    assert np.nanstd(error["potassium_meq_l"]) == pytest.approx(0.2, rel=0.05)
    assert not error["insulin_rate"].any()


def test_censoring_is_random_or_informative(simulate):
    censoring = {"insulin_rate": 0.3, "glucose_mg_dl": "case when glucose_mg_dl < 140 then 0.8 end"}
    sample = simulate(recording={"censoring": censoring}).sample(400)
    is_low, is_running = sample.truth["glucose_mg_dl"] < 140, sample.truth["insulin_rate"] > 0
    blank_rate, blank_glucose = (np.isnan(sample.observed[name]) for name in censoring)
    assert [blank_rate[is_running].mean(), blank_rate[~is_running].mean()] == pytest.approx([0.3, 0.3], abs=0.03)
    assert blank_glucose[is_low].mean() == pytest.approx(0.8, abs=0.03)
    assert not blank_glucose[~is_low].any()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"recording": {"hidden": ["lactate"]}}, "no variable 'lactate'"),
        ({"recording": {"noise": {"age_years": 1}}}, "is static"),
        ({"recording": {"censoring": {"glucose_mg_dl": 2}}}, "from 0 to 1"),
        ({"policy": {"ignores": ["sugar"]}}, "no variable 'sugar'"),
        ({"policy": {"kind": "tree", "root": "pray"}}, "no action 'pray'"),
        ({"reward": "sugar + 1"}, "not valid SQL"),
        ({"reward": "avg(glucose_mg_dl); select 1"}, "not valid SQL"),
        ({"reward": "(select count(*) from read_text('README.md'))"}, "not valid SQL"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fitted(simulate, monkeypatch, settings, cause):
    monkeypatch.delattr("titrant.scenarios.simulation.ready_made_model")
    with pytest.raises(TitrantError, match=cause):
        simulate(**settings)
