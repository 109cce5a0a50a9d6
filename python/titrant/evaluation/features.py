"""The critic's features. They know of no policy, so a policy's value does not depend on what is valued beside it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from titrant.evaluation.nuisance import WIDTH, Nuisance
from titrant.evaluation.records import FoldedRecords
from titrant.evaluation.returns import discounted_sums
from titrant.networks.knots import knots_of, soft_steps

_HORIZON_HOURS, _MOST_LOST = (3, 16), 0.5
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
        foreseen, targets = self.from_state(hidden) + self.from_effects(effects), self._targets[rows]
        return 2 * functional.mse_loss(foreseen, torch.where(targets.isnan(), foreseen.detach(), targets))


def _targets(records: FoldedRecords) -> Tensor:
    decisions, minutes = records.dataset.decisions, records.delivery.minutes
    glucose, goes_on = decisions["glucose_mg_dl"], ~records.dataset.is_last
    following, train = np.where(goes_on, np.roll(glucose, -1), glucose), records.dataset.rows("train")
    bands, counted = soft_steps(following, knots_of(glucose[train], _BAND_KNOTS)), np.minimum(minutes, _LONGEST_MINUTES)
    amounts = np.column_stack([decisions["reward"], counted, (bands - bands[train].mean(axis=0)) * counted[:, None]])
    discounts = [goes_on * np.exp(-minutes / 60 / each) for each in _HORIZON_HOURS]
    sums, is_cut = (discounted_sums(records.dataset, amounts, each) for each in discounts), records.dataset.is_truncated
    move = np.log(following / glucose)  # It shows insulin's effect best, so it counts three times.
    of_step = np.column_stack([*[move] * 3, abs(move), bands, amounts[:, :2], np.log1p(minutes)])
    targets = np.column_stack([of_step, *sums])
    targets = (targets - targets[train].mean(axis=0)) / np.maximum(targets[train].std(axis=0), 1e-9)
    # A target is unknown, and NaN, where much of its horizon lies past a truncated step.
    lost = [np.tile(discounted_sums(records.dataset, is_cut[:, None], each), amounts.shape[1]) for each in discounts]
    is_known = np.column_stack([np.tile(is_cut[:, None], of_step.shape[1]), *lost]) < _MOST_LOST
    return torch.tensor(np.where(is_known, targets, np.nan), dtype=torch.float32)
