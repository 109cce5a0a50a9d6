"""Train on synthetic, test on real: whether a sample teaches what the clinicians do as well as their records."""

from typing import Any

import numpy as np

from titrant.scenarios.check.boosting import auroc, scores
from titrant.scenarios.check.cells import difference, is_enough
from titrant.scenarios.check.series import (
    GAP,
    action_kinds,
    at_most,
    levelled,
    shifted,
    some_stays,
    step_patient,
    step_series,
    variable_of_interest,
)
from titrant.scenarios.records import Records

_TREES = 40
# An AUROC does not depend on how common the cases are, so a rare action keeps all of its own at little cost.
_MOST_CASES, _MOST_OTHERS = 4000, 8000


def train_on_synthetic(training: Records, held_out: Records, synthetic: Records, seed: int) -> dict[str, Any]:
    """Clone from equally many real and synthetic stays, and score both clones on the same held-out steps.

    Real records alone decide which actions count, so a sample that lacks one scores 0.5 on it.
    """
    random, domain = np.random.default_rng(seed), training.domain
    count = min(len(training.length), len(synthetic.length))
    teachers = {"real": some_stays(training, count, random), "synthetic": some_stays(synthetic, count, random)}
    lessons, exam = {side: _step_features(records) for side, records in teachers.items()}, _step_features(held_out)

    def scored(members: np.ndarray) -> dict[str, float | None]:
        if not (_has_enough_cases(held_out, members) and _has_enough_cases(teachers["real"], members)):
            return _side_by_side(None, None)
        asked, aurocs = _cases_and_others(members[held_out.action], random), []
        for side, records in teachers.items():
            is_case = members[records.action]
            taught = _cases_and_others(is_case, random)
            score = scores(lessons[side][taught], is_case[taught], exam[asked], _TREES, seed)
            aurocs.append(auroc(members[held_out.action[asked]], score))
        return _side_by_side(*aurocs)

    numbers = np.arange(len(domain.actions))
    by_action = {name: scored(numbers == number) for number, name in enumerate(domain.actions)}
    by_kind = {
        kind: by_action[domain.actions[members.argmax()]] if members.sum() == 1 else scored(members)
        for kind, members in action_kinds(domain).items()
    }
    counted = [[each[side] for side in teachers] for each in by_action.values() if each["real"] is not None]
    return {
        "macro": _side_by_side(*np.array(counted).mean(axis=0).tolist()) if counted else _side_by_side(None, None),
        "actions_counted": len(counted),
        "stays_a_side": count if counted else None,
        "by_action": by_action,
        "by_kind": by_kind,
    }


def _side_by_side(real: float | None, synthetic: float | None) -> dict[str, float | None]:
    return {"real": real, "synthetic": synthetic, "difference": difference(real, synthetic)}


def _has_enough_cases(records: Records, members: np.ndarray) -> bool:
    is_case, patient = members[records.action], step_patient(records)
    return is_enough(patient[is_case]) and is_enough(patient[~is_case])


def _cases_and_others(is_case: np.ndarray, random: np.random.Generator) -> np.ndarray:
    cases, others = np.flatnonzero(is_case), np.flatnonzero(~is_case)
    return np.concatenate([at_most(_MOST_CASES, cases, random), at_most(_MOST_OTHERS, others, random)])


def _step_features(records: Records) -> np.ndarray:
    """Return what is known at a decision, from this step and the one before. The gap that follows is not."""
    series = step_series(records)
    del series[GAP]
    level = levelled(records[variable_of_interest(records.domain)])
    last_gap = shifted(records, levelled(records.minutes_to_next), -1)
    columns = [
        *records.static[records.stay].T,
        *series.values(),
        *(values - shifted(records, values, -1) for values in series.values()),
        (level - shifted(records, level, -1)) / np.maximum(last_gap, records.domain.gap.lower),
        last_gap,
        shifted(records, records.action, -1),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)
