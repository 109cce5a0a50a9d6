"""The solved problem, fed through the real warehouse, export, networks and training loop."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import titrant
from solved_problem import BEST, RAISE, START, WAIT, exact_value, solved_run
from titrant.core.choices import Discount
from titrant.core.config import Evaluation, StudyConfig, Training
from titrant.core.run import Run
from titrant.study.evaluate import evaluate
from titrant.study.train import Trainer


def test_the_best_policy_differs_between_the_discounts():
    policies = [
        dict(zip((START, 112, 134), actions, strict=True)) for actions in itertools.product((WAIT, RAISE), repeat=3)
    ]
    for discount, best in BEST.items():
        highest = max(exact_value(START, policy, discount) for policy in policies)
        assert exact_value(START, best, discount) == highest
        assert exact_value(START, best | {START: RAISE - best[START]}, discount) < 0.9 * highest


@pytest.mark.parametrize("discount", Discount)
@pytest.mark.parametrize("encoder", ["episode", pytest.param("paper", marks=pytest.mark.slow)])
def test_iql_and_cql_find_the_best_policy_and_fqe_its_value(shared_run, tmp_path, encoder, discount):
    dataset = titrant.load(solved_run(shared_run, tmp_path).folder)
    training = Training(encoder=encoder, batch_size=64, epochs=40)
    trainer = Trainer(Run(tmp_path), dataset, StudyConfig(training=training, evaluation=Evaluation(discount=discount)))
    glucose, best = dataset.decisions["glucose_mg_dl"], BEST[discount]

    policies = {f"{algo}-{discount}": trainer.policy(algo, discount) for algo in ("iql", "cql")}
    for name, policy in policies.items():
        chosen = policy(dataset.states).argmax(axis=1)
        assert {state: set(chosen[glucose == state]) for state in best} == {state: {best[state]} for state in best}, (
            name
        )

    values = {name: entry.value for name, entry in evaluate(trainer, {}).by_policy.items()}
    assert values["dataset"] == pytest.approx(exact_value(START, None, discount), rel=0.05)
    for name in policies:
        assert values[name] == pytest.approx(exact_value(START, best, discount), rel=0.05)


def test_steps_that_are_cut_short_change_neither_the_best_policy_nor_any_value(shared_run, tmp_path):
    """Were they taken for ends, the path that is cut would seem to be worth far less than it is."""
    whole = titrant.load(solved_run(shared_run, tmp_path).folder)
    decisions, best = whole.decisions, BEST[Discount.SMDP]
    is_cut = (decisions["glucose_mg_dl"] == 134) & (np.random.default_rng(0).random(len(whole)) < 0.6)
    kept = ~np.isin(decisions["patient"], decisions["patient"][is_cut]) | (decisions["step"] <= 2)
    cut = {name: decisions[name] * ~is_cut for name in ("reward", "sojourn_minutes")} | {"is_truncated": is_cut}
    steps = {name: (column * ~is_cut)[kept] for name, column in whole.steps.items()}
    dataset = replace(
        whole, decisions={name: each[kept] for name, each in (decisions | cut).items()}, steps=steps, digest="cut"
    )
    trainer = Trainer(Run(tmp_path), dataset, StudyConfig(training=Training(batch_size=64, epochs=40)))
    policy = trainer.policy("cql")
    assert set(policy(dataset.states).argmax(axis=1)[dataset.decisions["step"] == 1]) == {best[START]}

    results = evaluate(trainer, {})
    values = {(each.policy, each.estimator): each.value for each in results.estimates}
    assert results.observed_return == pytest.approx(exact_value(START, None, Discount.SMDP), rel=0.08)
    for estimator in ("fqe", "wis", "pdis", "wdr"):
        assert values[policy.name, estimator] == pytest.approx(exact_value(START, best, Discount.SMDP), rel=0.08)
