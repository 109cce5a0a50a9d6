"""A feedback rule of eight numbers, which `titrant train --algo feedback` learns."""

import numpy as np
from pydantic import Field

from titrant.core.config import Settings
from titrant.core.rules import MAINTAIN
from titrant.policies.dosing import nearest_action
from titrant.tensors.states import States, require_states


class Feedback(Settings):
    """It answers the distance from a target and the move since the last check, both on the log scale of glucose.

    A gain is in units/h for each unit of that scale, so a gain of 2 answers 10% with about 0.2 units/h.
    """

    target_mg_dl: float = Field(gt=0)
    gain_above: float = Field(ge=0)
    gain_below: float = Field(ge=0)
    trend_gain: float = Field(ge=0)
    growth_of_increase: float = Field(ge=0)
    """Each unit/h that is running adds this share to an increase."""
    growth_of_decrease: float = Field(ge=0)
    largest_increase: float = Field(ge=0)
    stop_below_mg_dl: float = Field(ge=0)

    def __call__(self, states: States) -> np.ndarray:
        require_states(states)
        return states.one_hot(nearest_action(states, self.change(states)))

    def change(self, states: States) -> np.ndarray:
        """Return the change of rate that it wants. It never does what the safety audit counts as a risk of a low."""
        glucose, rate = states.glucose_mg_dl, states.rate
        level, move = np.log(glucose / self.target_mg_dl), np.log(glucose / states.previous_glucose_mg_dl)
        change = level * np.where(level > 0, self.gain_above, self.gain_below) + self.trend_gain * move
        change *= 1 + rate * np.where(change > 0, self.growth_of_increase, self.growth_of_decrease)
        risks = states.rules.risks_hypoglycaemia(glucose, rate)
        change = np.minimum(change, self.largest_increase * ~risks[:, -1])
        return np.where(risks[:, MAINTAIN] | (glucose < self.stop_below_mg_dl), -rate, change)
