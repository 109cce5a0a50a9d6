"""The policies that a run evaluates: its models, those that the user added, and the baselines.

A function cannot be stored, and a user's algorithm may not be importable later. So for these the run keeps their
answer at every decision, with their virtual trials and any true value: in RUN/policies, or in the model's folder.
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from titrant.core.choices import Discount
from titrant.core.errors import TitrantError
from titrant.core.outputs import ANSWERS, guard
from titrant.core.performance import Performance
from titrant.core.plugins import MissingCodeError
from titrant.core.ragged import whole_runs
from titrant.evaluation.results import Screened
from titrant.policies import BASELINES
from titrant.policies.overlap import seen_test_patients
from titrant.policies.table import DosingTable
from titrant.policies.table_file import as_csv
from titrant.policies.trained import Trained
from titrant.study.names import (
    Stored,
    added_names,
    check_name,
    named_models,
    read_policy,
    stored_policies,
    stored_table,
)
from titrant.study.train import Trainer, refuse_unknown_settings
from titrant.study.truth import true_performance, truth_key
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy, action_probabilities, require_policy
from titrant.tensors.store import content_digest, read_arrays, write_arrays

_DECISIONS_PER_CALL = 4096
_ANSWERS_FILE = "answers.safetensors"


@dataclass(frozen=True)
class Candidate:
    """One policy, or one seed of a model. It has the policy itself, a file of its answers, or both."""

    policy: Policy | None
    file: Path | None = None
    model: Stored | None = None

    @property
    def kept(self) -> dict[str, Any]:
        return read_arrays(self.file, description_only=True)[1] if self.file else {}

    def probabilities(self, dataset: Dataset) -> np.ndarray:
        if self.file:
            return read_arrays(self.file)[0]["probabilities"].astype(np.float64)
        assert self.policy
        return answers(dataset, self.policy)

    def trial(self, trainer: Trainer) -> dict[str, np.ndarray]:
        """Return the totals of its virtual trial, or none if that needs a policy that is no longer at hand."""
        if self.file and self.kept["trial_key"] == trainer.nuisance_models.trial_key:
            return {name: array for name, array in read_arrays(self.file)[0].items() if name != "probabilities"}
        return trainer.nuisance_models.trial(self.policy) if self.policy else {}

    def screened(self, trainer: Trainer, probabilities: np.ndarray) -> Screened | None:
        if self.kept.get("screened") and self.kept["trial_key"] == trainer.nuisance_models.trial_key:
            return Screened(**self.kept["screened"])
        return trainer.screening.screen(self.policy, probabilities) if self.policy else None

    def truth(self, trainer: Trainer) -> Performance | None:
        if self.kept.get("truth") and self.kept["truth_key"] == truth_key(trainer.dataset, trainer.config):
            return Performance(**self.kept["truth"])
        return true_performance(self.policy, trainer.dataset, trainer.config) if self.policy else None


def candidates(trainer: Trainer, at_hand: Mapping[str, Policy]) -> tuple[dict[str, list[Candidate]], list[str]]:
    """Return each policy by name, with a candidate for each seed, and the names of those made for other data."""
    run, digest = trainer.run, trainer.dataset.digest
    found = {
        name: [_of_model(model, trainer) for model in models] for name, models in named_models(run, digest).items()
    }
    stale = {each.settings.get("name", each.settings["policy"]) for each in stored_policies(run)} - found.keys()
    for name in added_names(run):
        candidate = Candidate(at_hand.get(name) or stored_table(run, name), run.policies / f"{name}.safetensors")
        if candidate.kept["dataset"] == digest:
            found[name] = [candidate]
        else:
            stale.add(name)
    return found | {name: [Candidate(policy)] for name, policy in BASELINES.items()}, sorted(stale)


def train_seeds(
    trainer: Trainer, algo: Any, discount: Discount, name: str | None, given: Collection[str] = ()
) -> list[Trained]:
    """Train one model for each seed. `given` are the settings that were meant for this algorithm alone."""
    refuse_unknown_settings(trainer.run, trainer.config.training, algo, given)
    models = [trainer.policy(algo, discount, name, repeat) for repeat in range(trainer.config.seeds)]
    for model in (each for each in models if each.settings["users_code"]):
        if not (file := model.folder / _ANSWERS_FILE).exists():
            keep_answers(trainer, file, model, answers(trainer.dataset, model))
    return models


def add_policy(trainer: Trainer, name: str, policy: Policy, *, replace: bool) -> None:
    check_name(name)
    require_policy(policy)
    run, dataset = trainer.run, trainer.dataset
    others = {*named_models(run, dataset.digest), *(set(added_names(run)) - {name})}
    if name.lower() in map(str.lower, others):
        raise TitrantError(f"This run already has a model or a policy named {name}. Choose another name.")
    guard(file := run.policies / f"{name}.safetensors", ANSWERS)
    probabilities, earlier = answers(dataset, policy), Candidate(None, file)
    is_taken = file.exists() and not replace and earlier.kept["dataset"] == dataset.digest
    if is_taken and not np.allclose(earlier.probabilities(dataset), probabilities, atol=1e-4):
        raise TitrantError(
            f"This run already has another policy named {name}. Choose another name, or replace it with "
            "replace=True (--force on the command line)."
        )
    keep_answers(trainer, file, policy, probabilities)


def keep_answers(trainer: Trainer, file: Path, policy: Policy, probabilities: np.ndarray) -> None:
    dataset, arrays = trainer.dataset, {"probabilities": probabilities.astype(np.float32)}
    truth, screened = true_performance(policy, dataset, trainer.config), trainer.screening.screen(policy, probabilities)
    text = (
        policy.settings.get("description") if isinstance(policy, Trained) else getattr(policy, "func", policy).__doc__
    )
    description = {
        "dataset": dataset.digest,
        "answers": content_digest(arrays),
        "description": (text or "A policy that was added to the run.").strip().partition("\n")[0],
        "overlap": overlap_with(policy, dataset),
        "trial_key": trainer.nuisance_models.trial_key,
        "screened": screened and screened.model_dump(),
        "table": as_csv(policy) if isinstance(policy, DosingTable) else None,
        "truth": truth and asdict(truth),
        "truth_key": truth_key(dataset, trainer.config),
    }
    write_arrays(file, arrays | trainer.nuisance_models.trial(policy), description)


def answers(dataset: Dataset, policy: Policy) -> np.ndarray:
    """Return the policy's probabilities at every decision."""
    if isinstance(policy, Trained):
        return action_probabilities(policy, dataset.states)
    # A policy may ask for its padded states, and those of a whole dataset would not fit in memory.
    parts = whole_runs(dataset.states.is_first, _DECISIONS_PER_CALL)
    return np.concatenate([action_probabilities(policy, dataset.states_at(rows)) for rows in parts])


def overlap_with(policy: Policy, dataset: Dataset) -> int | None:
    """Return how many test patients a policy has met, if that is known. Another run can split a hospital otherwise."""
    if not isinstance(policy, Trained):
        return policy.overlap if isinstance(policy, DosingTable) else None
    return 0 if policy.settings["dataset"] == dataset.digest else seen_test_patients(policy.folder, dataset)


def _of_model(stored: Stored, trainer: Trainer) -> Candidate:
    file = stored.folder / _ANSWERS_FILE
    candidate = Candidate(None, file if file.exists() else None, stored)
    try:
        return replace(candidate, policy=read_policy(stored.folder, trainer.device))
    except MissingCodeError:
        if not candidate.file:
            raise
        return candidate
