"""FQE's last step: with the encoder frozen, the head's Bellman equation is linear, and is solved outright.

Gradient steps carry a reward back one decision per few hundred updates and stop wherever the epochs run out. The
solution here has no such lag, and says how far each patient moves the value, which is what an interval needs.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from titrant.algorithms.fqe import BASIS_WIDTH, logged_basis
from titrant.networks.network import HIDDEN, Network
from titrant.tensors.dataset import Dataset

_ROWS_AT_ONCE = 8192
# In decisions' worth of evidence: how firmly the solution is held to the network's own where the data say little.
_RIDGE = 1.0


@dataclass(frozen=True)
class Solution:
    """One policy's values, at every decision of the dataset."""

    coefficients: np.ndarray
    """(decisions, BASIS_WIDTH), to be multiplied by an action's basis."""
    value: np.ndarray
    influence: np.ndarray
    """How far each fitted decision's Bellman error moves the mean value of the start states."""


class LinearCritic:
    def __init__(self, network: Network, dataset: Dataset, discount: np.ndarray, fitted_rows: np.ndarray) -> None:
        outputs = network.infer(network.encoder.read(dataset.states), np.arange(len(dataset)))
        self._device = network.encoder.device
        self._heads = outputs["coefficients"].unflatten(1, (-1, BASIS_WIDTH))
        self._rows = torch.tensor(fitted_rows, device=self._device)
        self._next_rows = (self._rows + 1) % len(dataset)
        self._features = _whitened(outputs[HIDDEN], self._rows)
        self._reward, self._discount, self._taken = (
            self._tensor(part[fitted_rows]) for part in (dataset.decisions["reward"], discount, logged_basis(dataset))
        )

    def solve(self, policy_basis: np.ndarray, head: int, starts: np.ndarray) -> Solution:
        """Correct one of the network's heads until it is the value of the policy with this expected basis."""
        basis, coefficients = self._tensor(policy_basis), self._heads[:, head]
        width = BASIS_WIDTH * self._features.shape[1]
        system = _RIDGE * torch.eye(width, dtype=torch.float64, device=self._device)
        for part in torch.arange(len(self._rows), device=self._device).split(_ROWS_AT_ONCE):
            now = _crossed(self._taken[part], self._features[self._rows[part]])
            following = self._next_rows[part]
            system += now.T @ (now - _crossed(self._discount[part, None] * basis[following], self._features[following]))

        features = self._features[self._rows]
        misfit = (self._taken * self._bellman_error(coefficients, basis)[:, None]).T @ features
        correction = torch.linalg.solve(system, misfit.flatten().double())
        coefficients = coefficients + self._features @ correction.float().view(BASIS_WIDTH, -1).T

        start = (basis[starts].T @ self._features[starts]).flatten().double() / max(len(starts), 1)
        adjoint = torch.linalg.solve(system.T, start).float().view(BASIS_WIDTH, -1)
        influence = torch.zeros(len(basis), device=self._device)
        influence[self._rows] = (features @ adjoint.T * self._taken).sum(dim=1) * self._bellman_error(
            coefficients, basis
        )
        return Solution(*(part.cpu().numpy() for part in (coefficients, (coefficients * basis).sum(dim=1), influence)))

    def _bellman_error(self, coefficients: Tensor, basis: Tensor) -> Tensor:
        next_value = (coefficients[self._next_rows] * basis[self._next_rows]).sum(dim=1)
        return self._reward + self._discount * next_value - (coefficients[self._rows] * self._taken).sum(dim=1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self._device)


def _crossed(basis: Tensor, features: Tensor) -> Tensor:
    return (basis[:, :, None] * features[:, None, :]).flatten(1)


def _whitened(hidden: Tensor, rows: Tensor) -> Tensor:
    """Return a constant and the principal components, damping those with so little spread that they are noise."""
    centred = (hidden - hidden[rows].mean(dim=0)).double()
    variance, directions = torch.linalg.eigh(centred[rows].T @ centred[rows] / len(rows))
    components = centred @ (directions / (variance.clamp(min=0) + 1e-4 * variance.max() + 1e-12).sqrt())
    return torch.nn.functional.pad(components.float(), (1, 0), value=1.0)
