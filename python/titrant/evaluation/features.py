"""The critic's features. They know of no policy, so a policy's value does not depend on what is valued beside it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from titrant.evaluation.nuisance import WIDTH, Nuisance
from titrant.evaluation.records import FoldedRecords
from titrant.evaluation.returns import discounted_sums
from titrant.networks.knots import knots_of, soft_steps

_HORIZON_HOURS = (3, 16)
_EFFECTS, _BAND_KNOTS, _LONGEST_MINUTES = 16, 9, 240


class Features(Nuisance):
    """Learns to foresee the next reading, and the rewards and glucose of the next hours, under the clinicians."""

    def __init__(self, records: FoldedRecords) -> None:
        super().__init__(records)
        self._targets = records.dataset.states.derived("what the critic foresees", lambda: _targets(records))
        self._treatment = torch.from_numpy(np.hstack([records.taken, records.delivery.unordered], dtype=np.float32))
        self.effects = nn.Linear(WIDTH, self._treatment.shape[1] * _EFFECTS)
        self.from_effects = nn.Linear(_EFFECTS, self._targets.shape[1])
        self.from_state = nn.Linear(WIDTH, self._targets.shape[1])

    def loss(self, rows: Tensor) -> Tensor:
        hidden = self.hidden_at(rows)
        effects = (self.effects(hidden).unflatten(1, (-1, _EFFECTS)) * self._treatment[rows, :, None]).sum(dim=1)
        return 2 * functional.mse_loss(self.from_state(hidden) + self.from_effects(effects), self._targets[rows])


def _targets(records: FoldedRecords) -> Tensor:
    decisions, minutes = records.dataset.decisions, records.delivery.minutes
    glucose, goes_on = decisions["glucose_mg_dl"], ~decisions["is_terminal"]
    following, train = np.where(goes_on, np.roll(glucose, -1), glucose), records.dataset.rows("train")
    bands, counted = soft_steps(following, knots_of(glucose[train], _BAND_KNOTS)), np.minimum(minutes, _LONGEST_MINUTES)
    amounts = np.column_stack([decisions["reward"], counted, (bands - bands[train].mean(axis=0)) * counted[:, None]])
    sums = (
        discounted_sums(records.dataset, amounts, goes_on * np.exp(-minutes / 60 / each)) for each in _HORIZON_HOURS
    )
    move = np.log(following / glucose)  # It shows insulin's effect best, so it counts three times.
    targets = np.column_stack([*[move] * 3, abs(move), bands, amounts[:, :2], np.log1p(minutes), *sums])
    return torch.tensor(
        (targets - targets[train].mean(axis=0)) / np.maximum(targets[train].std(axis=0), 1e-9), dtype=torch.float32
    )
