"""One step of the optimiser."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from titrant.algorithms.algorithm import Algorithm, Batch, Choices
from titrant.algorithms.checkpoint import TrainingState
from titrant.core.config import Training
from titrant.core.errors import TitrantError
from titrant.networks.cuda_graphs import CudaGraphCache
from titrant.networks.encoder import Piece, power_of_two
from titrant.networks.heads import Outputs
from titrant.tensors.dataset import Dataset


class Updater:
    def __init__(
        self, algorithm: Algorithm, dataset: Dataset, discount: np.ndarray, state: TrainingState, settings: Training
    ) -> None:
        encoder = state.network.encoder
        self._algorithm, self._states, self._state, self._settings = algorithm, dataset.states, state, settings
        self.inputs, self._device = encoder.read(dataset.states), encoder.device
        self._action = torch.tensor(dataset.decisions["action_id"], dtype=torch.long, device=self._device)
        self._reward, self._discount = (
            torch.tensor(column, dtype=torch.float32, device=self._device)
            for column in (dataset.decisions["reward"], discount)
        )
        # What followed a truncated step is unknown. It teaches only imitation, and is a next state.
        self._teaches = torch.tensor(~dataset.is_truncated | algorithm.imitates, device=self._device)
        can_replay = self._device.type == "cuda" and algorithm.allows_cuda_graphs and encoder.allows_cuda_graphs
        self._graphs = CudaGraphCache() if can_replay else None

    def __call__(self, rows: np.ndarray) -> Tensor:
        """Learn from a batch, and return its summed loss."""
        size = self._settings.batch_size * power_of_two(-(-len(rows) // self._settings.batch_size))
        if self._graphs and size <= self.inputs.at_once:
            total = self._graphs.run(self._padded_gradients, *self._padded(rows, size))
        else:
            read = self.inputs.pieces
            total = self._gradients(self._index(rows), read(rows), read(rows), read(self._following(rows)))
        self._state.optimiser.step()
        self._state.move_target(self._settings.polyak)
        return total

    def batch(self, index: Tensor, target_outputs: Callable[[bool], Outputs]) -> Batch:
        now, following = Choices(self._states, index), Choices(self._states, self._following(index))
        return Batch(self._action[index], self._reward[index], self._discount[index], now, following, target_outputs)

    def _following(self, rows: Any) -> Any:
        """After an episode's last decision this is some other patient's, whose value a discount of 0 cancels."""
        return (rows + 1) % len(self._action)

    def _padded(self, rows: np.ndarray, size: int) -> list[tuple[Any, ...]]:
        """A CUDA graph works for one batch size only, so pad with copies of the first row, which get no weight."""
        padded = np.pad(rows, (0, size - len(rows)), constant_values=rows[0])
        is_real = torch.arange(size, device=self._device) < len(rows)
        ((_, now),) = self.inputs.pieces(padded)
        following: tuple[Any, ...] = ()
        if not (self._algorithm.imitates or self._state.target.encoder.reads_whole_episodes):
            ((_, following),) = self.inputs.pieces(self._following(padded))
        return [(self._index(padded), is_real), now, following]

    def _padded_gradients(
        self, rows: tuple[Tensor, Tensor], now: tuple[Any, ...], following: tuple[Any, ...]
    ) -> Tensor:
        pieces = [(slice(None), now)]
        return self._gradients(rows[0], pieces, pieces, [(slice(None), following)], is_real=rows[1])

    def _gradients(
        self,
        index: Tensor,
        pieces: Iterable[Piece],
        now: Iterable[Piece],
        following: Iterable[Piece],
        is_real: Tensor | None = None,
    ) -> Tensor:
        """`now` and `following` are read by the target network, and only if the algorithm asks for its outputs."""
        target, total = self._state.target, torch.zeros((), device=self._device)

        @cache
        def target_outputs(is_next: bool) -> Outputs:
            if is_next and target.encoder.reads_whole_episodes:
                return {head: output.roll(-1, dims=0) for head, output in target_outputs(False).items()}
            return target.infer_pieces(following if is_next else now, len(index))

        # A CUDA graph always writes to the same memory, so under one the gradients are zeroed and not freed.
        self._state.optimiser.zero_grad(set_to_none=self._graphs is None)
        for places, piece in pieces:
            batch = self.batch(
                index[places],
                lambda is_next: {head: output[places] for head, output in target_outputs(is_next).items()},  # noqa: B023
            )
            losses = self._algorithm.loss(self._state.network(*piece), batch)
            if losses.shape != batch.reward.shape:
                raise TitrantError(
                    f"An algorithm's loss must be one number per decision, and not {tuple(losses.shape)}."
                )
            losses = losses * self._teaches[index[places]]
            loss = (losses if is_real is None else losses * is_real).sum()
            (loss / self._settings.batch_size).backward()
            total += loss.detach()
        return total

    def _index(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(rows).to(self._device, non_blocking=True)
