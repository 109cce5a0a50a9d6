"""Plain layers."""

import torch
from torch import nn


def dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.SiLU())


def output(inputs: int, outputs: int) -> nn.Linear:
    """Starts near zero, so that a distribution starts at its default."""
    layer = nn.Linear(inputs, outputs)
    with torch.no_grad():
        layer.weight *= 0.1
        layer.bias.zero_()
    return layer
