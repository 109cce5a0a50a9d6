"""The days between the ICU and discharge: blood tests, and a doctor who answers them. No ICU result depends on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from titrant.simulator.stays import NO_DIABETES, Stays

CHEMISTRY, BLOOD_COUNT = range(2)


@dataclass(frozen=True)
class Lab:
    """A result's log is that of `typical`, plus each loading x its trait, the patient's own level, and a drift."""

    itemid: int
    unit: str
    panel: int
    normal: tuple[float, float]
    typical: float
    decimals: int
    spread: float
    """Of the patient's own level, and again of the drift."""
    drift_hours: float
    """How long a drift, or the effect of a dose, takes to fade to 1/e."""
    diabetes: float = 0
    resistance: float = 0
    kidney_failure: float = 0
    severity: float = 0


LABS = {
    "glucose": Lab(50931, "mg/dL", CHEMISTRY, (70, 100), 113, 0, 0.16, 24, diabetes=0.42, resistance=0.08),
    "potassium": Lab(50971, "mEq/L", CHEMISTRY, (3.3, 5.1), 4.05, 1, 0.075, 36, kidney_failure=0.04),
    "sodium": Lab(50983, "mEq/L", CHEMISTRY, (133, 145), 138, 0, 0.018, 72, diabetes=-0.005),
    "creatinine": Lab(50912, "mg/dL", CHEMISTRY, (0.5, 1.2), 1.05, 1, 0.12, 96, kidney_failure=0.5, severity=0.06),
    "urea": Lab(51006, "mg/dL", CHEMISTRY, (6, 20), 20, 0, 0.2, 96, kidney_failure=0.45, severity=0.1),
    "bicarbonate": Lab(50882, "mEq/L", CHEMISTRY, (22, 32), 25, 0, 0.08, 60, kidney_failure=-0.04),
    "haemoglobin": Lab(51222, "g/dL", BLOOD_COUNT, (12, 16), 10, 1, 0.1, 120, kidney_failure=-0.03, severity=-0.05),
    "white_cells": Lab(51301, "K/uL", BLOOD_COUNT, (4, 10), 9, 1, 0.24, 60, severity=0.12),
}
# What a dose adds to the log of each value.
MEDICATIONS = {
    "Insulin": {"glucose": -0.3},
    "Potassium Chloride": {"potassium": 0.12},
    "Furosemide": {"potassium": -0.07, "creatinine": 0.07, "urea": 0.07},
}
_ASSAY_ERROR = 0.3
"""As a share of a lab's spread."""
_REPORTED_AFTER_MINUTES = (75, 45)
_FAILED, _NOT_GIVEN = 0.004, 0.05


class Draws(NamedTuple):
    """One element per blood draw, in order of stay and time. Minutes count from leaving the ICU."""

    stay: np.ndarray
    minute: np.ndarray
    stored: np.ndarray
    """(draws, panels)"""
    is_ordered: np.ndarray
    """(draws, labs)"""
    value: np.ndarray
    """(draws, labs). NaN where the test was not ordered, or failed."""
    dose_minute: np.ndarray
    """(draws, medications), as are the next two."""
    is_prescribed: np.ndarray
    is_given: np.ndarray


def recover(stays: Stays, minutes: np.ndarray, random: np.random.Generator) -> Draws:
    """Follow each stay for its `minutes` on the ward. All that have not left take their next draw together."""
    spread, panel, scale = _of_labs("spread"), _of_labs("panel"), 10.0 ** _of_labs("decimals")
    drift_minutes = 60 * _of_labs("drift_hours")
    effects = np.array([[effect.get(name, 0) for name in LABS] for effect in MEDICATIONS.values()])
    level, is_overloaded = _levels(stays, random), random.random(len(stays)) < 0.3
    drift = spread * random.standard_normal(level.shape)
    next_minute = random.integers(60, 16 * 60, len(stays))
    is_recheck = np.zeros(len(stays), bool)
    rounds: list[Draws] = []
    # One round is made even with nobody on the ward, so that the arrays have their shapes.
    while len(stay := np.flatnonzero(next_minute < minutes)) or not rounds:
        count, minute = len(stay), next_minute[stay]
        has_chemistry = is_recheck[stay] | (random.random(count) < 0.9)
        has_count = ~has_chemistry | (random.random(count) < np.where(is_recheck[stay], 0.4, 0.85))
        is_ordered = np.column_stack([has_chemistry, has_count])[:, panel]
        exact = np.exp(level[stay] + drift[stay] + _ASSAY_ERROR * spread * random.standard_normal(is_ordered.shape))
        has_result = is_ordered & (random.random(is_ordered.shape) >= _FAILED)
        value = np.where(has_result, np.maximum(np.rint(exact * scale), 1) / scale, np.nan)
        wait = np.clip(random.lognormal(np.log(_REPORTED_AFTER_MINUTES), 0.3, (count, 2)), 15, 150)
        stored = minute[:, None] + wait.astype(int)

        results = dict(zip(LABS, value.T, strict=True))
        dose_minute = stored[:, [CHEMISTRY]] + random.integers(10, 110, (count, len(MEDICATIONS)))
        is_prescribed = random.random(dose_minute.shape) < _chances_of_doses(results, is_overloaded[stay])
        is_prescribed &= dose_minute < minutes[stay, None]
        is_given = is_prescribed & (random.random(dose_minute.shape) >= _NOT_GIVEN)
        rounds.append(Draws(stay, minute, stored, is_ordered, value, dose_minute, is_prescribed, is_given))

        is_recheck[stay] = _is_alarming(results) & (random.random(count) < 0.8)
        hours = np.where(is_recheck[stay], 9, 24) * np.exp(0.15 * random.standard_normal(count))
        gap = np.rint(60 * np.maximum(hours, 5)).astype(int)  # By then every dose has been given.
        kept = np.exp(-gap[:, None] / drift_minutes)
        fresh = spread * np.sqrt(1 - kept**2) * random.standard_normal(kept.shape)
        drift[stay] = kept * (drift[stay] + is_given @ effects) + fresh
        next_minute[stay] += gap
    draws = Draws(*map(np.concatenate, zip(*rounds, strict=True)))
    order = np.argsort(draws.stay, kind="stable")
    return Draws(*(column[order] for column in draws))


def _levels(stays: Stays, random: np.random.Generator) -> np.ndarray:
    """Return the logs about which each stay's values drift."""
    traits = {
        "diabetes": stays.people.diabetes != NO_DIABETES,
        "resistance": stays.people.resistance,
        "kidney_failure": stays.people.kidney_failure,
        "severity": stays.severity,
    }
    own = _of_labs("spread") * random.standard_normal((len(stays), len(LABS)))[stays.person]
    return np.log(_of_labs("typical")) + own + sum(np.outer(trait, _of_labs(name)) for name, trait in traits.items())


def _chances_of_doses(results: dict[str, np.ndarray], is_overloaded: np.ndarray) -> np.ndarray:
    """The doctor sees the results and, for furosemide, swollen legs. With no result nothing is prescribed."""
    glucose, potassium, creatinine = results["glucose"], results["potassium"], results["creatinine"]
    is_safe_to_dry = expit((potassium - 3.5) / 0.15) * expit((3 - creatinine) / 0.4)
    chances = {
        "Insulin": 0.95 * expit((glucose - 175) / 15),
        "Potassium Chloride": 0.9 * expit((3.7 - potassium) / 0.1),
        "Furosemide": np.where(is_overloaded, 0.65, 0.03) * is_safe_to_dry,
    }
    return np.nan_to_num(np.column_stack([chances[name] for name in MEDICATIONS]))


def _is_alarming(results: dict[str, np.ndarray]) -> np.ndarray:
    limits = {"glucose": (70, 250), "potassium": (3.5, 5.2), "sodium": (131, 147), "haemoglobin": (7.5, np.inf)}
    return np.any([(results[name] < low) | (results[name] > high) for name, (low, high) in limits.items()], axis=0)


def _of_labs(field: str) -> np.ndarray:
    return np.array([getattr(lab, field) for lab in LABS.values()])
