"""The networks behind the estimators, fitted once for a run's data and kept in RUN/cache."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TypeVar

import numpy as np

from titrant.algorithms.checkpoint import load_weights, weights_of
from titrant.core.config import StudyConfig
from titrant.core.files import fingerprint
from titrant.core.plugins import code_digest
from titrant.core.progress import log
from titrant.core.run import Run
from titrant.evaluation.critic import Critic
from titrant.evaluation.dynamics import StepDynamics, widen
from titrant.evaluation.estimates import Evaluator
from titrant.evaluation.estimators import Estimator
from titrant.evaluation.features import Features
from titrant.evaluation.nuisance import Nuisance
from titrant.evaluation.records import FOLDS, FoldedRecords
from titrant.evaluation.trial import run_trial
from titrant.networks.device import repeatable
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy
from titrant.tensors.store import content_digest, read_arrays, write_arrays

AnyNuisance = TypeVar("AnyNuisance", bound=Nuisance)


class NuisanceModels:
    def __init__(self, run: Run, dataset: Dataset, config: StudyConfig) -> None:
        self._run, self._dataset, self._config = run, dataset, config

    @cached_property
    def records(self) -> FoldedRecords:
        return FoldedRecords(self._dataset, self._config.seed)

    @cached_property
    def critic(self) -> Critic:
        return Critic([self.network(Features, fold) for fold in range(FOLDS)])

    @cached_property
    def dynamics(self) -> list[StepDynamics]:
        widen(
            networks := [self.network(StepDynamics, fold) for fold in range(FOLDS)],
            map(self.records.held_out, range(FOLDS)),
        )
        return networks

    @cached_property
    def trial_key(self) -> str | None:
        """A digest of all that a virtual trial depends on, other than the policy. None if there can be no trial."""
        settings = self._config.evaluation
        if not (settings.trial_patients and self.can_try(self._dataset.decisions["is_evaluation_start"])):
            return None
        return fingerprint(self.key, settings.trial_patients, settings.discount, self._config.discounts.model_dump())

    def can_try(self, is_start: np.ndarray) -> bool:
        """Whether a virtual trial can begin at any of these decisions."""
        return bool(is_start.any() and self._dataset.outcomes and find_spec("duckdb"))

    def evaluator(self, more: Sequence[Estimator] = (), *, is_external: bool = False) -> Evaluator:
        return Evaluator(self.critic, self.dynamics, self.trial(None), self._config, more, is_external=is_external)

    def trial(self, policy: Policy | None) -> dict[str, np.ndarray]:
        """Return the totals of a virtual trial of a policy or, with None, of the clinicians."""
        return run_trial(self.dynamics, policy, self._config) if self.trial_key else {}

    def network(self, kind: type[AnyNuisance], fold: int) -> AnyNuisance:
        """Return the network that has met every patient but those of this fold."""
        name = "critic" if kind is Features else "dynamics"
        with repeatable(self._config.seed * FOLDS + fold):
            network, file = kind(self.records), self._run.folder / "cache" / f"{name}-{fold}-{self.key}.safetensors"
            if file.exists():
                load_weights(network, read_arrays(file)[0])
            else:
                log.info("Fitting the estimators' %s: fold %d of %d", name, fold + 1, FOLDS)
                with self._run.locked():
                    network.fit(self.records.fitted(fold))
                    write_arrays(file, weights_of(network), {})
        return network.eval().requires_grad_(False)

    @cached_property
    def key(self) -> str:
        """A digest of all that the networks depend on."""
        return fingerprint(self._dataset.digest, content_digest(self._dataset.steps), self._config.seed, code_digest())
