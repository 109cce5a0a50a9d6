"""Why a policy answers as it does at one decision. `recommend` and `explain` both give these reasons."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from titrant.audit.case import Case, at_bedside
from titrant.core.rules import INSULIN_RATE, MG_DL_PER_MMOL_L, STOP, Rules
from titrant.policies.table import Change, DosingTable
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy, States, action_probabilities

_READINGS = {
    "mg/dL": np.r_[40:200:5, 200:401:10].astype(float),
    "mmol/L": np.r_[22:100:2, 100:221:5] / 10 * MG_DL_PER_MMOL_L,
}
_RATES = np.r_[0:8, 8:25:2] / 2
# Recorded decisions are alike if glucose is within a tenth, and the trend and the rate within these.
_LIKE_GLUCOSE, _LIKE_TREND_MG_DL_PER_HOUR, _LIKE_RATE, _LIKE_SHARE = 0.1, 15, 0.5, 0.25


class Turn(NamedTuple):
    """The nearest value on one side at which the answer is another."""

    quantity: str
    value: float
    is_higher: bool
    action: int


class Alike(NamedTuple):
    """The recorded decisions that are like this one."""

    patients: int
    actions: np.ndarray
    """How often the clinicians took each."""


@dataclass(frozen=True)
class Reasons:
    state: States
    probabilities: np.ndarray
    next_best: int | None
    turns: list[Turn]
    alike: Alike | None
    glucose_unit: str
    policy: Policy

    @property
    def action(self) -> int:
        return int(self.probabilities.argmax())

    @property
    def is_table(self) -> bool:
        return isinstance(self.policy, DosingTable)

    @property
    def row(self) -> tuple[int, Change] | None:
        """The number of the dosing table's row that applies, and what it asks for."""
        if isinstance(self.policy, DosingTable) and (place := self.policy.matches(self.state)[0]) < len(
            self.policy.rows
        ):
            return int(place) + 1, self.policy.rows[place].change
        return None

    @property
    def risks_a_low(self) -> bool:
        return bool(self.state.rules.risks_hypoglycaemia(self.state.glucose_mg_dl, self.state.rate)[0, self.action])

    @property
    def is_network(self) -> bool:
        return hasattr(self.policy, "network")


def reasons(policy: Policy, case: Case, rules: Rules | None, records: Dataset | None) -> Reasons:
    shown: list[States] = []

    def watched(states: States) -> np.ndarray:
        shown.append(states)
        return action_probabilities(policy, states)

    [probabilities], state = at_bedside(watched, rules, [case]), shown[-1]
    action = int(probabilities.argmax())
    turns = _turns(policy, case, state, action)
    return Reasons(
        state,
        probabilities,
        _next_best(policy, state, probabilities, turns),
        turns,
        _alike(state, records) if records else None,
        case.glucose_unit,
        policy,
    )


def _turns(policy: Policy, case: Case, state: States, action: int) -> list[Turn]:
    """Ask again about copies of the case, each with one value changed."""
    readings, copies = case.readings_mg_dl, dict[tuple[str, float], Case]()
    for value in _READINGS[case.glucose_unit].tolist():
        copies["reading", value] = replace(case, readings_mg_dl=[*readings[:-1], value])
    rates = [place for place, each in enumerate(case.entries) if each.feature == INSULIN_RATE]
    for value in _RATES.tolist() * bool(rates):
        entries = [
            each._replace(value=value) if place == rates[-1] else each for place, each in enumerate(case.entries)
        ]
        copies["rate", value] = replace(case, entries=entries)
    answers = at_bedside(policy, state.rules, [*copies.values()]).argmax(axis=1).tolist()
    now = {"reading": readings[-1], "rate": float(state.rate[0])}
    others = [
        Turn(name, value, value > now[name], each)
        for (name, value), each in zip(copies, answers, strict=True)
        if each != action
    ]
    nearest: dict[tuple[str, bool], Turn] = {}
    for turn in sorted(others, key=lambda turn: abs(turn.value - now[turn.quantity])):
        nearest.setdefault((turn.quantity, turn.is_higher), turn)
    return list(nearest.values())


def _next_best(policy: Policy, state: States, probabilities: np.ndarray, turns: list[Turn]) -> int | None:
    """Return the second likeliest action, or else the choice with the first barred, or at the nearest other reading."""
    is_first = np.arange(len(probabilities)) == probabilities.argmax()
    if not (others := probabilities * ~is_first).any():
        others = (
            np.asarray(policy(replace(state, barred=is_first)) if hasattr(policy, "network") else others).ravel()
            * ~is_first
        )
    return (
        int(others.argmax())
        if others.any()
        else next((each.action for each in turns if each.quantity == "reading"), None)
    )


def _alike(state: States, records: Dataset) -> Alike:
    theirs, trend, rate = records.states, state.trend_mg_dl_per_hour, state.rate
    is_alike = (
        (np.abs(np.log(theirs.glucose_mg_dl / state.glucose_mg_dl)) <= _LIKE_GLUCOSE)
        & (
            np.abs(theirs.trend_mg_dl_per_hour - trend)
            <= np.maximum(_LIKE_TREND_MG_DL_PER_HOUR, _LIKE_SHARE * abs(trend))
        )
        & (np.abs(theirs.rate - rate) <= np.maximum(_LIKE_RATE, _LIKE_SHARE * rate))
        & ((theirs.rate >= records.rules.possible_from[STOP]) == state.possible[:, STOP])
    )
    actions = np.bincount(records.decisions["action_id"][is_alike], minlength=records.rules.action_count)
    return Alike(len(np.unique(records.decisions["patient"][is_alike])), actions)
