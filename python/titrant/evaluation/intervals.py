"""Estimates with intervals that resample patients."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from titrant.core.rules import SPLITS
from titrant.tensors.dataset import Dataset

LEVEL = 0.9


@dataclass(frozen=True)
class Estimate:
    value: float
    """NaN where the data cannot define it."""
    draws: np.ndarray
    """Its value in each resample."""
    effective_episodes: float
    """How many episodes of the policy itself would carry as much weight as the weighted records do."""
    extrapolation: float = 0.0
    """How far it goes beyond the records: 0 for a weighted average of what was seen. docs/methods.md defines it."""

    @classmethod
    def of(cls, by_resample: np.ndarray, effective_episodes: Any) -> Self:
        """`by_resample` is the value in the data itself, and then in each resample."""
        return cls(float(by_resample[0]), by_resample[1:], float(effective_episodes))

    def __sub__(self, other: Self) -> Self:
        return type(self)(
            self.value - other.value, self.draws - other.draws, min(self.effective_episodes, other.effective_episodes)
        )

    def widened(self, factor: float) -> Self:
        return replace(self, draws=self.value + factor * (self.draws - self.value))

    @property
    def standard_errors_from_zero(self) -> float:
        draws = self.draws[np.isfinite(self.draws)]
        # The floor keeps two estimates that differ only by rounding from seeming to disagree.
        return abs(self.value) / max(draws.std(), 1e-4) if len(draws) else np.nan

    def summary(self) -> dict[str, float | None]:
        draws = self.draws[np.isfinite(self.draws)]
        if not (np.isfinite(self.value) and len(draws)):
            return dict.fromkeys(("value", "low", "high"))
        if np.ptp(draws) < 1e-9 and self.effective_episodes < 2:  # One patient shows no spread, which is not certainty.
            return {"value": self.value, "low": None, "high": None}
        low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
        return {"value": self.value, "low": min(low, self.value), "high": max(high, self.value)}


class Bootstrap:
    """One set of resamples, drawn within each split and shared by every estimate, so that differences are paired."""

    def __init__(self, dataset: Dataset, resamples: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self._patient = dataset.decisions["patient"]
        self._weights = np.ones((self._patient[-1] + 1, 1 + resamples), np.float32)
        for members in filter(len, (np.unique(self._patient[dataset.rows(split)]) for split in SPLITS)):
            self._weights[members, 1:] = random.multinomial(
                len(members), np.full(len(members), 1 / len(members)), resamples
            ).T

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Return (1 + resamples, rows): each decision's bootstrap weight. The first row is the data itself."""
        return self._weights[self._patient[rows]].T.astype(np.float64)


def weighted_mean(bootstrap_weights: np.ndarray, weights: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Return the mean of `amounts` over episodes, in the data and each resample; NaN where none has weight."""
    total = bootstrap_weights @ weights
    return np.divide(bootstrap_weights @ (weights * amounts), total, out=np.full(total.shape, np.nan), where=total > 0)


def effective_count(weights: np.ndarray) -> np.ndarray:
    """Return Kish's effective sample size over the first axis."""
    return weights.sum(axis=0) ** 2 / np.maximum((weights**2).sum(axis=0), 1e-300)
