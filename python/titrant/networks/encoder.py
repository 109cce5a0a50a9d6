"""What the training loop needs from an encoder."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn

from titrant.tensors.states import States

Piece = tuple[torch.Tensor | slice, tuple[Any, ...]]
"""Some places in a batch, and the encoder's arguments for the decisions there."""


class Inputs(Protocol):
    """States in the form that one encoder reads, on its device."""

    at_once: int
    """On a GPU, a batch of up to this many decisions is one piece, in the batch's order."""

    def pieces(self, rows: np.ndarray) -> Iterator[Piece]:
        """Cut a batch into pieces that fit the cache."""


class Encoder(nn.Module):
    """Maps a piece of a batch to (decisions, hidden)."""

    reads_whole_episodes: bool

    def read(self, states: States) -> Inputs:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def power_of_two(count: int) -> int:
    """Round up, so that batches come in few shapes."""
    return 1 << (count - 1).bit_length()
