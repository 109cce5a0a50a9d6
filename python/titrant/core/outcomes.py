"""The form that every outcome has. The models step_outcomes and outcome_definitions say what each one is."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

INJECTIONS = ("bolus_units", "short_acting_units", "long_acting_units")
"""The columns of `deliveries` that hold insulin from outside the pump."""
EPISODES = "episodes"
"""As a ratio's `per`, this counts the episodes in which its amount is ever above 0. No sum over steps gives that."""
IN_RANGE, BELOW_70, BELOW_54 = "time_in_70_to_180", "time_below_70", "time_below_54"
TRADE_OFF = IN_RANGE, BELOW_70, BELOW_54
"""The outcomes by which a policy is learned under a limit, and chosen."""

Totals = Mapping[str, np.ndarray]
"""For each column of step_outcomes, its sum in each episode."""


class Ratio(NamedTuple):
    """An outcome: `factor` times the total of one amount over the total of another."""

    amount: str
    per: str
    factor: float
    is_share: bool

    def parts(self, totals: Totals) -> np.ndarray:
        """Return (2, ...): what each episode adds to the numerator, and to the denominator."""
        amount = totals[self.amount]
        if self.per == EPISODES:
            return np.stack([amount > 0, np.ones(amount.shape)])
        return np.stack([self.factor * amount, totals[self.per]])


def pooled(parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` is (episodes,) or (resamples, episodes). The ratio is NaN where no time counts."""
    numerator, denominator = parts @ weights.T
    return numerator / np.where(denominator > 0, denominator, np.nan)
