"""Batches of transitions, and what an algorithm must supply to be trained on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from titrant.core.ragged import ranges, whole_runs
from titrant.networks.encoder import Piece
from titrant.networks.heads import Outputs
from titrant.networks.network import HIDDEN, Network
from titrant.tensors.dataset import Dataset

Labels = dict[str, Tensor]
"""What a loss compares the network's outputs with: one element per decision, and no gradient."""
Rows = TypeVar("Rows", np.ndarray, Tensor)


@dataclass(frozen=True)
class Transitions:
    """Every decision of a dataset, on the training device."""

    action: Tensor
    possible: Tensor
    reward: Tensor
    discount: Tensor
    """The share of the next decision's value that counts; 0 at an episode's end."""

    @classmethod
    def of(cls, dataset: Dataset, discount: np.ndarray, device: torch.device) -> Self:
        return cls(
            torch.tensor(dataset.decisions["action_id"], dtype=torch.long, device=device),
            torch.tensor(dataset.states.possible, device=device),
            torch.tensor(dataset.decisions["reward"], dtype=torch.float32, device=device),
            torch.tensor(discount, dtype=torch.float32, device=device),
        )

    def following(self, rows: Rows) -> Rows:
        """After an episode's last decision this is some other patient's, whose value a discount of 0 cancels."""
        return (rows + 1) % len(self.action)


class Batch:
    """Some decisions, and what the target network says at them and at the ones that follow."""

    def __init__(
        self, index: Tensor, transitions: Transitions, target: Network, now: Iterable[Piece], following: Iterable[Piece]
    ) -> None:
        self._target, self._now, self._following = target, now, following
        self.index, self.next_index = index, transitions.following(index)
        self.action, self.possible = transitions.action[self.index], transitions.possible[self.index]
        self._transitions = transitions

    @property
    def next_possible(self) -> Tensor:
        return self._transitions.possible[self.next_index]

    @cached_property
    def target_now(self) -> Outputs:
        return self._target.infer_pieces(self._now, len(self.index))

    @cached_property
    def target_next(self) -> Outputs:
        if self._target.encoder.reads_whole_episodes:
            return {head: output.roll(-1, dims=0) for head, output in self.target_now.items() if head != HIDDEN}
        return self._target.infer_pieces(self._following, len(self.index))

    def backed_up(self, next_value: Tensor) -> Tensor:
        """Return reward + discount x next value (Insulin4RL, section 3.1), for (decisions, values) at once."""
        return self._transitions.reward[self.index, None] + self._transitions.discount[self.index, None] * next_value


class Algorithm(Protocol):
    @property
    def heads(self) -> dict[str, int]:
        """The name and width of each output."""

    def labels(self, batch: Batch) -> Labels: ...

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        """Return one loss per decision."""


def shuffled_batches(
    dataset: Dataset, size: int, whole_episodes: bool, random: np.random.Generator
) -> list[np.ndarray]:
    """Return the rows of each batch of one epoch over the training patients."""
    if not whole_episodes:
        rows = random.permutation(dataset.rows("train"))
        return np.array_split(rows, range(size, len(rows), size))
    starts, lengths = dataset.episode_bounds
    episodes = random.permutation(np.flatnonzero(dataset.in_split("train")[starts]))
    rows, _ = ranges(starts[episodes], lengths[episodes])
    return [rows[places] for places in whole_runs(dataset.states.is_first[rows], size)]


def taken(values: Tensor, action: Tensor) -> Tensor:
    """Return each decision's value of the action that was taken."""
    return values.gather(1, action[:, None]).squeeze(1)
