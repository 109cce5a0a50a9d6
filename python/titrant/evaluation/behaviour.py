"""The clinicians' probabilities, each from a network that never met the patient, and calibrated."""

from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from titrant.tensors.dataset import Dataset

_BIN_EDGES = [0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1]


def calibrated(dataset: Dataset, logits: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """Return the probabilities at every decision after temperature scaling on `rows`, and how they hold there."""
    possible, action = dataset.states.possible, dataset.decisions["action_id"]
    logits = np.where(possible, logits.astype(np.float64), -np.inf)

    def log_loss(temperature: float) -> float:
        return -float(log_softmax(logits[rows] / temperature, axis=1)[np.arange(len(rows)), action[rows]].mean())

    temperature = float(minimize_scalar(log_loss, bounds=(0.2, 5)).x)
    probabilities = np.exp(log_softmax(logits / temperature, axis=1))
    return probabilities, {"temperature": temperature, **reliability(dataset, probabilities, rows)}


def reliability(dataset: Dataset, probabilities: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    """Say how well some probabilities of the clinicians' actions hold at these rows."""
    possible, action = dataset.states.possible[rows], dataset.decisions["action_id"][rows]
    predicted, happened = probabilities[rows][possible], dataset.states.one_hot(action)[possible]
    bin_of = np.digitize(predicted, _BIN_EDGES[1:-1])
    count, expected, observed = (np.bincount(bin_of, weights) for weights in (None, predicted, happened))
    return {
        "log_loss": -float(np.log(probabilities[rows, action].clip(1e-300)).mean()),
        # The share of the probability that lies in the wrong bins.
        "calibration_error": float(np.abs(expected - observed).sum() / (2 * len(rows))),
        "reliability": [
            {"predicted": expected[index] / size, "observed": observed[index] / size, "count": size}
            for index, size in enumerate(count.tolist())
            if size
        ],
    }
