"""Trained policies on disk: a folder in RUN/models holds `weights.safetensors` and `settings.json`."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from titrant.core.files import write_json
from titrant.core.rules import Rules
from titrant.policies.feedback import Feedback
from titrant.policies.overlap import write_training_patients
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import States, require_states
from titrant.tensors.store import write_arrays

WEIGHTS_FILE = "weights.safetensors"
ESTIMATORS_NETWORKS = "behaviour", "fqe"
"""The first release kept these among the models."""
CLONING = "bc"


@dataclass(frozen=True, eq=False)
class Trained(ABC):
    """A policy that a run has learned: call it with states."""

    folder: Path
    settings: dict[str, Any]
    rules: Rules
    """Those of the warehouse that it was trained on."""

    @property
    def name(self) -> str:
        return self.settings.get("name", self.settings["policy"])

    @abstractmethod
    def __call__(self, states: States) -> np.ndarray:
        """Return (decisions, actions) probabilities."""


@dataclass(frozen=True, eq=False)
class FeedbackModel(Trained):
    """A feedback rule. It has no weights: its numbers are among its settings."""

    @property
    def rule(self) -> Feedback:
        return Feedback(**self.settings["rule"])

    def __repr__(self) -> str:
        return f"FeedbackModel({self.name!r}: {self.rule})"

    def __call__(self, states: States) -> np.ndarray:
        require_states(states)
        self.rules.refuse_other_actions(states.rules, f"The model {self.name}")
        return self.rule(states)


def save_trained(
    folder: Path, dataset: Dataset, settings: dict[str, Any], weights: dict[str, np.ndarray], **description: Any
) -> None:
    settings = settings | dataset.origin.flags
    write_training_patients(folder, dataset)
    # The weights come last and carry the settings too, so a folder with weights is a whole model.
    write_json(folder / "settings.json", settings)
    write_arrays(folder / WEIGHTS_FILE, weights, description | {"settings": settings, "rules": asdict(dataset.rules)})
