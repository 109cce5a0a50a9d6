"""The 5-minute slots of many stays, laid end to end, and random processes over them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from titrant.core.ragged import ranges

SLOT_MINUTES = 5
SLOTS_PER_HOUR = 60 // SLOT_MINUTES


class Marks(NamedTuple):
    """Values at some slots of some stays, in order of stay and slot."""

    stay: np.ndarray
    slot: np.ndarray
    value: np.ndarray


@dataclass(frozen=True)
class Clock:
    """A path is an array with an element for each slot of each stay."""

    length: np.ndarray
    start: np.ndarray
    stay: np.ndarray
    slot: np.ndarray

    @classmethod
    def of(cls, length: np.ndarray) -> "Clock":
        slot, stay = ranges(np.zeros_like(length), length)
        return cls(length, np.cumsum(length) - length, stay, slot)

    def random_slots(
        self, random: np.random.Generator, per_hour: np.ndarray | float, *, at_admission: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the stays and slots of a Poisson process, with at most one point in a slot."""
        stays = np.arange(len(self.length))
        stay = np.repeat(stays, random.poisson(per_hour * self.length / SLOTS_PER_HOUR))
        is_point = np.zeros(len(self.slot), bool)
        is_point[self.start[stay] + random.integers(self.length[stay])] = True
        is_point[self.start] |= at_admission
        return self.stay[is_point], self.slot[is_point]

    def impulses(self, marks: Marks) -> np.ndarray:
        return np.bincount(self.start[marks.stay] + marks.slot, marks.value, len(self.slot)).astype(np.float64)

    def held(self, marks: Marks) -> np.ndarray:
        """Return the path that is 0 on admission and keeps each marked value until the next."""
        is_set = self.slot == 0
        is_set[self.start[marks.stay] + marks.slot] = True
        return self.impulses(marks)[is_set][np.cumsum(is_set) - 1]

    def relaxed(self, goal: np.ndarray, minutes: float, first: np.ndarray | float) -> np.ndarray:
        """Return the path that starts at `first` and approaches the path `goal` with a time constant of `minutes`."""
        kept = np.exp(-SLOT_MINUTES / minutes)
        unbroken = lfilter([1 - kept], [1, -kept], goal)
        # One filter runs through all the stays, so what each would inherit from the one before is taken out again.
        correction = (kept ** np.arange(self.length.max())).take(self.slot)
        correction *= np.repeat(first - unbroken[self.start], self.length)
        unbroken += correction
        return unbroken

    def drift(self, random: np.random.Generator, minutes: float) -> np.ndarray:
        """Return a stationary Ornstein-Uhlenbeck path with mean 0 and deviation 1."""
        kept = np.exp(-SLOT_MINUTES / minutes)
        noise = random.standard_normal(len(self.slot)) * np.sqrt((1 + kept) / (1 - kept))
        return self.relaxed(noise, minutes, random.standard_normal(len(self.length)))
