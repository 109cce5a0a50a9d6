"""Implicit Q-learning (Kostrikov et al. 2022), with critic, value and policy as heads of one encoder."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from titrant.algorithms.batch import Batch, Labels, taken
from titrant.core.rules import ACTION_COUNT
from titrant.networks.heads import POLICY_HEADS, Outputs, imitation_loss

_LARGEST_WEIGHT = 100.0


@dataclass(frozen=True)
class ImplicitQLearning:
    expectile: float
    beta: float
    heads: ClassVar[dict[str, int]] = {**POLICY_HEADS, "q": ACTION_COUNT, "value": 1}

    def labels(self, batch: Batch) -> Labels:
        q_taken = taken(batch.target_now["q"], batch.action)
        advantage = q_taken - batch.target_now["value"].squeeze(1)
        return {
            "action": batch.action,
            "possible": batch.possible,
            "q_taken": q_taken,
            "backed_up": batch.backed_up(batch.target_next["value"]).squeeze(1),
            "weight": torch.exp(self.beta * advantage).clamp(max=_LARGEST_WEIGHT),
        }

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        critic_loss = (taken(outputs["q"], labels["action"]) - labels["backed_up"]).square()
        shortfall = labels["q_taken"] - outputs["value"].squeeze(1)
        value_loss = torch.where(shortfall > 0, self.expectile, 1 - self.expectile) * shortfall.square()
        policy_loss = labels["weight"] * imitation_loss(outputs, labels["action"], labels["possible"])
        return critic_loss + value_loss + policy_loss
