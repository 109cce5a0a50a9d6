"""A dataset's transitions, for a torch DataLoader."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from titrant.tensors.gather import PADDING, StateGatherer

if TYPE_CHECKING:
    from titrant.tensors.dataset import Dataset

_LABEL_TYPES = {
    "decision_id": torch.long,
    "action_id": torch.long,
    "reward": torch.float32,
    "sojourn_minutes": torch.long,
    "is_terminal": torch.bool,
}


class Transitions(torch.utils.data.Dataset[dict[str, Tensor]]):
    """One item per decision that is not truncated. After a terminal one, the next state is empty."""

    def __init__(self, dataset: "Dataset", rows: np.ndarray) -> None:
        self._dataset, self._rows = dataset, rows[~dataset.is_truncated[rows]]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        return self.__getitems__([index])[0]

    def __getitems__(self, indices: list[int]) -> list[dict[str, Tensor]]:
        """A DataLoader asks for a whole batch by this name."""
        rows, decisions = self._rows[indices], self._dataset.decisions
        batch = {name: torch.tensor(decisions[name][rows]).to(kind) for name, kind in _LABEL_TYPES.items()}
        batch |= self._states(rows)
        for name, part in self._states(rows + ~decisions["is_terminal"][rows]).items():
            part[batch["is_terminal"]] = PADDING if name == "feature" else 0
            batch[f"next_{name}"] = part
        return [{name: part[place] for name, part in batch.items()} for place in range(len(rows))]

    @cached_property
    def _gatherer(self) -> StateGatherer:
        return StateGatherer(self._dataset.events, self._dataset.rules)

    def _states(self, rows: np.ndarray) -> dict[str, Tensor]:
        states, patient = self._dataset.states_at(rows), self._dataset.decisions["patient"][rows]
        gathered = self._gatherer.gather(*map(torch.tensor, (patient, states.minute, states.static)))
        return {**gathered._asdict(), "possible": torch.tensor(states.possible)}
