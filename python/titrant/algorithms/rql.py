"""Regularised Q-learning, which is titrant's own. docs/methods.md gives its equations."""

import torch
from pydantic import Field
from torch import Tensor

from titrant.algorithms.algorithm import Algorithm, Batch, Choices
from titrant.networks.heads import (
    BASIS_WIDTH,
    Outputs,
    behaviour_loss,
    only_possible,
)

# The cloning loss is several times the critic's, so at full weight the encoder would learn little else.
_CLONING_WEIGHT = 0.1


class RQL(Algorithm):
    """Regularised Q-learning, which seeks the most reward with no limit on lows.

    Q is smooth in the dose. The policy takes the highest Q(s, a) - caution / sqrt(the clinicians' probability of a).
    That is a lower confidence bound, since the error of a value shrinks with the root of how often a was seen.
    """

    name = "rql"
    allows_cuda_graphs = True

    rql_caution: float = Field(0.02, ge=0)
    """How much the policy pays to stray from the clinicians."""

    def heads(self, actions: int) -> dict[str, int]:
        return {"coefficients": BASIS_WIDTH, "behaviour": actions}

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        _, next_value = self._best(batch.next_target, batch.next_choices)
        critic_loss = (batch.taken(_q_values(outputs, batch.choices)) - batch.td_target(next_value)).square()
        return critic_loss + _CLONING_WEIGHT * behaviour_loss(outputs, batch.action, batch.choices.possible)

    def act(self, outputs: Outputs, choices: Choices) -> Tensor:
        return self._best(outputs, choices)[0]

    def _best(self, outputs: Outputs, choices: Choices) -> tuple[Tensor, Tensor]:
        """Return the policy's action at each decision, and its value."""
        values, safe = _q_values(outputs, choices), choices.safe
        doubt = torch.exp(-0.5 * only_possible(outputs["behaviour"], safe).log_softmax(dim=1).clamp(min=-60))
        action = only_possible(values - self.rql_caution * doubt, safe).argmax(dim=1)
        return action, values.gather(1, action[:, None]).squeeze(1)


def _q_values(outputs: Outputs, choices: Choices) -> Tensor:
    return (choices.basis * outputs["coefficients"][:, None]).sum(dim=2)
