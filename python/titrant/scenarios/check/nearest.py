"""Memorising: whether a sample lies closer to the training patients than new patients do."""

from typing import Any

import numpy as np

from titrant.scenarios.check.cells import is_enough, quantiles
from titrant.scenarios.check.series import on_own_scale, some_stays, stay_mean, step_series
from titrant.scenarios.records import Records

CLOSE_SHARE = 0.05
"""A stay is close if it is nearer than all but this share of the held-out stays."""
_LEVELS = (0.01, CLOSE_SHARE, 0.25, 0.5)
_OPENING_STEPS = 6
_MOST_STAYS = 5000


def nearest_training_patient(training: Records, held_out: Records, synthetic: Records, seed: int) -> dict[str, Any]:
    """Return quantiles of the distance to the nearest training stay, and the shares of close stays and of copies.

    A distance is the root mean square difference of two stays' outlines, in standard deviations of the training stays.
    Copies are given however few they are: they warn of a disclosure, and hold no one's values.
    """
    random = np.random.default_rng(seed)
    sides = {"real": held_out, "synthetic": synthetic}
    result: dict[str, Any] = {
        side: {"quantiles": quantiles(np.empty(0), np.empty(0), _LEVELS), "share_close": None, "share_copied": None}
        for side in sides
    }
    if not len(training.length):
        return result
    known, outlines, close = set(_as_bytes(training)), _outlines(training), None
    for side, records in sides.items():
        if not is_enough(records.patient):
            continue
        asked = some_stays(records, _MOST_STAYS, random)
        distances = _distances(outlines, _outlines(asked))
        cuts = quantiles(distances, asked.patient, _LEVELS)
        close = cuts[f"{CLOSE_SHARE:.0%}"] if side == "real" else close
        result[side] = {
            "quantiles": cuts,
            "share_close": None if close is None else float(np.mean(distances <= close)),
            "share_copied": float(np.mean([stay in known for stay in _as_bytes(records)])),
        }
    return result


def _as_bytes(records: Records) -> list[bytes]:
    """Values that are equal give equal bytes, whatever their type, and the sign of a zero or a NaN."""
    steps = np.column_stack([records.observations, records.action, records.minutes_to_next])
    static, steps = (np.nan_to_num(each.astype(np.float32) + 0.0, nan=np.inf) for each in (records.static, steps))
    return [
        one.tobytes() + rest.tobytes() for one, rest in zip(static, np.split(steps, records.start[1:]), strict=True)
    ]


def _outlines(records: Records) -> np.ndarray:
    """Return each stay's static values, length, means and opening steps: a copy that later strays is still near."""
    opening = records.start[:, None] + np.minimum(np.arange(_OPENING_STEPS), records.length[:, None] - 1)
    static = zip(records.static.T, records.domain.static.values(), strict=True)
    series = step_series(records).values()
    return np.column_stack(
        [
            *(on_own_scale(values, variable) for values, variable in static),
            np.log(records.length),
            *(stay_mean(records, values) for values in series),
            *(values[opening] for values in series),
        ]
    )


def _distances(training: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """A missing value stands at the mean, and one deviation away from any that is known."""
    from sklearn.metrics import pairwise_distances_argmin  # Takes a second to load.

    count = np.maximum((~np.isnan(training)).sum(axis=0), 1)
    centre = np.nansum(training, axis=0) / count
    spread = np.sqrt(np.nansum((training - centre) ** 2, axis=0) / count)
    spread[spread < 1e-9] = 1
    known, new = (np.hstack([np.nan_to_num((each - centre) / spread), np.isnan(each)]) for each in (training, asked))
    return np.linalg.norm(new - known[pairwise_distances_argmin(new, known)], axis=1) / np.sqrt(training.shape[1])
