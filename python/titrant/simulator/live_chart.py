"""The charts of a ward as they stand now. Nothing is charted until a policy asks, which rule policies never do."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from titrant.core.ragged import ranges
from titrant.core.rules import Rules
from titrant.simulator.charting import background_chart
from titrant.simulator.entries import Entries
from titrant.simulator.stays import Stays
from titrant.simulator.steps import Steps, reading_entries
from titrant.tensors.events import Arrivals, Events


class Charts:
    def __init__(self, stays: Stays) -> None:
        self._stays = stays
        self._log: list[Steps] = []
        self._latest: Steps | None = None
        self._arrivals: dict[int, tuple[Rules, Arrivals]] = {}

    def record(self, steps: Steps) -> None:
        self._log.append(steps)
        if self._latest is None:
            self._latest = Steps(*(np.zeros(len(self._stays), column.dtype) for column in steps))
        for latest, column in zip(self._latest, steps, strict=True):
            latest[steps.stay] = column

    def at(self, stay: np.ndarray, minute: np.ndarray, since: np.ndarray, reading: np.ndarray) -> "LiveChart":
        return LiveChart(self, stay, minute, since, reading)

    @property
    def steps(self) -> Steps:
        """Every decision so far, in the order in which they were taken."""
        self._log = [Steps.joined(self._log)]
        return self._log[0]

    @cached_property
    def background(self) -> Entries:
        return background_chart(self._stays)

    def bedside_entries(self, stay: np.ndarray) -> list[Entries]:
        """Return the readings and treatments of every decision that these stays have had."""
        if not self._log:
            return []
        steps = self.steps.where(np.isin(self.steps.stay, stay))
        return [reading_entries(steps.stay, steps.minute, steps.glucose_mg_dl), steps.treatment_entries()]

    def latest_treatments(self, stay: np.ndarray) -> list[Entries]:
        return [self._latest.where(stay).treatment_entries()] if self._latest else []

    def background_between(self, rules: Rules, stay: np.ndarray, after: np.ndarray, until: np.ndarray) -> Events:
        if id(rules) not in self._arrivals:  # Holding the rules keeps their id from being used again.
            self._arrivals[id(rules)] = rules, Arrivals(self.background.as_events(rules))
        _, arrivals = self._arrivals[id(rules)]
        starts = arrivals.count_until(stay, after)
        return arrivals.events[ranges(starts, arrivals.count_until(stay, until) - starts)[0]]


@dataclass(frozen=True)
class LiveChart:
    """The chart behind one decision of each of some stays."""

    charts: Charts
    stay: np.ndarray
    minute: np.ndarray
    minutes_since_previous: np.ndarray
    reading: np.ndarray

    def history(self, rules: Rules) -> tuple[Events, np.ndarray]:
        events = self._events(rules, np.full(len(self.stay), -1), self.charts.bedside_entries(self.stay))
        return events.in_state_order(), self.stay

    def news(self, rules: Rules, rows: slice) -> Events:
        is_first = self.minutes_since_previous == 0
        after = np.where(is_first, -1, self.minute - self.minutes_since_previous)
        events = self._events(rules, after, self.charts.latest_treatments(self.stay[~is_first]))
        return replace(events, owner=np.searchsorted(self.stay, events.owner))

    def _events(self, rules: Rules, after: np.ndarray, bedside: list[Entries]) -> Events:
        entries = Entries.joined([*bedside, reading_entries(self.stay, self.minute, self.reading)])
        return Events.joined(
            [self.charts.background_between(rules, self.stay, after, self.minute), entries.as_events(rules)]
        )
