"""An episode so far, as the estimators' networks read it: the same numbers for a real step and a virtual one."""

from typing import NamedTuple, Self

import numpy as np

from titrant.core.outcomes import INJECTIONS
from titrant.tensors.dataset import Dataset

LATEST = 6
_FADE_HOURS = np.array([1.0, 3.0, 8.0, 24.0])
# A stop from a high rate is rare, and would outweigh all other changes between checks.
_LARGEST_SHIFT = 0.75


class Delivery(NamedTuple):
    """What happened from one check to the next. Rates are in units/h."""

    new_rate: np.ndarray
    minutes: np.ndarray
    injected: np.ndarray
    """(steps, 3): the units of each of `INJECTIONS`."""
    mean_rate: np.ndarray
    last_rate: np.ndarray
    """These two differ from `new_rate` if the rate also changed between the checks."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """An episode's last step delivers nothing but its action."""
        decisions, nothing = dataset.decisions, np.zeros(len(dataset))
        new_rate, minutes, goes_on = decisions["new_rate"], decisions["sojourn_minutes"], ~dataset.is_last
        injected = np.column_stack([dataset.steps.get(name, nothing) * goes_on for name in INJECTIONS])
        added = dataset.steps.get("between_checks_units", nothing) * goes_on * 60 / np.maximum(minutes, 1)
        last_rate = np.where(goes_on, np.roll(decisions["old_rate"], -1), new_rate)
        return cls(new_rate, minutes.astype(np.float64), injected, np.maximum(new_rate + added, 0), last_rate)

    def at(self, rows: np.ndarray) -> "Delivery":
        return Delivery(*(column[rows] for column in self))

    def put(self, rows: np.ndarray, other: "Delivery") -> None:
        _put(self, rows, other)

    @property
    def unordered(self) -> np.ndarray:
        """(steps, 5): the treatment that the action did not order. It is all 0 under any policy but the clinicians."""
        shifts = np.log1p(np.column_stack([self.mean_rate, self.last_rate])) - np.log1p(self.new_rate[:, None])
        return np.hstack([np.log1p(self.injected) / 2, 2 * shifts.clip(-_LARGEST_SHIFT, _LARGEST_SHIFT)])


class EpisodeSoFar(NamedTuple):
    """One element per decision."""

    glucose_mg_dl: np.ndarray
    rate: np.ndarray
    previous_glucose_mg_dl: np.ndarray
    previous_rate: np.ndarray
    last_running_rate: np.ndarray
    hours: np.ndarray
    """(decisions, 4): since the last check, the first check, the last change of rate and the last infused insulin."""
    averages: np.ndarray
    """(decisions, 5, fades): fading averages of 1, log glucose, its square, the size of its moves, and log rate."""
    on_board: np.ndarray
    """(decisions, 3, fades): fading sums of the injected units."""

    @classmethod
    def begun(cls, glucose_mg_dl: np.ndarray, rate: np.ndarray) -> Self:
        zeros = (np.zeros((len(rate), *shape), np.float32) for shape in [(4,), (5, 4), (3, 4)])
        return cls(*(each.astype(np.float64) for each in (glucose_mg_dl, rate, glucose_mg_dl, rate, rate)), *zeros)

    @classmethod
    def of(cls, dataset: Dataset, delivery: Delivery) -> Self:
        glucose = dataset.decisions["glucose_mg_dl"]
        so_far, (starts, lengths) = cls.begun(glucose, dataset.decisions["old_rate"]), dataset.episode_bounds
        for step in range(1, lengths.max()):
            rows = starts[lengths > step] + step
            so_far.put(rows, so_far.at(rows - 1).after(delivery.at(rows - 1), glucose[rows]))
        return so_far

    def at(self, rows: np.ndarray) -> "EpisodeSoFar":
        return EpisodeSoFar(*(column[rows] for column in self))

    def put(self, rows: np.ndarray, other: "EpisodeSoFar") -> None:
        _put(self, rows, other)

    def after(self, step: Delivery, glucose_mg_dl: np.ndarray) -> "EpisodeSoFar":
        hours, ones = step.minutes[:, None] / 60, np.ones(len(glucose_mg_dl))
        kept = np.exp(-hours / _FADE_HOURS)[:, None]
        before, now = _level(self.glucose_mg_dl), _level(glucose_mg_dl)
        signals = [ones, (before + now) / 2, (before**2 + now**2) / 2, abs(now - before), np.log1p(step.mean_rate)]
        goes_on = [0 * ones, ones, step.last_rate == self.rate, step.last_rate == 0]
        return EpisodeSoFar(
            glucose_mg_dl,
            step.last_rate,
            self.glucose_mg_dl,
            self.rate,
            np.where(step.last_rate > 0, step.last_rate, self.last_running_rate),
            self.hours * np.column_stack(goes_on) + hours * np.column_stack([ones, ones, ones, step.last_rate == 0]),
            kept * self.averages + (1 - kept) * np.column_stack(signals)[..., None],
            kept * (self.on_board + step.injected[..., None]),
        )

    @property
    def thresholded(self) -> list[np.ndarray]:
        """The quantities on which clinicians and protocols set thresholds."""
        trend = (self.glucose_mg_dl - self.previous_glucose_mg_dl) / np.maximum(self.hours[:, 0], 1 / 60)
        return [self.glucose_mg_dl, trend, self.rate, self.hours[:, 3]]

    @property
    def smooth(self) -> np.ndarray:
        """The first `LATEST` columns are the last two readings and rates."""
        now, before = _level(self.glucose_mg_dl), _level(self.previous_glucose_mg_dl)
        rate, previous_rate = np.log1p(self.rate), np.log1p(self.previous_rate)
        weight = self.averages[:, :1]
        level, square, moves, mean_rate = np.moveaxis(self.averages[:, 1:] / np.maximum(weight, 1e-6), 1, 0)
        is_known = weight[:, 0] > 0
        return np.column_stack(
            [
                *(now, before, now - before, rate, rate - previous_rate, np.log1p(self.last_running_rate)),
                np.log1p(self.hours),
                *(is_known * (level - now[:, None]), np.sqrt(np.maximum(square - level**2, 0)), moves),
                is_known * (mean_rate - rate[:, None]),
                np.log1p(self.on_board.reshape(len(now), -1)),
            ]
        )


def _put(columns: tuple[np.ndarray, ...], rows: np.ndarray, others: tuple[np.ndarray, ...]) -> None:
    for column, values in zip(columns, others, strict=True):
        column[rows] = values


def _level(glucose_mg_dl: np.ndarray) -> np.ndarray:
    return np.log(glucose_mg_dl / 140)
