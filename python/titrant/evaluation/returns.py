"""What the clinicians' episodes earned."""

import numpy as np

from titrant.tensors.dataset import Dataset


def observed_returns(dataset: Dataset, discount: np.ndarray, value: np.ndarray | float = np.nan) -> np.ndarray:
    """Return the discounted reward that followed each decision. A truncated step earns its state's `value`."""
    return discounted_sums(dataset, completed_rewards(dataset, value)[:, None], discount)[:, 0]


def completed_rewards(dataset: Dataset, value: np.ndarray | float) -> np.ndarray:
    return np.where(dataset.is_truncated, value, dataset.decisions["reward"])


def discounted_sums(dataset: Dataset, amounts: np.ndarray, discount: np.ndarray) -> np.ndarray:
    """The same for each column of `amounts`."""
    starts, lengths = dataset.episode_bounds
    total = amounts.astype(np.float64)
    for steps_left in range(1, lengths.max()):
        rows = (starts + lengths - 1 - steps_left)[lengths > steps_left]
        total[rows] += discount[rows, None] * total[rows + 1]
    return total


def start_rows(dataset: Dataset, split: str) -> np.ndarray:
    """Return the decisions from which a policy's value is taken."""
    return np.flatnonzero(dataset.decisions["is_evaluation_start"] & dataset.in_split(split))
