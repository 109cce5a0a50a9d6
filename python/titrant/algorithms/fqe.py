"""Fitted Q-evaluation (Le et al. 2019) of several policies at once: one encoder, one head each."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from titrant.algorithms.batch import Batch, Labels
from titrant.networks.heads import BASIS_WIDTH, Outputs, action_basis
from titrant.tensors.dataset import Dataset


def expected_basis(dataset: Dataset, probabilities: np.ndarray) -> np.ndarray:
    """Return (decisions, BASIS_WIDTH): the basis of a policy's action, averaged over what it might do."""
    return np.einsum("da,dak->dk", probabilities.astype(np.float32), action_basis(dataset.states))


def logged_basis(dataset: Dataset) -> np.ndarray:
    return action_basis(dataset.states)[np.arange(len(dataset)), dataset.decisions["action_id"]]


class FittedQEvaluation:
    """The first head follows the logged actions (SARSA); the others follow the policies given."""

    def __init__(self, dataset: Dataset, policy_bases: Sequence[np.ndarray], device: torch.device) -> None:
        self._bases = torch.tensor(np.stack([logged_basis(dataset), *policy_bases], axis=1), device=device)
        self.heads = {"coefficients": self._bases.shape[1] * BASIS_WIDTH}

    def labels(self, batch: Batch) -> Labels:
        next_value = q_values(batch.target_next["coefficients"], self._bases[batch.next_index])
        return {"basis": self._bases[batch.index, :1], "backed_up": batch.backed_up(next_value)}

    def loss(self, outputs: Outputs, labels: Labels) -> Tensor:
        return (q_values(outputs["coefficients"], labels["basis"]) - labels["backed_up"]).square().mean(dim=1)


def q_values(coefficients: Tensor, bases: Tensor) -> Tensor:
    """Return (decisions, policies) from the network's output and (decisions, policies or 1, BASIS_WIDTH)."""
    return (coefficients.unflatten(1, (-1, BASIS_WIDTH)) * bases).sum(dim=2)
