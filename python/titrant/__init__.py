"""Offline reinforcement learning on ICU insulin infusions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from titrant.core.errors import TitrantError

if TYPE_CHECKING:
    from titrant.algorithms.models import Model
    from titrant.core.config import StudyConfig
    from titrant.tensors.dataset import Dataset
    from titrant.tensors.states import Policy

__all__ = ["TitrantError", "evaluate", "load", "load_model"]

gymnasium.register(
    "titrant/InsulinICU-v0",
    entry_point="titrant.simulator.env:InsulinICU",
    vector_entry_point="titrant.simulator.env:InsulinICUVector",
)
gymnasium.register("titrant/Scenario-v0", entry_point="titrant.scenarios.env:ScenarioEnv")

# Imports wait inside the functions, so that the command line starts without torch or DuckDB.


def load(run: str | os.PathLike[str]) -> "Dataset":
    """Return the dataset of a run's folder."""
    from titrant.core.run import Run
    from titrant.tensors import export

    return export.load(Run(Path(run)))


def load_model(folder: str | os.PathLike[str]) -> "Model":
    """Return the policy in RUN/models/NAME. Call it with states for the probabilities of the 16 actions."""
    from titrant.algorithms.models import Model

    return Model.read(Path(folder))


def evaluate(run: str | os.PathLike[str], policy: "Policy", config: "StudyConfig | None" = None) -> dict[str, Any]:
    """Value your own policy, a callable from states to (decisions, 16) probabilities, on a run's test patients.

    Return its entry by each estimator, as in results.json, and its audit under `safety`.
    """
    from titrant.core.config import StudyConfig
    from titrant.core.run import Run
    from titrant.study.evaluate import evaluate_one
    from titrant.study.train import Trainer

    return evaluate_one(Trainer(Run(Path(run)), load(run), config or StudyConfig()), policy)
