"""Sums along episodes."""

import numpy as np

from titrant.tensors.dataset import Dataset


def sum_to_end(dataset: Dataset, amount: np.ndarray, discount: np.ndarray) -> np.ndarray:
    """Return total[t] = amount[t] + discount[t] x total[t + 1] within each episode."""
    starts, lengths = dataset.episode_bounds
    total = amount.astype(np.float64)
    for steps_left in range(1, lengths.max()):
        rows = (starts + lengths - 1 - steps_left)[lengths > steps_left]
        total[rows] += discount[rows] * total[rows + 1]
    return total


def observed_returns(dataset: Dataset, discount: np.ndarray) -> np.ndarray:
    """Return the discounted reward that followed each decision."""
    return sum_to_end(dataset, dataset.decisions["reward"], discount)


def start_rows(dataset: Dataset, split: str) -> np.ndarray:
    """Return the decisions from which a policy's value is taken."""
    return np.flatnonzero(dataset.decisions["is_evaluation_start"] & dataset.in_split(split))
