"""Stays of one domain, real or sampled, in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from titrant.core.ragged import ranges
from titrant.scenarios.domain import Domain


@dataclass(frozen=True)
class Records:
    """Steps are in order of stay and time. Columns follow the domain, and NaN is a value not yet measured."""

    domain: Domain
    patient: np.ndarray
    """Per stay: a number from 0, in rising order."""
    length: np.ndarray
    """Per stay: its number of steps."""
    static: np.ndarray
    """(stays, static variables)"""
    observations: np.ndarray
    """(steps, observed variables)"""
    action: np.ndarray
    minutes_to_next: np.ndarray
    """Per step. NaN after a stay's last."""

    @cached_property
    def start(self) -> np.ndarray:
        return np.cumsum(self.length) - self.length

    @cached_property
    def stay(self) -> np.ndarray:
        """Per step: the number of its stay."""
        return np.repeat(np.arange(len(self.length)), self.length)

    @cached_property
    def step(self) -> np.ndarray:
        """Per step: its place in its stay, from 0."""
        return np.arange(len(self.action)) - self.start[self.stay]

    @cached_property
    def is_last(self) -> np.ndarray:
        """Per step: whether it ends its stay."""
        return self.step == self.length[self.stay] - 1

    @cached_property
    def minute(self) -> np.ndarray:
        """Per step: the time since its stay's first."""
        gaps = np.nan_to_num(self.minutes_to_next)
        elapsed = np.cumsum(gaps) - gaps
        return elapsed - elapsed[self.start][self.stay]

    def __getitem__(self, variable: str) -> np.ndarray:
        """Return a variable's value at each step."""
        self.domain.variable(variable)
        if variable in self.domain.static:
            return self.static[self.stay, list(self.domain.static).index(variable)]
        return self.observations[:, list(self.domain.observed).index(variable)]

    def of_stays(self, stays: np.ndarray) -> "Records":
        """`stays` are numbers in rising order."""
        steps, _ = ranges(self.start[stays], self.length[stays])
        return Records(
            self.domain,
            np.unique(self.patient[stays], return_inverse=True)[1],
            self.length[stays],
            self.static[stays],
            self.observations[steps],
            self.action[steps],
            self.minutes_to_next[steps],
        )

    def cut(self) -> "Records":
        """Return the stays with no more steps than the domain allows."""
        most = self.domain.most_steps
        kept, gaps = self.step < most, np.where(self.step == most - 1, np.nan, self.minutes_to_next)
        by_step = (array[kept] for array in (self.observations, self.action, gaps))
        return Records(self.domain, self.patient, np.minimum(self.length, most), self.static, *by_step)

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> "Records":
        """Return them all, with the patients of each part as different people."""
        firsts = np.cumsum([0, *(part.patient.max(initial=-1) + 1 for part in parts)])
        patient = np.concatenate([part.patient + first for part, first in zip(parts, firsts, strict=False)])
        arrays = ("length", "static", "observations", "action", "minutes_to_next")
        return cls(
            parts[0].domain, patient, *(np.concatenate([getattr(part, name) for part in parts]) for name in arrays)
        )
