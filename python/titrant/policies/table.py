"""A dosing table: a hospital's protocol as rows of thresholds, of which the first that matches applies."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from titrant.core.rules import MAINTAIN, MG_DL_PER_MMOL_L
from titrant.tensors.states import States, require_states

QUANTITIES = "glucose", "trend", "rate"
ANY = -math.inf, math.inf

Band = tuple[float, float]
"""It includes its first value, and not its second."""


class Change(NamedTuple):
    kind: Literal["units", "percent", "rate", "stop"]
    amount: float = 0

    def __str__(self) -> str:
        return {"units": "{:+g}", "percent": "{:+g}%", "rate": "={:g}", "stop": "stop"}[self.kind].format(self.amount)

    def actions(self, states: States) -> np.ndarray:
        """Return the nearest possible action at each decision."""
        rates, distance = states.rules.intended_rates(states.rate), np.abs(states.rules.doses)
        missed = np.abs(rates - self.wanted(states.rate)[:, None]) + 1e-7 * distance  # A tie goes to the smaller step.
        return np.where(states.possible, missed, np.inf).argmin(axis=1)

    def wanted(self, rate: np.ndarray) -> np.ndarray:
        """Return the rate that it asks for."""
        rates = {"units": rate + self.amount, "percent": rate * (1 + self.amount / 100)}
        return np.maximum(rates.get(self.kind, self.amount + 0 * rate), 0)


class Row(NamedTuple):
    glucose: Band
    trend: Band
    rate: Band
    change: Change


@dataclass(frozen=True)
class DosingTable:
    """A dosing table."""

    rows: tuple[Row, ...]
    glucose_unit: str = "mg/dL"
    name: str = field(default="table", compare=False)
    imitates: str | None = field(default=None, compare=False)
    """The policy that it was distilled from."""
    overlap: int | None = field(default=None, compare=False)
    """How many of the run's test patients that policy has met, if that is known."""

    def __call__(self, states: States) -> np.ndarray:
        require_states(states)
        matched, action = self.matches(states), np.full(len(states), MAINTAIN)
        for change in {self.rows[place].change for place in np.unique(matched) if place < len(self.rows)}:
            is_its = np.array([*(row.change == change for row in self.rows), False])[matched]
            action[is_its] = change.actions(states)[is_its]
        return states.one_hot(action)

    def matches(self, states: States) -> np.ndarray:
        """Return the place of the row that applies at each decision, or the number of rows where none does."""
        values, matched = quantities(states, self.glucose_unit), np.full(len(states), len(self.rows))
        for place, row in reversed(list(enumerate(self.rows))):
            inside = [(low <= each) & (each < high) for each, (low, high) in zip(values, row[:3], strict=True)]
            matched[inside[0] & inside[1] & inside[2]] = place
        return matched


def quantities(states: States, glucose_unit: str) -> np.ndarray:
    """Return (3, decisions) in a table's units. Rounding keeps a reading of 3.9 mmol/L from slipping below 3.9."""
    scale = 1 if glucose_unit == "mg/dL" else MG_DL_PER_MMOL_L
    return np.stack([states.glucose_mg_dl / scale, states.trend_mg_dl_per_hour / scale, states.rate]).round(5)
