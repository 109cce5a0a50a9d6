"""The small tables by which Python follows the warehouse's rules without restating them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from titrant.core.errors import TitrantError

MAINTAIN, STOP, FIRST_CHANGE = 0, 1, 2
STATIC_FEATURES = ("age", "gender", "patientweight")
UNKNOWN_SEX = 0.5
"""The value of the feature `gender` that lies between male, 0, and female, 1."""
INSULIN_RATE, BEDSIDE_GLUCOSE = "Regular Insulin rate", "Bedside Glucose"
MG_DL_PER_MMOL_L = 18
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Rules:
    """Each table is a list of values per column, in the order of its key."""

    features: dict[str, list[Any]]
    actions: dict[str, list[Any]]
    rewards: dict[str, list[Any]]
    safety: dict[str, list[Any]]
    settings: dict[str, str]

    def __repr__(self) -> str:
        return f"Rules({self.settings['rules']}: {len(self.feature_names)} features, {self.action_count} actions)"

    @property
    def feature_names(self) -> list[str]:
        return self.features["feature"]

    def code(self, feature: str) -> int:
        return self.feature_names.index(feature)

    def is_kind(self, kind: str) -> np.ndarray:
        """Return, by feature code, whether it is a `measurement`, `rate`, `bolus` or `static`."""
        return np.array(self.features["kind"]) == kind

    def number(self, setting: str) -> float:
        return float(self.settings[setting])

    def refuse_other_vars(self, variables: Mapping[str, Any]) -> None:
        """Vars take effect in a build. One file of settings can serve every command, so equal ones are no fault."""
        for name, value in variables.items():
            built_with = self.settings.get(name)
            if built_with is None or value != (built_with if isinstance(value, str) else typed_setting(built_with)):
                raise TitrantError(
                    f"The settings give the var {name} a value that this run was not built with. Vars take effect "
                    "only in a build: run `titrant build` with them first, or leave them out."
                )

    @property
    def is_discounted(self) -> bool:
        return self.settings["reward_is_discounted"] == "true"

    @property
    def history_minutes(self) -> int:
        return round(self.number("state_max_days") * 24 * 60)

    @property
    def action_count(self) -> int:
        return len(self.doses)

    @cached_property
    def doses(self) -> np.ndarray:
        """The change of rate that each action stands for, in units/h; 0 for maintain and stop."""
        return np.array(self.actions["dose_change"], dtype=np.float64)

    @cached_property
    def possible_from(self) -> np.ndarray:
        """The lowest rate at which each action can be taken."""
        return np.array(self.actions["min_old_rate"], dtype=np.float64)

    def reward_of(self, glucose_mg_dl: np.ndarray) -> np.ndarray:
        """Look up the warehouse's own reward for the nearest whole reading."""
        lowest, highest = self.rewards["glucose_mg_dl"][0], self.rewards["glucose_mg_dl"][-1]
        return self._rewards[np.clip(np.rint(glucose_mg_dl), lowest, highest).astype(int) - lowest]

    @cached_property
    def _rewards(self) -> np.ndarray:
        return np.array(self.rewards["reward"])

    def possible(self, rate: np.ndarray) -> np.ndarray:
        """Return (decisions, actions): which actions can be taken at each rate."""
        return rate[:, None] >= self.possible_from

    @cached_property
    def concerns(self) -> dict[str, list[int]]:
        """For each concern of the safety audit, the actions that would be a case of it."""
        pairs = list(zip(self.safety["concern"], self.safety["action_id"], strict=True))
        return {concern: [action for other, action in pairs if other == concern] for concern, _ in pairs}

    def risks_hypoglycaemia(self, glucose_mg_dl: np.ndarray, rate: np.ndarray) -> np.ndarray:
        """Return (decisions, actions): which actions would be a case of a concern about low glucose."""
        return glucose_mg_dl[:, None] < self._risky_below[(rate >= self.possible_from[STOP]).astype(int)]

    @cached_property
    def _risky_below(self) -> np.ndarray:
        """(2, actions): the glucose below which each action is such a case, with insulin off and with it running."""
        edges = np.zeros((2, self.action_count))
        for below, is_running, action in zip(
            *(self.safety[name] for name in ("below_mg_dl", "is_running", "action_id")), strict=True
        ):
            edges[int(is_running), action] = max(edges[int(is_running), action], below or 0)
        return edges

    def intended_rates(self, rate: np.ndarray) -> np.ndarray:
        """Return (decisions, actions): the rate that each action leaves."""
        return self.carried_out(np.arange(self.action_count), rate[:, None])[1]

    def carried_out(
        self, action: np.ndarray, rate: np.ndarray, pump_limit: float = np.inf
    ) -> tuple[np.ndarray, np.ndarray]:
        return carried_out(action, rate, self.doses, self.possible_from, (self.number("stop_below_rate"), pump_limit))

    def refuse_other_actions(self, other: "Rules", what: str) -> None:
        if not np.array_equal(self.doses, other.doses):
            raise TitrantError(f"{what} has other actions than these patients have: their dose_change_sizes differ.")


def typed_setting(setting: str) -> Any:
    try:
        return json.loads(setting)
    except ValueError:
        return setting


def carried_out(
    action: np.ndarray, rate: np.ndarray, doses: np.ndarray, possible_from: np.ndarray, limits: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the action that takes effect, which is maintain for an impossible one, and the rate that it leaves."""
    action = np.where(rate >= possible_from[action], action, MAINTAIN)
    changed = np.clip(np.round(rate + doses[action], 6), *limits)
    return action, np.where(action >= FIRST_CHANGE, changed, rate * (action != STOP))


def action_kinds(doses: np.ndarray) -> dict[str, np.ndarray]:
    """Flag the actions of each kind, given the change of rate that each stands for."""
    stops = np.arange(len(doses)) == STOP
    return {
        "maintain": (doses == 0) & ~stops,
        "stop": stops,
        "decrease": (doses < 0) & ~stops,
        "increase": (doses > 0) & ~stops,
    }
