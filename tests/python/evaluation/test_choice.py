from types import SimpleNamespace

import numpy as np
import pytest

from made_up import bedside
from titrant.core.config import StudyConfig
from titrant.core.outcomes import TRADE_OFF
from titrant.evaluation.choice import best_within_limit, refusals, steers_to
from titrant.evaluation.results import Interval, Screened
from titrant.policies.table_file import parse_table


def screened(in_range, below_70, below_54=0.5, extrapolation=0.1):
    outcomes, clinicians = (
        dict(zip(TRADE_OFF, each, strict=True)) for each in ((in_range, below_70, below_54), (0.7, 1, 1))
    )
    return Screened(outcomes=outcomes, clinicians=clinicians, effective_episodes=100, extrapolation=extrapolation)


@pytest.mark.parametrize(
    ("other", "winner"),
    [
        (screened(0.95, 0.75), "other"),
        (screened(0.95, 0.76), "usual"),
        (screened(0.95, 0.5, below_54=0.8), "usual"),
        (screened(0.95, 0.5, extrapolation=0.6), "usual"),
        (screened(0.904, 0.6), "usual"),
        (screened(0.896, 0.4), "other"),
    ],
)
def test_the_choice_has_the_most_time_in_range_within_the_limit(other, winner):
    assert best_within_limit({"usual": screened(0.9, 0.5), "other": other}, StudyConfig()) == winner


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, []),
        ({"gain": (0.009, 0.3)}, ["gain_unclear"]),
        ({"test gain": (0.009, 0.3)}, ["gain_unclear"]),
        ({"lows": (-2, 0.1)}, ["lows_may_be_worse"]),
        ({"test lows": (0.1, 2)}, ["lows_may_be_worse"]),
        ({"severe": (-1, 2)}, ["lows_may_be_worse"]),
        ({"severe": (-1, 2), "unsupported": "severe"}, []),
        ({"severe": (1, 2), "unsupported": "severe"}, ["lows_may_be_worse"]),
        ({"unsupported": "lows"}, ["unsupported"]),
    ],
)
def test_the_choice_is_refused_unless_its_gain_is_clear_and_its_lows_no_worse(changed, expected):
    usual = {"gain": (0.1, 0.3), "lows": (-2, -1), "severe": (-2, 1), "test gain": (0.1, 0.3)}

    def interval(name):
        low, high = (usual | changed).get(name, (-1, 1))
        return Interval(value=(low + high) / 2, low=low, high=high)

    names = dict(zip(TRADE_OFF, ("gain", "lows", "severe"), strict=True))
    entries = [
        SimpleNamespace(
            outcome=outcome, supported=changed.get("unsupported") != name, difference_from_logged=interval(name)
        )
        for outcome, name in names.items()
    ]
    on_test = {outcome: interval(f"test {name}") for outcome, name in names.items()}
    assert refusals(SimpleNamespace(outcomes=SimpleNamespace(entries=entries)), on_test, StudyConfig()) == expected


def test_a_policy_steers_to_where_it_leaves_the_rate_alone():
    states = bedside(np.arange(60, 300), np.zeros(240), np.full(240, 3))
    table = parse_table("glucose_from,glucose_below,change\n,140,-1\n180,,+1", "t")
    assert steers_to(states, table(states)) == (140, 180)
