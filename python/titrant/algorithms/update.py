"""One step of the optimiser."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from titrant.algorithms.batch import Algorithm, Batch, Transitions
from titrant.algorithms.bc import Cloning
from titrant.algorithms.checkpoint import TrainingState
from titrant.core.config import Training
from titrant.networks.encoder import Inputs, Piece, power_of_two
from titrant.networks.replay import Replayer


class Updater:
    def __init__(
        self, algorithm: Algorithm, transitions: Transitions, inputs: Inputs, state: TrainingState, settings: Training
    ) -> None:
        self._algorithm, self._transitions, self._inputs = algorithm, transitions, inputs
        self._state, self._settings, self._device = state, settings, transitions.reward.device
        self._replayer = Replayer() if self._device.type == "cuda" else None

    def __call__(self, rows: np.ndarray) -> Tensor:
        """Learn from a batch, and return its summed loss."""
        size = self._settings.batch_size * power_of_two(-(-len(rows) // self._settings.batch_size))
        if self._replayer and size <= self._inputs.at_once:
            total = self._replayer.run(self._padded_gradients, *self._padded(rows, size))
        else:
            read = self._inputs.pieces
            following = read(self._transitions.following(rows))
            batch = Batch(self._index(rows), self._transitions, self._state.target, read(rows), following)
            total = self._gradients(batch, read(rows))
        self._state.optimiser.step()
        self._state.move_target(self._settings.polyak)
        return total

    def _padded(self, rows: np.ndarray, size: int) -> list[tuple[Any, ...]]:
        """A recording suits one shape, so copies of the first decision, which begins an episode, fill the batch up."""
        padded = np.pad(rows, (0, size - len(rows)), constant_values=rows[0])
        is_real = torch.arange(size, device=self._device) < len(rows)
        ((_, now),) = self._inputs.pieces(padded)
        following: tuple[Any, ...] = ()
        if not (isinstance(self._algorithm, Cloning) or self._state.target.encoder.reads_whole_episodes):
            ((_, following),) = self._inputs.pieces(self._transitions.following(padded))
        return [(self._index(padded), is_real), now, following]

    def _padded_gradients(
        self, rows: tuple[Tensor, Tensor], now: tuple[Any, ...], following: tuple[Any, ...]
    ) -> Tensor:
        (index, is_real), pieces = rows, [(slice(None), now)]
        batch = Batch(index, self._transitions, self._state.target, pieces, [(slice(None), following)])
        return self._gradients(batch, pieces, is_real)

    def _gradients(self, batch: Batch, pieces: Iterable[Piece], is_real: Tensor | None = None) -> Tensor:
        labels, total = self._algorithm.labels(batch), torch.zeros((), device=self._device)
        # A recording writes the gradients where it first found them.
        self._state.optimiser.zero_grad(set_to_none=self._replayer is None)
        for places, piece in pieces:
            outputs = self._state.network(*piece)
            losses = self._algorithm.loss(outputs, {name: label[places] for name, label in labels.items()})
            loss = (losses if is_real is None else losses * is_real).sum()
            (loss / self._settings.batch_size).backward()
            total += loss.detach()
        return total

    def _index(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(rows).to(self._device, non_blocking=True)
