"""What the training loop needs from an encoder."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn

from titrant.tensors.states import States


class Inputs(Protocol):
    """States in the form that one encoder reads, on its device."""

    def pieces(self, rows: np.ndarray) -> Iterator[tuple[torch.Tensor | slice, tuple[Any, ...]]]:
        """Cut a batch into pieces that fit the cache. Yield each one's places in `rows` and its forward arguments."""


class Encoder(nn.Module):
    """Maps a piece of a batch to (decisions, hidden)."""

    reads_whole_episodes: bool

    def read(self, states: States) -> Inputs:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
