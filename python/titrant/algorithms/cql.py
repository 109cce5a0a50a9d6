"""Conservative Q-learning for discrete actions (Kumar et al. 2020)."""

from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from titrant.algorithms.batch import Batch, Labels, taken
from titrant.core.rules import ACTION_COUNT
from titrant.networks.heads import Outputs, only_possible


@dataclass(frozen=True)
class ConservativeQLearning:
    alpha: float
    heads: ClassVar[dict[str, int]] = {"q": ACTION_COUNT}

    def labels(self, batch: Batch) -> Labels:
        best_next = only_possible(batch.target_next["q"], batch.next_possible).amax(dim=1, keepdim=True)
        return {"action": batch.action, "possible": batch.possible, "backed_up": batch.backed_up(best_next).squeeze(1)}

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        q_taken = taken(outputs["q"], labels["action"])
        penalty = only_possible(outputs["q"], labels["possible"]).logsumexp(dim=1) - q_taken
        return (q_taken - labels["backed_up"]).square() + self.alpha * penalty
