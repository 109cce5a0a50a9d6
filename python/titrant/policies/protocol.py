"""A Yale-style protocol (target 100 to 139 mg/dL, with no bolus or pause), and a nurse who follows it loosely."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import ndtr

from titrant.core.config import Settings
from titrant.core.rules import MAINTAIN, STOP
from titrant.policies.dosing import LOWEST_WANTED_RATE, PUMP_LIMIT, dose_ladder, nearest_action
from titrant.policies.feedback import Feedback
from titrant.tensors.states import States, require_states

_STOP_BELOW, _START_FROM, _MIDDLE_OF_TARGET = 75, 160, 120
_RESTART_SHARE, _LOWEST_RESTART = 0.75, 0.5
_BAND_STARTS = np.array([100, 140, 200])
_JUST_ABOVE = 1e-9
# By glucose band, the trend in mg/dL per hour from which the change is -1, 0, +1 and +2 steps. Below all four it is -2.
_TREND_EDGES = np.array(
    [
        [-25, _JUST_ABOVE, np.inf, np.inf],
        [-50, -25, 25 + _JUST_ABOVE, np.inf],
        [-75, -50, 0, 50 + _JUST_ABOVE],
        [-100, -75, -25, _JUST_ABOVE],
    ]
)
_STEP_FROM_RATE = {0: 0.5, 3: 1, 6.5: 1.5, 10: 2, 15: 3, 20: 4, 25: 5}
_SLIPS = (-2, -1, -0.5, 0.5, 1, 2)


def protocol(states: States) -> np.ndarray:
    require_states(states)
    change, _ = _protocol_change(states, states.trend_mg_dl_per_hour)
    return states.one_hot(nearest_action(states, change))


def _protocol_change(states: States, trend: np.ndarray, shift: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return the change that the protocol asks for with its target `shift` higher, and if that is a stop for safety."""
    glucose, rate = states.glucose_mg_dl - shift, states.rate
    band = np.searchsorted(_BAND_STARTS, glucose, side="right")
    steps = (trend[:, None] >= _TREND_EDGES[band]).sum(axis=1) - 2
    step = np.array(list(_STEP_FROM_RATE.values()))[np.searchsorted(list(_STEP_FROM_RATE), rate, side="right") - 1]
    restart = np.maximum(_RESTART_SHARE * states.last_running_rate, _LOWEST_RESTART)
    start = np.where(states.last_running_rate > 0, restart, glucose / 100) * (glucose >= _START_FROM)
    is_running = states.possible[:, STOP]
    must_stop = (states.glucose_mg_dl < _STOP_BELOW) | (is_running & (band == 0) & (steps == -2))
    return np.where(must_stop, -rate, np.where(is_running, steps * step, start)), must_stop


class Nurse(Settings):
    """The simulator's clinician. The probabilities are exact, and every stop for safety is made."""

    style: Literal["protocol", "proportional", "sliding_scale"] = "protocol"
    """The others answer the distance from the target and the trend smoothly, or set the rate by glucose alone."""
    follows: Feedback | None = None
    """A rule to follow in place of any style."""
    target_shift_mg_dl: float = Field(0, ge=-20, le=60)
    """How far the target lies above the protocol's."""
    boldness: float = Field(1.5, gt=0)
    """Median factor on the protocol's changes, short of a stop."""
    boldness_spread: float = Field(0.3, gt=0)
    """Standard deviation of that factor's logarithm."""
    inaction: float = Field(0.35, ge=0, le=0.9)
    """Share of decisions left as maintain."""
    slips: float = Field(0.03, ge=0, le=0.1)
    """Share of decisions that become a random change of 0.5, 1 or 2 units/h."""
    intuition_mg_dl_per_hour: float = Field(0, ge=0)
    """Hidden confounding: how far one deviation of what is seen but not charted moves the trend that is acted on."""

    def __call__(self, states: States) -> np.ndarray:
        require_states(states)
        trend = states.trend_mg_dl_per_hour
        if states.uncharted is not None:
            trend = trend + self.intuition_mg_dl_per_hour * states.uncharted
        change, must_stop = self._wanted(states, trend)
        planned = nearest_action(states, change)

        probabilities = states.one_hot(planned)
        changing = np.flatnonzero((change != 0) & (planned != STOP))
        probabilities[changing] = self._scaled(states, change[changing], states.rate[changing])
        probabilities *= 1 - self.inaction - self.slips
        probabilities[:, np.isin(states.rules.doses, _SLIPS)] += self.slips / len(_SLIPS)
        probabilities *= states.possible & (states.rate[:, None] + states.rules.doses <= PUMP_LIMIT)
        probabilities[:, MAINTAIN] = 0
        probabilities[:, MAINTAIN] = np.maximum(1 - probabilities.sum(axis=1), 0)
        probabilities[must_stop] = states.one_hot(planned[must_stop])
        return probabilities

    def _wanted(self, states: States, trend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.follows:
            return self.follows.change(states), states.glucose_mg_dl < self.follows.stop_below_mg_dl
        change, must_stop = _protocol_change(states, trend, self.target_shift_mg_dl)
        excess = states.glucose_mg_dl - _MIDDLE_OF_TARGET - self.target_shift_mg_dl
        if self.style == "proportional":
            own = (0.8 + 0.1 * states.rate) * (excess + trend) / 100
        elif self.style == "sliding_scale":
            sensed = trend - states.trend_mg_dl_per_hour
            own = (np.clip(1.5 + (excess + sensed) / 25, 0, 12) - states.rate) / 2
        else:
            return change, must_stop
        return np.where(states.possible[:, STOP] & ~must_stop, own, change), must_stop

    def _scaled(self, states: States, change: np.ndarray, rate: np.ndarray) -> np.ndarray:
        """Return the chance that the change, times a log-normal factor, lands on each action."""
        actions, midpoints = dose_ladder(states.rules)
        stop_edge = np.where(change < 0, LOWEST_WANTED_RATE - rate, -np.inf)[:, None]
        edges = np.maximum(np.r_[-np.inf, midpoints, np.inf], stop_edge)
        factor = np.maximum(edges / change[:, None], 1e-30)
        below = ndtr(np.sign(change)[:, None] * np.log(factor / self.boldness) / self.boldness_spread)
        probabilities = np.empty((len(change), states.rules.action_count))
        probabilities[:, STOP], probabilities[:, actions] = below[:, 0], np.diff(below, axis=1)
        return probabilities
