"""Behavioural cloning (Insulin4RL, section 4.2)."""

from torch import Tensor

from titrant.algorithms.algorithm import Algorithm, Batch, Choices
from titrant.networks.heads import (
    Outputs,
    imitation_loss,
    policy_heads,
    policy_probabilities,
)
from titrant.policies.trained import CLONING


class Cloning(Algorithm):
    """A model that imitates the clinicians.

    It minimises the cross-entropy of maintain, stop or change, plus the ordinal loss of a change's dose (equation 1).
    """

    name = CLONING
    imitates = allows_cuda_graphs = True

    def heads(self, actions: int) -> dict[str, int]:
        return policy_heads(actions)

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        return imitation_loss(outputs, batch.action, batch.choices.possible)

    def act(self, outputs: Outputs, choices: Choices) -> Tensor:
        return policy_probabilities(outputs, choices.possible)
