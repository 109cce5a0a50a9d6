"""Between a variable's own units and a network's, by its public bounds alone."""

from collections.abc import Iterable

import torch

from titrant.scenarios.domain import Variable

# Bounds are far wider than the usual values, which this brings to a spread of about a half.
_AT_THE_BOUNDS = 4


class Scale:
    """Works on the last axis, which has a place for each variable."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        rows = [(each.lower, each.upper, each.resolution, each.log, each.required) for each in variables]
        self.lower, self.upper, self.resolution, is_log, is_required = (
            torch.tensor(rows, dtype=torch.float64).reshape(-1, 5).T
        )
        self.is_required, self.has_zero, self._is_log = is_required.bool(), self.lower == 0, is_log.bool()
        self._offset = 2 * self.resolution * self.has_zero
        low, high = self._warped(self.lower), self._warped(self.upper)
        self._middle = (low + high) / 2
        self._gain = 2 * ((self.upper - self.lower) / self.resolution).clamp(max=_AT_THE_BOUNDS) / (high - low)

    def __len__(self) -> int:
        return len(self.lower)

    def scaled(self, values: torch.Tensor) -> torch.Tensor:
        return ((self._warped(values) - self._middle) * self._gain).float()

    def unscaled(self, scaled: torch.Tensor) -> torch.Tensor:
        warped = scaled / self._gain + self._middle
        return torch.where(self._is_log, warped.exp() - self._offset, warped)

    def features(self, values: torch.Tensor) -> torch.Tensor:
        """Return the scaled values, with 0 for the unknown, and then a flag on each unknown one."""
        return torch.cat([self.scaled(values).nan_to_num(), values.isnan()], dim=-1)

    def _warped(self, values: torch.Tensor) -> torch.Tensor:
        return torch.where(self._is_log, (values + self._offset).clamp(min=1e-12).log(), values)
