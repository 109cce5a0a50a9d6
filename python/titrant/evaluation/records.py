"""A dataset as the estimators' networks learn from it, with its patients dealt into folds."""

import numpy as np
import torch
from torch import Tensor

from titrant.core.ragged import ranges, whole_runs
from titrant.core.rules import STATIC_FEATURES, STOP
from titrant.evaluation.episode_so_far import Delivery, EpisodeSoFar
from titrant.networks.episode_inputs import CHANNELS_PER_FEATURE, chart_inputs
from titrant.networks.heads import basis_of
from titrant.networks.knots import knots_of, soft_steps
from titrant.networks.scaling import Scaling
from titrant.tensors.dataset import Dataset

FOLDS = 3
_KNOTS = (19, 13, 9, 13)
ROWS_AT_ONCE = 4096
_CARE_FADE_HOURS = 3


class FoldedRecords:
    """Fold 0 holds every validation and test patient, so its networks have met training patients alone."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        decisions, train = dataset.decisions, dataset.rows("train")
        self.dataset, self.delivery = dataset, Delivery.of(dataset)
        self.so_far = EpisodeSoFar.of(dataset, self.delivery)
        self.starts = np.flatnonzero(decisions["is_evaluation_start"])
        ends = np.flatnonzero(dataset.is_last)
        self.ends = ends[np.searchsorted(ends, self.starts)]
        self.rows, self.episode = ranges(self.starts, self.ends - self.starts + 1)
        """The decisions from each start to its episode's end, and the place in `starts` of each."""
        action = decisions["action_id"]
        self.taken = basis_of(
            decisions["old_rate"], decisions["new_rate"], action, decisions["rate_change"] * (action != STOP)
        )

        is_train = np.zeros(decisions["patient"][-1] + 1, bool)
        is_train[decisions["patient"][train]] = True
        order = np.lexsort((np.random.default_rng(seed).random(len(is_train)), is_train))
        in_first = max(len(order) // FOLDS, (~is_train).sum())
        fold = np.r_[np.zeros(in_first, int), 1 + np.arange(len(order) - in_first) % (FOLDS - 1)]
        self.fold = fold[np.argsort(order)][decisions["patient"]]

        self._knots = [
            knots_of(each[train], count) for each, count in zip(self.so_far.thresholded, _KNOTS, strict=True)
        ]
        smooth = self.so_far.smooth[train]
        self._mean, self._deviation = smooth.mean(axis=0), np.maximum(smooth.std(axis=0), 0.1)
        self.bedside = self.read(self.so_far)
        self.care_features, self.care = _other_care(dataset)

    def read(self, so_far: EpisodeSoFar) -> Tensor:
        steps = map(soft_steps, so_far.thresholded, self._knots)
        smooth = np.clip((so_far.smooth - self._mean) / self._deviation, -6, 6)
        return torch.from_numpy(np.concatenate([smooth, *steps], axis=1, dtype=np.float32))

    def held_out(self, fold: int) -> np.ndarray:
        return self.rows[self.fold[self.rows] == fold]

    def fitted(self, fold: int) -> np.ndarray:
        return self.rows[self.fold[self.rows] != fold]

    def by_episode(self, amounts: np.ndarray) -> np.ndarray:
        """Sum amounts that have a row for each of `rows`."""
        return np.add.reduceat(amounts, np.searchsorted(self.rows, self.starts), dtype=np.float64)


def answers_glucose(feature: str) -> bool:
    """Glucose, insulin and rescue would all be otherwise under another policy. The rest of the chart is other care."""
    is_insulin = "Insulin" in feature and "TPN" not in feature
    return is_insulin or "Glucose" in feature or (feature.startswith("Dextrose") and feature.endswith("bolus"))


def _other_care(dataset: Dataset) -> tuple[list[str], Tensor]:
    """Return the features, and (decisions, 3, features): how fresh each is, its value, and its recent average."""
    scaling, states = Scaling.of(dataset), dataset.states
    seen = [name for name, is_seen in zip(dataset.rules.feature_names, scaling.seen, strict=True) if is_seen]
    kept = [place for place, name in enumerate(seen) if name in STATIC_FEATURES or not answers_glucose(name)]
    care = np.zeros((len(dataset), 3, len(kept)), np.float16)
    for rows in whole_runs(states.is_first, ROWS_AT_ONCE):
        care[rows, :2] = chart_inputs(states, rows, scaling).reshape(-1, CHANNELS_PER_FEATURE, len(seen))[:, 2:, kept]
    care[:, 2] = care[:, 0] + care[:, 1]
    starts, lengths = dataset.episode_bounds
    for step in range(1, lengths.max()):
        later = starts[lengths > step] + step
        share = np.exp(-states.minutes_since_previous[later, None] / 60 / _CARE_FADE_HOURS)
        care[later, 2] = share * care[later - 1, 2] + (1 - share) * (care[later - 1, 0] + care[later - 1, 1])
    return [seen[place] for place in kept], torch.from_numpy(care)
