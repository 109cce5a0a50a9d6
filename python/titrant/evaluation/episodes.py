"""What an estimator is given: the test patients' episodes, of any length, as one policy would weight them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from titrant.core.errors import TitrantError
from titrant.evaluation.intervals import Estimate, effective_count, weighted_mean


@dataclass(frozen=True)
class Episodes:
    """Arrays are (episodes, steps), from each episode's start state on. Past its end an episode earns 0."""

    discount: np.ndarray
    """What is left, at the start, of a reward at each step."""
    reward: np.ndarray
    ratio: np.ndarray
    """The policy's probability of the logged action over the behaviour policy's. It is 1 past the end."""
    value: np.ndarray
    """The critic's value of each state under the policy."""
    bellman_error: np.ndarray
    bootstrap_weights: np.ndarray
    """(1 + resamples, episodes): how often each episode counts. The first row is the data itself."""
    fitted_value: Callable[[], Estimate]
    """Returns the critic's cross-fitted value, which is of all patients, with its spread over resamples."""

    @classmethod
    def of(
        cls,
        starts: np.ndarray,
        is_last: np.ndarray,
        discount: np.ndarray,
        by_decision: Sequence[np.ndarray],
        *rest: Any,
    ) -> Self:
        """`by_decision` holds each decision's reward, ratio, value and Bellman error. `rest` are the other fields."""
        ends = np.flatnonzero(is_last)
        last = ends[np.searchsorted(ends, starts), None]
        steps = starts[:, None] + np.arange((last[:, 0] - starts).max() + 1)
        rows, kept = np.minimum(steps, last), np.ones(steps.shape)
        kept[:, 1:] = discount[rows[:, :-1]].cumprod(axis=1)
        reward, ratio, value, bellman_error = (
            np.where(steps <= last, each[rows], fill) for each, fill in zip(by_decision, (0, 1, 0, 0), strict=True)
        )
        return cls(kept, reward, ratio, value, bellman_error, *rest)

    @property
    def importance_weights(self) -> np.ndarray:
        """The running product of the ratios, scaled to at most 1 at each step."""
        with np.errstate(divide="ignore"):
            logarithm = np.log(self.ratio).cumsum(axis=1)
        highest = logarithm.max(axis=0, initial=-np.inf)
        return np.exp(logarithm - np.where(np.isfinite(highest), highest, 0))

    def mean(self, amounts: np.ndarray, weights: np.ndarray | None = None) -> Estimate:
        """Return the weighted mean of one amount per episode, with its spread over resamples."""
        weights = np.ones(len(amounts)) if weights is None else weights
        if not np.shape(amounts) == np.shape(weights) == (len(self.reward),):
            raise TitrantError(
                "episodes.mean takes one amount and one weight per episode. Reduce over the steps first."
            )
        return Estimate.of(weighted_mean(self.bootstrap_weights, weights, amounts), effective_count(weights))

    def sum_over_steps(self, amounts: np.ndarray) -> Estimate:
        """Return the discounted sum over steps of the importance-weighted mean at each.

        A step that no episode reaches with the policy's actions adds nothing, and lowers the effective size.
        """
        weights = self.importance_weights
        total = np.nansum(weighted_mean(self.bootstrap_weights, weights, self.discount * amounts), axis=1)
        sizes = np.maximum(effective_count(weights), 1)
        return Estimate.of(total, 1 / np.average(1 / sizes, weights=self.discount.sum(axis=0)))
