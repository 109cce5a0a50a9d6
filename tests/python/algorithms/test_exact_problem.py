"""A semi-Markov problem solved exactly, fed through the real warehouse, export, networks and training loop.

A glucose reading names the state. At the first check, waiting leads to the best readings but only hours later, and
raising insulin to slightly worse ones at once: the first is best by decision (MDP), the second by minute (SMDP).
A second choice follows on each path, so the first is made well only by looking ahead to the best second.
"""

import itertools
import math
from datetime import timedelta

import numpy as np
import pytest

import titrant
from hospital import Hospital, at
from titrant.core.choices import Algo, Discount, EncoderName
from titrant.core.config import Evaluation, StudyConfig, Training
from titrant.core.run import Run
from titrant.study.evaluate import evaluate, recommended
from titrant.study.train import Trainer

WAIT, RAISE, START = 0, 10, 260
# state: action: (next state, the equally likely minutes until then). The other states end the episode.
PROBLEM = {
    START: {WAIT: (112, (840, 1200)), RAISE: (134, (35, 55))},
    112: {WAIT: (400, (35, 90)), RAISE: (104, (35, 90))},
    134: {WAIT: (92, (35, 55)), RAISE: (40, (35, 55))},
    104: {WAIT: (120, (35, 240))},
    92: {WAIT: (126, (35, 55))},
}
BEST = {
    Discount.MDP: {START: WAIT, 112: RAISE, 134: WAIT},
    Discount.SMDP: {START: RAISE, 112: RAISE, 134: WAIT},
}


def exact_value(state, policy, discount):
    """`policy` maps a state to its action. None is the logged behaviour, which picks evenly."""
    values = []
    for action, (following, intervals) in PROBLEM.get(state, {}).items():
        if policy is None or policy.get(state, WAIT) == action:
            risk = (1.509 * (math.log(following) ** 1.084 - 5.381)) ** 2
            kept = 0.95 if discount == Discount.MDP else np.mean([0.999**minutes for minutes in intervals])
            values.append(max(0.051 - 0.1 * risk, 0.51 - risk) + kept * exact_value(following, policy, discount))
    return np.mean(values) if values else 0.0


def courses(state):
    """Every way from a state to the end, as lists of (state, action, minutes), each as often as it is likely."""
    if state not in PROBLEM:
        return [[(state, WAIT, 30)]]
    by_action = [
        [[(state, action, minutes), *rest] for minutes in intervals for rest in courses(following)]
        for action, (following, intervals) in PROBLEM[state].items()
    ]
    longest = max(map(len, by_action))
    return [course for ways in by_action for course in ways * (longest // len(ways))]


@pytest.fixture(scope="module")
def solved_run(shared_run, tmp_path_factory):
    hospital = Hospital()
    for course in courses(START) * 20:
        patient, now, rate = hospital.admit(), at("10:00"), 2
        patient.insulin("09:00", now, rate)
        for glucose, action, minutes in course:
            rate += action == RAISE
            patient.glucose(now, glucose)
            patient.insulin(now, now := now + timedelta(minutes=minutes), rate * minutes / 60)
    return shared_run("solved", hospital.write(tmp_path_factory.mktemp("solved")))


def test_the_best_policy_differs_between_the_discounts():
    policies = [
        dict(zip((START, 112, 134), actions, strict=True)) for actions in itertools.product((WAIT, RAISE), repeat=3)
    ]
    for discount, best in BEST.items():
        highest = max(exact_value(START, policy, discount) for policy in policies)
        assert exact_value(START, best, discount) == highest
        assert exact_value(START, best | {START: RAISE - best[START]}, discount) < 0.9 * highest


@pytest.mark.parametrize("discount", Discount)
@pytest.mark.parametrize("encoder", EncoderName)
def test_iql_and_cql_find_the_best_policy_and_fqe_its_value(solved_run, tmp_path, encoder, discount):
    (tmp_path / "warehouse.duckdb").write_bytes(solved_run.warehouse.read_bytes())
    dataset = titrant.load(tmp_path)
    training = Training(encoder=encoder, batch_size=64, epochs=40)
    trainer = Trainer(Run(tmp_path), dataset, StudyConfig(training=training, evaluation=Evaluation(discount=discount)))
    glucose, best = dataset.decisions["glucose_mg_dl"], BEST[discount]

    policies = {algo.value: trainer.policy(algo, discount) for algo in (Algo.IQL, Algo.CQL)}
    for name, policy in policies.items():
        chosen = policy(dataset.states).argmax(axis=1)
        assert {state: set(chosen[glucose == state]) for state in best} == {state: {best[state]} for state in best}, (
            name
        )

    values = {name: entry["value"] for name, entry in recommended(evaluate(trainer, [policies], [])["values"]).items()}
    assert values["dataset"] == pytest.approx(exact_value(START, None, discount), rel=0.05)
    for name in policies:
        assert values[name] == pytest.approx(exact_value(START, best, discount), rel=0.05)
