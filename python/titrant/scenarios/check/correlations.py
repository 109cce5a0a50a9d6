"""Pearson's correlations of the raw values over steps: between variables, and of each with its own past."""

from itertools import combinations
from typing import Any

import numpy as np

from titrant.scenarios.check.cells import FEWEST_PATIENTS, can_describe, difference, is_enough
from titrant.scenarios.check.series import GAP, levelled, shifted, step_patient
from titrant.scenarios.records import Records

LAGS = (1, 2, 3, 4, 5, 6)
_STEPS_AT_ONCE = 20_000


def correlations(real: Records, synthetic: Records) -> dict[str, Any]:
    """Return both matrices, and the sizes of their differences over the pairs that both define."""
    names, of_real, of_synthetic = list(real.domain.variables), _matrix(real), _matrix(synthetic)
    errors = {
        (names[row], names[column]): abs(error)
        for row, column in combinations(range(len(names)), 2)
        if (error := difference(of_real[row][column], of_synthetic[row][column])) is not None
    }
    return {
        "names": names,
        "real": of_real,
        "synthetic": of_synthetic,
        "mean_difference": float(np.mean(list(errors.values()))) if errors else None,
        "largest_difference": max(errors.values(), default=None),
        "largest_between": [*max(errors, key=errors.__getitem__)] if errors else None,
    }


def autocorrelations(real: Records, synthetic: Records) -> dict[str, dict[str, list[float | None]]]:
    """Return, for each observed variable and the gap, a value for each of `LAGS`."""
    return {
        name: {
            side: [autocorrelation(records, name, lag) for lag in LAGS]
            for side, records in {"real": real, "synthetic": synthetic}.items()
        }
        for name in (*real.domain.observed, GAP)
    }


def autocorrelation(records: Records, variable: str, lag: int = 1) -> float | None:
    """Pool the pairs of steps that are `lag` apart in one stay."""
    values = levelled(records.minutes_to_next if variable == GAP else records[variable])
    later = shifted(records, values, lag)
    is_paired = ~np.isnan(values + later)
    pair, patient = (values[is_paired], later[is_paired]), step_patient(records)[is_paired]
    if not all(can_describe(each, patient) and np.ptp(each) for each in pair):
        return None
    return float(np.corrcoef(*pair)[0, 1])


def _matrix(records: Records) -> list[list[float | None]]:
    """Each pair uses the steps at which both are known."""
    names, patient = list(records.domain.variables), step_patient(records)
    if not is_enough(patient):
        return [[None] * len(names) for _ in names]
    values = np.stack([records[name] for name in names], axis=1, dtype=np.float32)
    is_known = ~np.isnan(values)
    is_shown = np.array(
        [can_describe(each[known], patient[known]) for each, known in zip(values.T, is_known.T, strict=True)]
    )
    centre = np.nansum(values, axis=0, dtype=np.float64) / np.maximum(is_known.sum(axis=0), 1)
    count, total, squares, products = np.zeros((4, len(names), len(names)))
    for first in range(0, len(values), _STEPS_AT_ONCE):
        rows = slice(first, first + _STEPS_AT_ONCE)
        known, centred = is_known[rows].astype(np.float64), np.nan_to_num(values[rows] - centre)
        count += known.T @ known
        total += centred.T @ known
        squares += np.square(centred).T @ known
        products += centred.T @ centred
    variance = count * squares - total**2
    varies = (variance > 1e-9 * count * squares) & is_shown[:, None]
    # A value is carried forward once it is measured, so a patient's last step has every pair that any has.
    last_known = is_known[np.flatnonzero(np.diff(patient, append=-1))].astype(np.float64)
    is_defined = varies & varies.T & (last_known.T @ last_known >= FEWEST_PATIENTS)
    matrix = (count * products - total * total.T) / np.sqrt(np.where(is_defined, variance * variance.T, np.nan))
    return [[None if np.isnan(each) else each for each in row] for row in matrix.clip(-1, 1).tolist()]
