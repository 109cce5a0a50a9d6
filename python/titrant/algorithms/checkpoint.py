"""Everything that training has reached, in memory and on disk."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from titrant.networks.network import Network
from titrant.tensors.store import read_arrays, write_arrays


class TrainingState:
    def __init__(self, network: Network, learning_rate: float) -> None:
        self.network = network
        device = next(network.parameters()).device
        # Moving a copy, even to where it is, lays an LSTM's weights out in the one block that cuDNN wants.
        self.target, self.best = (deepcopy(network).to(device).eval().requires_grad_(False) for _ in range(2))
        self.optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
        self.history: list[dict[str, Any]] = []
        self.best_epoch = 0
        self._networks = nn.ModuleDict({"network": network, "target": self.target, "best": self.best})
        self._averaged: tuple[list[torch.Tensor], list[torch.Tensor]] = (
            list(self.target.parameters()),
            list(network.parameters()),
        )
        self._copied = list(zip(self.target.buffers(), network.buffers(), strict=True))

    @torch.no_grad()
    def move_target(self, share: float) -> None:
        torch._foreach_lerp_(*self._averaged, share)
        for target_buffer, buffer in self._copied:
            target_buffer.copy_(buffer)

    def record(self, loss: float, score: float | None) -> None:
        """Note an epoch, and keep its weights if they are the best so far or if nothing rates them."""
        is_best = score is None or not self.history or score > self.history[self.best_epoch - 1]["validation_score"]
        self.history.append({"epoch": len(self.history) + 1, "training_loss": loss, "validation_score": score})
        if is_best:
            self.best_epoch = len(self.history)
            self.best.load_state_dict(self.network.state_dict())

    def save(self, path: Path) -> None:
        moments = {
            f"adam.{index}.{name}": tensor.cpu().numpy()
            for index, moments in self.optimiser.state_dict()["state"].items()
            for name, tensor in moments.items()
        }
        write_arrays(
            path, weights_of(self._networks) | moments, {"history": self.history, "best_epoch": self.best_epoch}
        )

    def restore(self, path: Path) -> None:
        arrays, progress = read_arrays(path)
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key in [key for key in arrays if key.startswith("adam.")]:
            _, index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = torch.tensor(arrays.pop(key))
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        load_weights(self._networks, arrays)
        self.history, self.best_epoch = progress["history"], progress["best_epoch"]


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, arrays: dict[str, np.ndarray]) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
