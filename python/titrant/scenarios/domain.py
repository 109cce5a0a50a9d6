"""What a domain's records hold. All of it is public knowledge, so that none of it spends privacy."""

import re
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from titrant.core.errors import TitrantError
from titrant.core.rules import carried_out
from titrant.scenarios.section import Section, not_yes_or_no

GLUCOSE = "glucose_mg_dl"
_NUMBER = re.compile(r"[+-]?\d*\.?\d+")
_KEY_COLUMNS = ("patient", "stay", "step", "minute", "action", "minutes_to_next", "reward", "probabilities", "latent")

ActionName = Annotated[str, Field(coerce_numbers_to_str=True), BeforeValidator(not_yes_or_no)]


class Variable(Section):
    """A number within bounds. A yes or no is the default: from 0 to 1 in steps of 1."""

    lower: float = 0
    upper: float = 1
    resolution: float = Field(1, gt=0)
    """The least by which it changes."""
    log: bool = False
    """Whether it varies in proportion to its size, as most laboratory values do."""
    required: bool = False
    """Whether it is known from a stay's first step on."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if not 1 <= round((self.upper - self.lower) / self.resolution, 6) <= 100_000:
            raise ValueError("upper must be from 1 to 100,000 times the resolution above lower")
        if self.log and self.lower < 0:
            raise ValueError("a log scale cannot go below 0")
        return self

    @property
    def is_yes_or_no(self) -> bool:
        return (self.lower, self.upper, self.resolution) == (0, 1, 1)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        return (self.lower + np.rint((values - self.lower) / self.resolution) * self.resolution).round(9)


class Dosing(Section):
    """For a domain whose actions set one of its variables. Action 0 maintains it, 1 stops it and the rest change it."""

    variable: str
    changes: tuple[float, ...]
    possible_from: tuple[float, ...]
    lowest_running: float


class Domain(Section):
    name: str = "own"
    actions: tuple[ActionName, ...] = Field(min_length=2, max_length=256)
    """Names, in the order of their numbers from 0."""
    static: dict[str, Variable] = Field(default_factory=dict, max_length=100)
    observed: dict[str, Variable] = Field(min_length=1, max_length=100)
    gap: Variable = Variable(lower=1, upper=43_200, log=True)
    """The minutes from one step to the next."""
    most_steps: int = Field(500, ge=1, le=5000)
    """A longer stay is cut here, in fitting and in sampling."""
    dosing: Dosing | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        # SQL and Parquet readers do not tell names apart by case.
        names = [name.lower() for name in (*_KEY_COLUMNS, *self.static, *self.observed)]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"{', '.join(repeated)} is used twice, or is the name of a key column")
        if len(set(self.actions)) < len(self.actions):
            raise ValueError("two actions have the same name")
        if (dosing := self.dosing) and not (
            dosing.variable in self.observed and len(dosing.changes) == len(dosing.possible_from) == len(self.actions)
        ):
            raise ValueError("dosing needs an observed variable, and a change and a least value for each action")
        if self.gap.lower <= 0:
            raise ValueError("the gap's lower bound must be above 0")
        return self

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The static variables, then the observed."""
        return self.static | self.observed

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise TitrantError(f"The domain {self.name} has no variable {name!r}. It has {', '.join(self.variables)}.")
        return self.variables[name]

    @cached_property
    def action_by_number(self) -> dict[float, int]:
        """What a number stands for: a place from 0, unless actions are named by numbers, as doses may be."""
        named = {float(name): place for place, name in enumerate(self.actions) if _NUMBER.fullmatch(name)}
        return named or {float(place): place for place in range(len(self.actions))}

    def action_number(self, action: int | str) -> int:
        if (name := str(action)) in self.actions:
            return self.actions.index(name)
        if _NUMBER.fullmatch(name) and float(name) in self.action_by_number:
            return self.action_by_number[float(name)]
        raise TitrantError(f"The domain {self.name} has no action {action!r}. It has {', '.join(self.actions)}.")

    def carried_out(self, observations: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the actions as they take effect, and the observations just after them."""
        if not (dosing := self.dosing):
            return action, observations
        column, after = list(self.observed).index(dosing.variable), observations.copy()
        action, after[..., column] = carried_out(
            action,
            observations[..., column],
            np.array(dosing.changes),
            np.array(dosing.possible_from),
            (dosing.lowest_running, self.observed[dosing.variable].upper),
        )
        return action, after
