"""Values policies on test patients and writes results.json."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from titrant.algorithms.fqe import expected_basis, logged_basis
from titrant.algorithms.models import Model, stored_settings
from titrant.core.choices import Algo
from titrant.core.files import write_json
from titrant.core.rules import SPLITS
from titrant.evaluation.cloning import cloning_metrics
from titrant.evaluation.intervals import LEVEL, Bootstrap, Estimate, by_patient
from titrant.evaluation.linear import LinearCritic
from titrant.evaluation.returns import observed_returns, start_rows
from titrant.study.train import CRITIC, Trainer
from titrant.study.truth import LOGGED, true_performances
from titrant.tensors.states import action_probabilities

_FEWEST_TEST_PATIENTS = 30


def stored_policies(trainer: Trainer) -> tuple[dict[str, Model], list[str]]:
    """Return the run's policies by name, and the folders of those trained on other data than it now holds.

    The newest model of a kind has the plain name, such as `iql-smdp`; older ones go by their folders' names.
    """
    policies: dict[str, Model] = {}
    stale = []
    for folder, settings in stored_settings(trainer.run.models).items():
        if settings["algo"] == CRITIC:
            continue
        if settings["dataset"] != trainer.dataset.digest:
            stale.append(folder.name)
        else:
            name = folder.name if settings["policy"] in policies else settings["policy"]
            policies[name] = Model.read(folder, trainer.device)
    return policies, sorted(stale)


def evaluate(trainer: Trainer, policies: Mapping[str, Model], stale: list[str]) -> dict[str, Any]:
    dataset, config = trainer.dataset, trainer.config
    policies = dict(sorted(policies.items()))
    probabilities = {name: action_probabilities(policy, dataset.states) for name, policy in policies.items()}
    starts = start_rows(dataset, "test")
    returns = observed_returns(dataset, trainer.evaluation_discount)
    results = {
        "simulated": dataset.simulated is not None,
        "patients": {split: dataset.patient_count(split) for split in SPLITS},
        "decisions": len(dataset),
        "discount": config.evaluation.discount,
        "interval_level": LEVEL,
        "cloning": cloning_metrics(dataset, probabilities.get(Algo.BC), dataset.rows("test")),
        "observed_return": float(returns[starts].mean()) if len(starts) else None,
        "values": estimated_values(trainer, probabilities, starts),
        "truth": true_performances(dataset, policies, config),
        "notes": _notes(trainer, starts, stale),
        "models": {name: policy.folder.name for name, policy in policies.items()},
        "settings": config.model_dump(mode="json"),
    }
    write_json(trainer.run.results, results)
    return results


def estimated_values(
    trainer: Trainer, probabilities: Mapping[str, np.ndarray], starts: np.ndarray
) -> list[dict[str, Any]]:
    dataset, config = trainer.dataset, trainer.config
    bases = {name: expected_basis(dataset, policy) for name, policy in probabilities.items()}
    network = trainer.critic(list(bases.values())).network
    critic = LinearCritic(network, dataset, trainer.evaluation_discount, np.flatnonzero(~dataset.in_split("test")))
    bootstrap = Bootstrap(dataset, config.evaluation.resamples, config.seed)
    values = []
    for head, (name, basis) in enumerate({LOGGED: logged_basis(dataset), **bases}.items()):
        entry: dict[str, Any] = {"policy": name, "estimator": "fqe", "value": None, "low": None, "high": None}
        if len(starts):
            solution = critic.solve(basis, head, starts)
            mean = Estimate.of_mean(dataset, starts, solution.value[starts])
            estimate = Estimate(mean.value, mean.influence + by_patient(dataset, slice(None), solution.influence))
            entry["value"] = estimate.value
            entry["low"], entry["high"] = bootstrap.interval(estimate)
        values.append(entry)
    return values


def _notes(trainer: Trainer, starts: np.ndarray, stale: list[str]) -> list[str]:
    dataset, notes = trainer.dataset, []
    if dataset.simulated:
        notes.append("These patients are simulated. Nothing here is evidence about real patients.")
    if dataset.patient_count("test") < _FEWEST_TEST_PATIENTS:
        notes.append(
            f"{dataset.patient_count()} patients are too few to conclude anything. "
            "These figures show only that the steps run."
        )
    if not len(starts):
        notes.append("No test patient has a decision on insulin, so no value can be given.")
    if stale:
        notes.append(f"Left out, because the data changed after they were trained: {', '.join(stale)}.")
    return notes
