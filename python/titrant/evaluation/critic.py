"""Fitted Q-evaluation by LSTD (Bradtke and Barto 1996): with features fixed, the Bellman equation is linear.

docs/methods.md gives the equations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from titrant.evaluation.episode_so_far import LATEST
from titrant.evaluation.features import Features
from titrant.evaluation.intervals import effective_count
from titrant.evaluation.records import ROWS_AT_ONCE, FoldedRecords
from titrant.networks.heads import BASIS_WIDTH, action_basis

# Where the data say little, this ridge keeps the solution finite. It weighs as much as one decision.
_RIDGE = 1.0
_FEWEST_FEATURES, _DECISIONS_PER_FEATURE = 16, 150
_UNORDERED_FEATURES = 12
# In standard deviations. Without a limit, one freak reading can get both a huge influence and a huge error.
_LARGEST_FEATURE = 3


class Solution(NamedTuple):
    """For one policy and one discount. Each has a row per decision, and the first two a column per amount."""

    value: np.ndarray
    bellman_error: np.ndarray
    influence: np.ndarray
    """How much more often the policy than the clinicians would take this step, times what discounting leaves of it."""

    def coverage(self, rows: np.ndarray, episodes: int) -> tuple[float, float]:
        """Return the effective sample size of so many episodes with steps like these rows, and the extrapolation."""
        influence = self.influence[rows]
        return (
            float(effective_count(influence) / max(len(influence), 1) * episodes),
            float(-influence[influence < 0].sum() / max(influence.sum(), 1e-9)),
        )


class LinearCritic:
    """One network's features, and the sums over `fitted_rows` that every policy shares.

    Its solutions are for `valued_rows`, which hold whole episodes.
    """

    @torch.no_grad()
    def __init__(self, network: Features, fitted_rows: np.ndarray, valued_rows: np.ndarray) -> None:
        self._records = records = network.records
        self._valued = torch.tensor(valued_rows)
        self._rows, self._starts = torch.tensor(fitted_rows), torch.tensor(np.intersect1d(records.starts, fitted_rows))
        hidden = torch.cat([network.hidden_at(rows) for rows in torch.arange(len(records.taken)).split(ROWS_AT_ONCE)])
        hidden = torch.cat([hidden, records.bedside[:, :LATEST]], dim=1)
        self._features, self._taken = _whitened(hidden, self._rows), torch.from_numpy(records.taken)
        # Q is quadratic in the rate that a step leaves, and so it is in a later change of that rate.
        unordered = torch.tensor(records.delivery.unordered, dtype=torch.float32)
        later = unordered[:, -1:]
        self._unordered = torch.cat([unordered, later**2, 2 * later * self._taken[:, 1:2]], dim=1)
        self._instrument = self._unforeseen()

        covariance = _RIDGE * torch.eye(self._crossed(self._rows[:0], self._unordered).shape[1]).double()
        self._cross = torch.zeros_like(covariance)
        for rows in self._rows.split(ROWS_AT_ONCE):
            instruments = self._crossed(rows, self._instrument)
            covariance += instruments.T @ instruments
            self._cross += instruments.T @ self._crossed(rows, self._unordered)
        self._is_cut = torch.from_numpy(records.dataset.is_truncated)
        self._cross_of_cut = torch.zeros_like(covariance)
        for rows in self._rows[self._is_cut[self._rows]].split(ROWS_AT_ONCE):
            self._cross_of_cut += self._crossed(rows, self._instrument).T @ self._crossed(rows, self._unordered)
        # The sums are of single precision, whose rounding could leave the matrix a hair short of positive.
        self._factor = torch.linalg.cholesky(covariance + 1e-5 * covariance.diag().diag())

    def solve(
        self,
        probabilities: np.ndarray | None,
        amounts: np.ndarray,
        discount: np.ndarray,
        *,
        while_observed: bool = False,
    ) -> Solution:
        """Value a policy's orders or, with None, all that the clinicians did. `amounts` is what each step earns.

        A truncated step has no equation, so its state's value comes from like states. An outcome is of the time that
        was observed, and with `while_observed` the total ends at such a step.
        """
        earned, kept = (torch.tensor(each, dtype=torch.float32) for each in (amounts, discount[:, None]))
        basis, ordered = self._expected_basis(probabilities), BASIS_WIDTH * self._features.shape[1]
        size = ordered if probabilities is None else len(self._cross)
        system, moments = (
            (self._cross - self._cross_of_cut * (not while_observed))[:size, :size],
            torch.zeros(size, earned.shape[1]).double(),
        )
        for rows in self._rows.split(ROWS_AT_ONCE):
            instruments, following = self._crossed(rows, self._instrument).T[:size], (rows + 1) % len(basis)
            system[:, :ordered] -= instruments @ _outer(kept[rows] * basis[following], self._features[following])
            moments += instruments @ earned[rows]
        start = functional.pad((basis[self._starts].T @ self._features[self._starts]).flatten(), (0, size - ordered))

        # Off policy the system can be all but singular. Unlike an inverse, least squares with a ridge stays finite.
        projected = torch.cholesky_solve(system, self._factor[:size, :size]).T
        normal = projected @ system + _RIDGE * torch.eye(size)
        solved = torch.linalg.solve(normal, torch.column_stack([projected @ moments, start]))
        weights, dual = (
            functional.pad(each.float(), (0, 0, 0, len(self._cross) - size))
            for each in (solved[:, :-1], projected.T @ solved[:, -1:])
        )
        value = _linear(basis[self._valued], self._features[self._valued], weights[:ordered])
        error = (
            earned[self._valued] + kept[self._valued] * value.roll(-1, 0) - self._at_logged(self._unordered, weights)
        )
        has_equation = ~self._is_cut[self._valued, None] | while_observed
        influence = self._at_logged(self._instrument, dual) * has_equation
        return Solution(*(each.double().numpy() for each in (value, error * has_equation, influence[:, 0])))

    def _expected_basis(self, probabilities: np.ndarray | None) -> Tensor:
        if probabilities is None:
            return self._taken
        basis = action_basis(self._records.dataset.states)
        return torch.from_numpy(np.einsum("da,dak->dk", probabilities.astype(np.float32), basis))

    def _crossed(self, rows: Tensor, unordered: Tensor) -> Tensor:
        features = self._features[rows]
        return torch.cat(
            [_outer(self._taken[rows], features), _outer(unordered[rows], features[:, :_UNORDERED_FEATURES])], dim=1
        )

    def _at_logged(self, unordered: Tensor, weights: Tensor) -> Tensor:
        """Return `_crossed` times the weights, for the valued rows."""
        features, ordered = self._features[self._valued], BASIS_WIDTH * self._features.shape[1]
        return _linear(self._taken[self._valued], features, weights[:ordered]) + _linear(
            unordered[self._valued], features[:, :_UNORDERED_FEATURES], weights[ordered:]
        )

    def _unforeseen(self) -> Tensor:
        """Return what the state, the action and the step's length leave unexplained of the unordered treatment.

        A long step has more room for it, and a last step none. Without this, "none" would also mean "ends sooner".
        """
        hours = torch.tensor(self._records.delivery.minutes[:, None] / 60, dtype=torch.float32)
        given = torch.cat([self._taken, hours.log1p()], dim=1) * (hours > 0)
        gram = _RIDGE * torch.eye(given.shape[1] * self._features.shape[1]).double()
        moments = torch.zeros(len(gram), self._unordered.shape[1]).double()
        for rows in self._rows.split(ROWS_AT_ONCE):
            known = _outer(given[rows], self._features[rows])
            gram += known.T @ known
            moments += known.T @ self._unordered[rows]
        return self._unordered - _linear(given, self._features, torch.linalg.solve(gram, moments).float())


class Critic:
    """Cross-fitted: each patient's values and errors come from the network and the solution of the other folds."""

    def __init__(self, networks: Sequence[Features]) -> None:
        self.records: FoldedRecords = networks[0].records
        own = [np.flatnonzero(self.records.fold == fold) for fold in range(len(networks))]
        self._folds = [LinearCritic(each, self.records.fitted(fold), own[fold]) for fold, each in enumerate(networks)]
        self._in_order = np.argsort(np.concatenate(own))

    def solve(
        self, probabilities: np.ndarray | None, amounts: np.ndarray, discount: np.ndarray, **options: bool
    ) -> Solution:
        solutions = (fold.solve(probabilities, amounts, discount, **options) for fold in self._folds)
        return Solution(*(np.concatenate(part)[self._in_order] for part in zip(*solutions, strict=True)))

    def totals(self, solution: Solution) -> np.ndarray:
        """Return (episodes, amounts): each start's value, corrected by its episode's weighted Bellman errors."""
        weighted = solution.influence[:, None] * solution.bellman_error
        return solution.value[self.records.starts] + self.records.by_episode(weighted[self.records.rows])


def _outer(first: Tensor, second: Tensor) -> Tensor:
    return (first[:, :, None] * second[:, None, :]).flatten(1)


def _linear(first: Tensor, second: Tensor, weights: Tensor) -> Tensor:
    """Return `_outer(first, second) @ weights`, without the memory that it would take."""
    return (first.T[..., None] * (second @ weights.view(first.shape[1], second.shape[1], -1))).sum(dim=0)


def _whitened(hidden: Tensor, rows: Tensor) -> Tensor:
    """Return a constant and as many principal components as the rows can bear. Those with no spread are damped."""
    centred = (hidden - hidden[rows].sum(dim=0) / max(len(rows), 1)).double()
    variance, directions = torch.linalg.eigh(centred[rows].T @ centred[rows] / max(len(rows), 1))
    components = centred @ (directions / (variance.clamp(min=0) + 1e-4 * variance.max() + 1e-12).sqrt()).flip(1)
    kept = max(_FEWEST_FEATURES, len(rows) // _DECISIONS_PER_FEATURE)
    return functional.pad(components[:, :kept].float().clamp(-_LARGEST_FEATURE, _LARGEST_FEATURE), (1, 0), value=1.0)
