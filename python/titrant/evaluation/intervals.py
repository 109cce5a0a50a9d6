"""Estimates that know how each patient moves them, and so have intervals that resample patients."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from titrant.core.rules import SPLITS
from titrant.tensors.dataset import Dataset

LEVEL = 0.9


@dataclass(frozen=True)
class Estimate:
    value: float
    influence: np.ndarray
    """By patient: how far the value would move, to first order, if that patient were counted once more."""

    @classmethod
    def of_mean(cls, dataset: Dataset, rows: np.ndarray, values: np.ndarray) -> Self:
        mean = float(values.mean())
        return cls(mean, by_patient(dataset, rows, (values - mean) / len(rows)))

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.value - other.value, self.influence - other.influence)


def by_patient(dataset: Dataset, rows: np.ndarray | slice, amounts: np.ndarray) -> np.ndarray:
    patient = dataset.decisions["patient"]
    return np.bincount(patient[rows], amounts, minlength=patient[-1] + 1)


class Bootstrap:
    """One set of resamples, drawn within each split and shared by every estimate, so that differences are paired."""

    def __init__(self, dataset: Dataset, resamples: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        patient = dataset.decisions["patient"]
        self._extra_copies = np.empty((resamples, patient[-1] + 1), np.float32)
        for split in SPLITS:
            members = np.unique(patient[dataset.rows(split)])
            copies = random.multinomial(len(members), np.full(len(members), 1 / len(members)), resamples)
            self._extra_copies[:, members] = copies - 1

    def interval(self, estimate: Estimate) -> tuple[float, float]:
        shifts = self._extra_copies @ estimate.influence.astype(np.float32)
        low, high = estimate.value + np.quantile(shifts, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return float(low), float(high)
