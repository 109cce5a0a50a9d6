"""Behavioural cloning: predict what the clinicians did (Insulin4RL, section 4.2)."""

from torch import Tensor

from titrant.algorithms.batch import Batch, Labels
from titrant.core.rules import ACTION_COUNT
from titrant.networks.heads import POLICY_HEADS, Outputs, behaviour_loss, imitation_loss


class Cloning:
    heads = POLICY_HEADS

    def labels(self, batch: Batch) -> Labels:
        return {"action": batch.action, "possible": batch.possible}

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        return imitation_loss(outputs, labels["action"], labels["possible"])


class BehaviourCloning(Cloning):
    """The same with one 16-way head, for the probabilities that importance sampling divides by."""

    heads = {"behaviour": ACTION_COUNT}  # noqa: RUF012

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        return behaviour_loss(outputs, labels["action"], labels["possible"])
