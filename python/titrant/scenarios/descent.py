"""How a scenario's weights follow their gradients."""

import torch
from torch import nn


class Descent:
    """Muon for matrices and Adam for biases, at a rate that rises briefly and falls to zero by the last update."""

    def __init__(self, network: nn.Module, learning_rate: float, updates: int) -> None:
        matrices, vectors = ([weight for weight in network.parameters() if weight.ndim == axes] for axes in (2, 1))
        optimisers = [
            torch.optim.Muon(matrices, learning_rate, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.Adam(vectors, learning_rate, fused=True),
        ]
        self._schedules = [
            torch.optim.lr_scheduler.LambdaLR(each, lambda done: min((done + 1) / 20, 1, 1.5 * (1 - done / updates)))
            for each in optimisers
        ]

    def step(self) -> None:
        for schedule in self._schedules:
            schedule.optimizer.step()
            schedule.step()
