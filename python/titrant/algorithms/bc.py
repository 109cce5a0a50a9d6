"""Behavioural cloning: predict what the clinicians did (Insulin4RL, section 4.2)."""

from torch import Tensor

from titrant.algorithms.batch import Batch, Labels
from titrant.networks.heads import POLICY_HEADS, Outputs, imitation_loss


class Cloning:
    heads = POLICY_HEADS

    def labels(self, batch: Batch) -> Labels:
        return {"action": batch.action, "possible": batch.possible}

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        return imitation_loss(outputs, labels["action"], labels["possible"])
