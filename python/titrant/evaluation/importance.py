"""Importance sampling over episodes of any length and irregular intervals."""

import numpy as np

from titrant.evaluation.intervals import Estimate, effective_count, weighted_mean
from titrant.tensors.dataset import Dataset


class Trajectories:
    """Episodes from their start states on, as (episodes, steps). One that has ended keeps its weight and earns 0."""

    def __init__(self, dataset: Dataset, discount: np.ndarray, starts: np.ndarray, copies: np.ndarray) -> None:
        ends = np.flatnonzero(dataset.decisions["is_terminal"])
        last = ends[np.searchsorted(ends, starts)]
        rows = starts[:, None] + np.arange((last - starts).max(initial=0) + 1)
        self.copies, self._is_step, self._rows = copies, rows <= last[:, None], np.minimum(rows, last[:, None])
        self.kept = np.ones(rows.shape)
        self.kept[:, 1:] = discount[self._rows[:, :-1]].cumprod(axis=1)

    def weights(self, ratio: np.ndarray) -> np.ndarray:
        """Return the running product of each decision's ratio of probabilities, scaled to at most 1 at each step."""
        with np.errstate(divide="ignore"):
            logarithm = np.where(self._is_step, np.log(ratio[self._rows]), 0).cumsum(axis=1)
        highest = logarithm.max(axis=0, initial=-np.inf)
        return np.exp(logarithm - np.where(np.isfinite(highest), highest, 0))

    def discounted(self, amount: np.ndarray) -> np.ndarray:
        return self.kept * amount[self._rows]

    def by_step(self, weights: np.ndarray, amount: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the sum over steps of the weighted mean, in the data and each resample, and its effective size.

        A step that no episode reaches with the policy's actions adds nothing, and lowers the effective size.
        """
        total = np.nansum(weighted_mean(self.copies, weights, self.discounted(amount)), axis=1)
        importance = self.kept.sum(axis=0)
        return total, float(1 / np.average(1 / np.maximum(effective_count(weights), 1), weights=importance))


def weighted_importance_sampling(trajectories: Trajectories, ratio: np.ndarray, reward: np.ndarray) -> Estimate:
    weight = trajectories.weights(ratio)[:, -1]
    mean = weighted_mean(trajectories.copies, weight, trajectories.discounted(reward).sum(axis=1))
    return Estimate(float(mean[0]), mean[1:], float(effective_count(weight)))


def per_decision_importance_sampling(trajectories: Trajectories, ratio: np.ndarray, reward: np.ndarray) -> Estimate:
    """Each reward is weighted by the actions up to its own, normalised at each step (Precup et al. 2000)."""
    weights = trajectories.weights(ratio)
    total, effective = trajectories.by_step(weights, reward)
    return Estimate(float(total[0]) if weights.any() else np.nan, total[1:], effective)


def weighted_doubly_robust(
    trajectories: Trajectories, ratio: np.ndarray, start_value: np.ndarray, bellman_error: np.ndarray
) -> Estimate:
    """The critic's value, corrected by its importance-weighted Bellman errors (Thomas and Brunskill 2016)."""
    correction, effective = trajectories.by_step(trajectories.weights(ratio), bellman_error)
    total = weighted_mean(trajectories.copies, np.ones(len(start_value)), start_value) + correction
    return Estimate(float(total[0]), total[1:], effective)
