import numpy as np
import pytest

from made_up import bedside, random_dataset
from titrant.policies import ConstantRate, Controller, Mixture, Nurse, never_treat, protocol, random_action

STOP = "stop"
BLANK = random_dataset().states


def dose(policy, *arguments):
    action = policy(bedside(*arguments)).argmax()
    return STOP if action == 1 else BLANK.rules.doses[action]


@pytest.mark.parametrize(
    ("glucose", "doses_by_trend"),
    [
        (74, {50: STOP}),
        (75, {1: 0, 0: -1, -25: -1, -26: STOP}),
        (100, {26: 1, 25: 0, -25: 0, -26: -1, -50: -1, -51: -2}),
        (140, {51: 2, 50: 1, 0: 1, -1: 0, -50: 0, -51: -1, -75: -1, -76: -2}),
        (200, {1: 2, 0: 1, -25: 1, -26: 0, -75: 0, -76: -1, -100: -1, -101: -2}),
    ],
)
def test_each_cell_of_the_protocol_s_grid(glucose, doses_by_trend):
    assert {trend: dose(protocol, glucose, trend, 4) for trend in doses_by_trend} == doses_by_trend


def test_the_protocol_s_steps_starts_and_restarts():
    assert [dose(protocol, 150, 0, rate) for rate in (2.5, 3, 6, 6.5, 10, 15, 20, 25)] == [0.5, 1, 1, 1.5, 2, 3, 4, 5]
    assert [dose(protocol, glucose, 0, 0) for glucose in (159, 160, 310, 900)] == [0, 1.5, 3, 5]
    assert [dose(protocol, 200, 0, 0, last) for last in (0.1, 4)] == [0.5, 3]
    assert dose(protocol, 90, 0, 0.5) == STOP


def test_the_baselines():
    assert [dose(never_treat, 400, 0, rate) for rate in (0, 9)] == [0, STOP]
    assert [dose(ConstantRate(3), 50, 0, rate) for rate in (0, 3, 4.5)] == [3, 0, -1.5]
    assert [dose(Controller(), glucose, 0, 4) for glucose in (69, 115, 215)] == [STOP, 0, 2]
    assert Mixture(never_treat, ConstantRate(3), 0.25)(bedside(100, 0, 0))[0, [0, 13]].tolist() == [0.75, 0.25]


def test_no_rule_policy_takes_an_impossible_action():
    random = np.random.default_rng(0)
    rate = random.choice([0, 0.1, 0.3, 0.5, 0.6, 1, 1.1, 2.5, 7, 29.5, 30], 5000)
    states = bedside(random.integers(40, 500, 5000), random.integers(-150, 30, 5000), rate, random.choice([0, 3], 5000))
    for policy in (protocol, Nurse(), Controller(), ConstantRate(), never_treat, random_action):
        probabilities = policy(states)
        assert (probabilities >= 0).all()
        assert (probabilities * states.possible).sum(axis=1) == pytest.approx(1)
    assert (Nurse()(states)[(states.glucose_mg_dl < 75) & (rate > 0), 1] == 1).all()


@pytest.mark.parametrize(
    ("glucose", "trend", "rate", "change"), [(220, 10, 4, 2), (120, -60, 1.5, -1), (90, -5, 4, -1)]
)
def test_the_nurse_s_probabilities_equal_a_million_draws_of_the_rule(glucose, trend, rate, change):
    random, doses = np.random.default_rng(0), BLANK.rules.doses
    wanted = change * random.lognormal(np.log(1.5), 0.3, 10**6)
    action = np.where(rate + wanted < 0.25, 1, np.abs(wanted[:, None] - doses).argmin(axis=1))
    luck, slip = random.random(10**6), random.choice([5, 7, 8, 9, 10, 12], 10**6)
    action = np.where(luck < 0.35, 0, np.where(luck < 0.38, slip, action))
    states = bedside(glucose, trend, rate)
    action = np.where(states.possible[0, action], action, 0)
    assert Nurse()(states)[0] == pytest.approx(np.bincount(action, minlength=16) / 10**6, abs=0.002)
