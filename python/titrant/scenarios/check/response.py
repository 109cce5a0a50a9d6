"""What follows each action. It is observed and not causal: sicker patients get other actions."""

from typing import Any

import numpy as np

from titrant.scenarios.check.cells import can_describe, difference
from titrant.scenarios.check.series import action_kinds, levelled, shifted, step_patient, variable_of_interest
from titrant.scenarios.records import Records


def response_to_treatment(real: Records, synthetic: Records) -> dict[str, Any]:
    """Return the mean change of the variable of interest by the next step.

    The mean difference weighs each action by how often it is taken in the real records.
    """
    domain, variable = real.domain, variable_of_interest(real.domain)
    numbers = np.arange(len(domain.actions))
    actions = {name: numbers == number for number, name in enumerate(domain.actions)}
    by_action = _side_by_side(real, synthetic, variable, actions)
    errors = [
        (abs(each["difference"]), np.count_nonzero(real.action == number))
        for number, each in enumerate(by_action.values())
        if each["difference"] is not None
    ]
    sizes, weights = np.array(errors).reshape(-1, 2).T
    return {
        "variable": variable,
        "by_action": by_action,
        "by_kind": _side_by_side(real, synthetic, variable, action_kinds(domain)),
        "mean_difference": float(np.average(sizes, weights=weights)) if errors else None,
    }


def _side_by_side(real: Records, synthetic: Records, variable: str, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    of_real, of_synthetic = (_mean_changes(records, variable, groups) for records in (real, synthetic))
    return {
        name: {
            "real": of_real[name][0],
            "real_standard_error": of_real[name][1],
            "synthetic": of_synthetic[name][0],
            "synthetic_standard_error": of_synthetic[name][1],
            "difference": difference(of_real[name][0], of_synthetic[name][0]),
        }
        for name in groups
    }


def _mean_changes(
    records: Records, variable: str, groups: dict[str, np.ndarray]
) -> dict[str, tuple[float | None, float | None]]:
    values, patient = levelled(records[variable]), step_patient(records)
    change = shifted(records, values, 1) - values
    rows = {name: np.flatnonzero(members[records.action] & ~np.isnan(change)) for name, members in groups.items()}
    return {name: _mean_and_error(change[each], patient[each]) for name, each in rows.items()}


def _mean_and_error(values: np.ndarray, patient: np.ndarray) -> tuple[float | None, float | None]:
    """The standard error allows for a patient's steps being alike."""
    if not can_describe(values, patient):
        return None, None
    mean = values.mean()
    return float(mean), float(np.linalg.norm(np.bincount(patient, values - mean)) / len(values))
