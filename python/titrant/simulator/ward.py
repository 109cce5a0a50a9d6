"""Many stays at once, each moving from one glucose check to its next."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from titrant.core.ragged import ranges
from titrant.core.rules import ACTION_COUNT, carried_out
from titrant.policies.dosing import PUMP_LIMIT
from titrant.simulator import physiology, routine
from titrant.simulator.clock import SLOT_MINUTES, SLOTS_PER_HOUR
from titrant.simulator.live_chart import Charts
from titrant.simulator.stays import Stays, Stream
from titrant.simulator.steps import Steps
from titrant.tensors.states import Memory, States
from titrant.warehouse.rules import default_rules


class Ward:
    """Methods take `stay`: the numbers of some stays that have not ended, in rising order."""

    def __init__(self, stays: Stays) -> None:
        self.stays, self.rules, count = stays, default_rules(), len(stays)
        self.charts = Charts(stays)
        self.true_glucose_mg_dl = np.full(len(stays.clock.slot), np.nan)
        """A path, filled as far as each stay has come."""
        self.end_slot = stays.clock.length.copy()
        self.died, self.hazard = np.zeros(count, bool), np.zeros(count)

        kidney_clearance = physiology.KIDNEY_CLEARANCE * np.exp(-0.3 * stays.people.kidney_failure)
        self._traits = np.stack([stays.people.secretion, kidney_clearance])
        self._body = physiology.untreated_body(stays.first_glucose, self._traits)
        self._static = np.stack([stays.people.age_years, stays.people.is_female, stays.people.weight_kg], 1, dtype="f4")
        self._valid_readings = self.rules.rewards["glucose_mg_dl"][0], self.rules.rewards["glucose_mg_dl"][-1]
        self._memories: dict[Hashable, dict[str, np.ndarray]] = {}

        # The first check comes one slot after admission, so that it is charted inside the stay.
        self._slot, self._steady_checks = np.ones(count, np.int64), np.zeros(count, np.int64)
        self._sojourn_minutes = np.zeros(count, np.int64)
        self._rate, self._previous_rate, self._last_running_rate = np.zeros((3, count))
        self._reading = self._read_meter(np.arange(count))
        self._previous_reading = self._reading.copy()

    def states(self, stay: np.ndarray) -> States:
        minute = self._slot[stay] * SLOT_MINUTES
        return States(
            glucose_mg_dl=self._reading[stay],
            rate=self._rate[stay],
            previous_glucose_mg_dl=self._previous_reading[stay],
            previous_rate=self._previous_rate[stay],
            minutes_since_previous=self._sojourn_minutes[stay],
            last_running_rate=self._last_running_rate[stay],
            static=self._static[stay],
            minute=minute,
            is_first=self._sojourn_minutes[stay] == 0,
            rules=self.rules,
            chart=self.charts.at(stay, minute, self._sojourn_minutes[stay], self._reading[stay]),
            memory=Memory(self._memories, len(self.stays), stay, minute, self._sojourn_minutes[stay]),
            uncharted=self.stays.uncharted[self._now(stay)],
        )

    def sample(self, stay: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Draw actions from the policy's own random stream."""
        cumulative = probabilities.cumsum(axis=1)
        luck = self._luck.action[self._now(stay), None] * cumulative[:, -1:]
        return np.minimum((cumulative <= luck).sum(axis=1), ACTION_COUNT - 1)

    def step(self, stay: np.ndarray, action: np.ndarray) -> Steps:
        """Take each action, and live on until the next check, discharge or death."""
        care, now = self.stays.config.care, self._now(stay)
        slot, reading, old_rate = self._slot[stay], self._reading[stay], self._rate[stay]
        limits = self.rules.number("stop_below_rate"), PUMP_LIMIT
        action, rate = carried_out(action, old_rate, self.rules.doses, self.rules.possible_from, limits)
        in_range = (reading >= routine.STEADY_RANGE[0]) & (reading <= routine.STEADY_RANGE[1])
        self._steady_checks[stay] = (self._steady_checks[stay] + 1) * (in_range & (rate == old_rate))
        slots = routine.slots_to_next_check(
            reading, rate + old_rate > 0, self._steady_checks[stay] >= 3, self._luck.schedule[now]
        )
        later, later_rate = routine.change_between_checks(rate, slots, self._luck.between_checks[now], care)

        self._body[0, stay] += routine.rescue_grams(reading) * physiology.MMOL_PER_GRAM / physiology.GLUCOSE_VOLUME
        lived = np.minimum(slots, self.end_slot[stay] - slot)
        self._live(stay, lived, rate, later, later_rate)
        self._face_death(stay, lived)
        is_terminal = slot + slots >= self.end_slot[stay]

        going_on = stay[~is_terminal]
        self._previous_reading[going_on], self._previous_rate[going_on] = self._reading[going_on], self._rate[going_on]
        self._slot[going_on] += slots[~is_terminal]
        self._rate[going_on], self._reading[going_on] = later_rate[~is_terminal], self._read_meter(going_on)
        self._sojourn_minutes[going_on] = slots[~is_terminal] * SLOT_MINUTES
        self._last_running_rate[stay] = np.where(self._rate[stay] > 0, self._rate[stay], self._last_running_rate[stay])
        steps = Steps(
            stay,
            slot * SLOT_MINUTES,
            reading,
            old_rate,
            action,
            rate,
            later_minute=(slot + later) * SLOT_MINUTES,
            later_rate=np.where(slot + later < self.end_slot[stay], later_rate, rate),
            sojourn_minutes=slots * SLOT_MINUTES * ~is_terminal,
            reward=np.where(is_terminal, 0.0, self.rules.reward_of(self._reading[stay])),
            is_terminal=is_terminal,
        )
        self.charts.record(steps)
        return steps

    def _live(
        self, stay: np.ndarray, slots: np.ndarray, rate: np.ndarray, later: np.ndarray, later_rate: np.ndarray
    ) -> None:
        # With the longest waits first, those still waiting are always a leading slice, which costs no copy.
        order = np.argsort(-slots, kind="stable")
        stay, rate, later, later_rate = stay[order], rate[order], later[order], later_rate[order]
        body, traits, first = self._body.take(stay, axis=1), self._traits.take(stay, axis=1), self._now(stay)
        for elapsed, waiting in enumerate(len(stay) - np.cumsum(np.bincount(slots))[:-1]):
            now = first[:waiting] + elapsed
            running = np.where(elapsed < later[:waiting], rate[:waiting], later_rate[:waiting])
            physiology.advance(
                body[:, :waiting], running, self.stays.sensitivity[now], self.stays.supply[now], traits[:, :waiting]
            )
            self.true_glucose_mg_dl[now] = body[0, :waiting] * physiology.MG_DL_PER_MMOL_L
        self._body[:, stay] = body

    def _face_death(self, stay: np.ndarray, slots: np.ndarray) -> None:
        lived, owner = ranges(self._now(stay), slots)
        severity, mortality = self.stays.severity[stay][owner], self.stays.config.mortality
        hazard = physiology.hazard_per_hour(self.true_glucose_mg_dl[lived], severity, mortality) / SLOTS_PER_HOUR
        before, added = self.hazard[stay], np.bincount(owner, hazard, len(stay))
        self.hazard[stay] += added
        dies = self.hazard[stay] > self.stays.frailty[stay]
        if dies.any():
            so_far = np.cumsum(hazard) + (before - (np.cumsum(added) - added))[owner]
            survived = np.bincount(owner, so_far <= self.stays.frailty[stay][owner], len(stay)).astype(np.int64)
            self.end_slot[stay[dies]] = (self._slot[stay] + np.minimum(survived + 1, slots))[dies]
            self.died[stay[dies]] = True

    def _read_meter(self, stay: np.ndarray) -> np.ndarray:
        glucose, luck = self._body[0, stay] * physiology.MG_DL_PER_MMOL_L, self._luck.meter[self._now(stay)]
        return routine.meter_reading(glucose, luck, self.stays.config.care, self._valid_readings)

    def _now(self, stay: np.ndarray) -> np.ndarray:
        return self.stays.clock.start[stay] + self._slot[stay]

    @cached_property
    def _luck(self) -> routine.Luck:
        slots, bedside = len(self.stays.clock.slot), self.stays.random(Stream.ROUTINE)
        return routine.Luck(
            meter=self.stays.random(Stream.METER).standard_normal(slots, np.float32),
            schedule=bedside.standard_normal(slots, np.float32),
            action=self.stays.random(Stream.POLICY).random(slots, np.float32),
            between_checks=bedside.random(slots, np.float32),
        )
