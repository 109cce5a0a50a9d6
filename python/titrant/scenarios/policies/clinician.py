"""Turns scores into behaviour. Every policy is a weighted sum of softmaxes, each over what its member can see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from scipy.special import softmax

from titrant.core.errors import TitrantError
from titrant.scenarios.history import History, Memory

# A probability of 0 would have no finite score, and no temperature could then make that action possible.
_LEAST_PROBABILITY = 1e-9


class Scorer(Protocol):
    def scores(self, history: History, memory: Memory) -> np.ndarray:
        """Return (stays, actions)."""

    def describe(self) -> Any:
        """Return all that defines it, ready for JSON."""


@dataclass(frozen=True)
class Member:
    scorer: Scorer
    weight: float = 1
    inverse_temperature: float = 1
    lag: int | None = None
    ignores: tuple[str, ...] = ()

    def probabilities(self, history: History, memory: Memory) -> np.ndarray:
        if self.lag is not None:
            history, memory = history.last(self.lag + 1), Memory()
        scores = self.scorer.scores(history.without(self.ignores) if self.ignores else history, memory)
        return softmax(
            self.inverse_temperature * (scores - scores.max(axis=1, keepdims=True)).astype(np.float64), axis=1
        )


class Clinician:
    def __init__(self, *members: Member) -> None:
        self.members = members

    @torch.no_grad()
    def probabilities(self, history: History, memory: Memory | None = None) -> np.ndarray:
        """Return (stays, actions) for the latest step. With a `memory` it must be asked at every step."""
        memory = Memory() if memory is None else memory.of(self)
        each = (member.weight * member.probabilities(history, memory.of(n)) for n, member in enumerate(self.members))
        return sum(each, np.zeros(()))

    def describe(self) -> list[dict[str, Any]]:
        return [vars(member) | {"scorer": member.scorer.describe()} for member in self.members]


@dataclass(frozen=True)
class OwnFunction:
    function: Callable[[History], Any]

    def scores(self, history: History, memory: Memory) -> np.ndarray:
        # A copy, since a function that wrote to its argument would change the patients.
        answer, actions = np.asarray(self.function(history.of_stays(np.arange(len(history))))), history.domain.actions
        if answer.dtype.kind in "iub" and answer.ndim == 1:
            answer = answer[:, None] == np.arange(len(actions))
        is_valid = answer.shape == (len(history), len(actions)) and answer.dtype.kind in "iubf"
        if not (is_valid and (answer >= 0).all() and np.allclose(answer.sum(axis=1), 1, atol=1e-3)):
            raise TitrantError(
                f"A policy must return for each stay an action's number, from 0 to {len(actions) - 1}, "
                f"or {len(actions)} probabilities that add up to 1."
            )
        return scores_of(answer.astype(np.float64))

    def describe(self) -> str:
        return "a function"


def scores_of(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
