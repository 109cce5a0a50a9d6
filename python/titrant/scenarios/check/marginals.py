"""Each variable on its own, and the gaps, the lengths of stays and the actions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from titrant.scenarios.check.cells import can_describe, is_enough, is_telling, patient_count, quantiles, share
from titrant.scenarios.check.series import GAP, levelled, step_patient
from titrant.scenarios.records import Records

_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


def marginals(real: Records, synthetic: Records) -> list[dict[str, Any]]:
    """The distance is Kolmogorov and Smirnov's: the widest gap between the two cumulative distributions."""
    result = []
    for (name, *of_real), (_, *of_synthetic) in zip(_columns(real), _columns(synthetic), strict=True):
        sides = {"real": _described(*of_real), "synthetic": _described(*of_synthetic)}
        is_shown = all(side["mean"] is not None for side in sides.values())
        result.append(
            {"name": name, **sides, "distance": _widest_gap(of_real[0], of_synthetic[0]) if is_shown else None}
        )
    return result


def action_shares(real: Records, synthetic: Records) -> dict[str, Any]:
    """The distance is the total variation, with the actions that are hidden in the real records taken as one."""
    (of_real, is_shown), (of_synthetic, is_shown_synthetic) = _shares(real), _shares(synthetic)
    excess = of_synthetic - of_real
    distance = float(np.abs(excess[is_shown]).sum() + abs(excess[~is_shown].sum())) / 2
    return {
        "shares": {
            name: {
                "real": float(of_real[number]) if is_shown[number] else None,
                "synthetic": float(of_synthetic[number]) if is_shown_synthetic[number] else None,
            }
            for number, name in enumerate(real.domain.actions)
        },
        "distance": distance if of_real[is_shown].any() and is_enough(synthetic.patient) else None,
    }


def _columns(records: Records) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each name, its values and whose they are. A static variable counts once a stay."""
    patient, has_next = step_patient(records), ~records.is_last
    for name, values in zip(records.domain.static, records.static.T, strict=True):
        yield name, levelled(values), records.patient
    for name in records.domain.observed:
        yield name, levelled(records[name]), patient
    yield GAP, levelled(records.minutes_to_next[has_next]), patient[has_next]
    yield "steps in a stay", levelled(records.length), records.patient


def _described(values: np.ndarray, patient: np.ndarray) -> dict[str, Any]:
    is_missing = np.isnan(values)
    known, owner = values[~is_missing], patient[~is_missing]
    is_shown = can_describe(known, owner)
    return {
        "mean": float(known.mean()) if is_shown else None,
        "standard_deviation": float(known.std()) if is_shown else None,
        "quantiles": quantiles(known, owner, _LEVELS),
        "share_missing": share(is_missing, patient),
    }


def _widest_gap(one: np.ndarray, other: np.ndarray) -> float:
    one, other = (np.sort(values[~np.isnan(values)]) for values in (one, other))
    cuts = np.union1d(one, other)
    return float(
        np.abs(one.searchsorted(cuts, "right") / len(one) - other.searchsorted(cuts, "right") / len(other)).max()
    )


def _shares(records: Records) -> tuple[np.ndarray, np.ndarray]:
    """Return each action's share, and whether it may be shown."""
    patient, count = step_patient(records), len(records.domain.actions)
    takers = [patient[records.action == number] for number in range(count)]
    is_hidden = np.array([is_telling(each) or not is_enough(patient) for each in takers])
    # Shares add up to 1, so what is hidden must itself rest on enough patients.
    for number in sorted(range(count), key=lambda number: patient_count(takers[number])):
        if len(takers[number]) and not is_hidden[number] and is_telling(patient[is_hidden[records.action]]):
            is_hidden[number] = True
    return np.array([len(each) for each in takers]) / max(len(patient), 1), ~is_hidden
