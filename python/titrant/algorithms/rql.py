"""Regularised Q-learning: a critic that is smooth in the dose, and a policy that pays to stray from the clinicians.

IQL and CQL choose among the doses that the records often show in a state. Here every dose has a value, through
`action_basis`, and the policy takes the highest of value - caution / sqrt(the clinicians' probability): a lower
confidence bound, since the error of a value shrinks with the root of how often its action was seen. It never takes
an action that the safety audit counts as a risk of hypoglycaemia.
"""

import numpy as np
import torch
from torch import Tensor

from titrant.algorithms.batch import Batch, Labels, taken
from titrant.core.rules import ACTION_COUNT
from titrant.networks.heads import BASIS_WIDTH, Outputs, action_basis, behaviour_loss, only_possible
from titrant.tensors.states import States

# The cloning loss is several times the critic's, and would otherwise take the encoder for itself.
_CLONING_WEIGHT = 0.1


class RegularisedQLearning:
    def __init__(self, states: States, caution: float, device: torch.device) -> None:
        self.heads = {"coefficients": BASIS_WIDTH, "behaviour": ACTION_COUNT}
        self._basis, self._allowed = choices(states, slice(None), device)
        self._caution = caution

    def labels(self, batch: Batch) -> Labels:
        _, next_value = cautious_choice(
            batch.target_next, self._basis[batch.next_index], self._allowed[batch.next_index], self._caution
        )
        return {
            "action": batch.action,
            "possible": batch.possible,
            "basis": self._basis[batch.index, batch.action],
            "backed_up": batch.backed_up(next_value[:, None]).squeeze(1),
        }

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        critic_loss = ((outputs["coefficients"] * labels["basis"]).sum(dim=1) - labels["backed_up"]).square()
        return critic_loss + _CLONING_WEIGHT * behaviour_loss(outputs, labels["action"], labels["possible"])


def choices(states: States, rows: np.ndarray | slice, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the basis of each action at `rows`, and whether the policy may take it."""
    allowed = states.possible[rows] & ~states.rules.risks_hypoglycaemia(states.glucose_mg_dl[rows], states.rate[rows])
    return torch.tensor(action_basis(states)[rows], device=device), torch.tensor(allowed, device=device)


def cautious_choice(outputs: Outputs, basis: Tensor, allowed: Tensor, caution: float) -> tuple[Tensor, Tensor]:
    """Return the policy's action at each decision, and its value."""
    values = (basis * outputs["coefficients"][:, None]).sum(dim=2)
    doubt = torch.exp(-0.5 * only_possible(outputs["behaviour"], allowed).log_softmax(dim=1).clamp(min=-60))
    action = only_possible(values - caution * doubt, allowed).argmax(dim=1)
    return action, taken(values, action)
