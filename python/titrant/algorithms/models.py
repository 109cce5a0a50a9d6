"""Trained networks."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import TypeAdapter

from titrant.algorithms.algorithm import Algorithm, Choices
from titrant.algorithms.checkpoint import TrainingState, load_weights, weights_of
from titrant.core.config import AnySettings, validated
from titrant.core.errors import TitrantError
from titrant.core.plugins import MissingCodeError, find
from titrant.core.rules import Rules
from titrant.core.users_code import PYTHON, users_code_digest
from titrant.networks.device import repeatable
from titrant.networks.encoder import Encoder
from titrant.networks.heads import Outputs
from titrant.networks.network import Architecture, Network
from titrant.policies.trained import ESTIMATORS_NETWORKS, WEIGHTS_FILE, Trained, save_trained
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import States, as_probabilities, require_states
from titrant.tensors.store import read_arrays


@dataclass(frozen=True, eq=False)
class Model(Trained):
    """A trained network. One from `train` is a policy: call it with states."""

    network: Network

    @classmethod
    def read(cls, folder: Path, device: torch.device | str = "cpu") -> Self:
        arrays, description = read_arrays(folder / WEIGHTS_FILE)
        stored = description["settings"]
        if stored.get("acting_code") and stored["python"] == PYTHON and stored["acting_code"] != acting_code(stored):
            raise MissingCodeError(
                f"The code by which {stored.get('name', stored['policy'])} acts has changed since it was trained. "
                "Put that code back, or train a new model."
            )
        with repeatable(0):  # Building a network draws random weights, which must not disturb the caller's stream.
            network = Network(TypeAdapter(Architecture).validate_python(description["architecture"]))
        load_weights(network, arrays)
        network = network.to(device).eval().requires_grad_(False)
        return cls(folder, stored, Rules(**description["rules"]), network)

    @classmethod
    def read_policy(cls, folder: Path, device: torch.device | str = "cpu") -> Self:
        """The same, but refused at once if the model is no policy or its algorithm cannot be imported."""
        model = cls.read(folder, device)
        _ = model.algorithm
        return model

    def __repr__(self) -> str:
        return f"Model({self.name!r}: {self.settings['algo']} on the encoder {self.network.architecture.encoder})"

    @cached_property
    def algorithm(self) -> Algorithm:
        if self.settings["algo"] in ESTIMATORS_NETWORKS:
            raise TitrantError(f"The model {self.folder.name} serves to value policies, and is not one itself.")
        return with_settings(find(Algorithm, self.settings["algo"]), self.settings["training"])

    def outputs(self, states: States) -> Outputs:
        require_states(states)
        if states.from_episode_start and self.network.encoder.reads_whole_episodes:
            whole, rows = states.from_episode_start()
            return {name: output[rows] for name, output in self.outputs(whole).items()}
        self.rules.refuse_other_actions(states.rules, f"The model {self.name}")
        if states.memory:  # A live chart has met no warehouse, so it takes this model's delays and outlier limits.
            states = replace(states, rules=self.rules)
        if states.rules.feature_names != self.rules.feature_names:
            raise TitrantError(
                f"The model {self.name} was trained on another list of features, with `features: "
                f"{self.rules.settings.get('features', 'paper')}`. Build both runs with the same, or train it again."
            )
        return self.network.infer(self.network.encoder.read(states), np.arange(len(states)))

    def __call__(self, states: States) -> np.ndarray:
        algorithm, outputs = self.algorithm, self.outputs(states)
        choices = Choices(states, torch.arange(len(states), device=self.network.encoder.device))
        return as_probabilities(algorithm.act(outputs, choices), len(states), self.rules.action_count)


def acting_code(settings: Mapping[str, Any]) -> str | None:
    """Return a digest of the user's code that the weights need. A change to `loss` alone leaves them usable."""
    plugins = find(Algorithm, settings["algo"]), find(Encoder, settings["training"]["encoder"])
    return users_code_digest(*plugins, methods=("heads", "act"))


def with_settings(kind: type[AnySettings], training: Mapping[str, Any]) -> AnySettings:
    """Make an algorithm from those of the training settings that are its own."""
    return validated(kind, {name: value for name, value in training.items() if name in kind.model_fields}, {})


def save_model(folder: Path, state: TrainingState, dataset: Dataset, settings: dict[str, Any]) -> None:
    settings = settings | {"kept_epoch": state.best_epoch, "history": state.history}
    save_trained(folder, dataset, settings, weights_of(state.best), architecture=asdict(state.best.architecture))
