"""For a simulated hospital, the true values that the estimates aim at."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from titrant.core.config import StudyConfig
from titrant.core.progress import log
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy

LOGGED = "dataset"
"""The name under which the logged behaviour stands among the policies."""


def true_performances(dataset: Dataset, policies: Mapping[str, Policy], config: StudyConfig) -> dict[str, Any]:
    """Roll each policy out on new patients of the same hospital. Real records have no truth, and give nothing."""
    starts_on_insulin = dataset.rules.settings["evaluate_from_first_decision_on_insulin"] == "true"
    if not (dataset.simulated and starts_on_insulin and config.evaluation.truth_patients):
        return {}
    from titrant.simulator.config import SimulatorConfig  # Real records need not wait for scipy.signal to load.
    from titrant.simulator.rollout import rollout

    hospital = SimulatorConfig.model_validate(dataset.simulated["config"])
    new_patients = hospital.model_copy(update={"seed": hospital.seed + 2**32})  # No hospital can have this seed.
    truths = {}
    for name, policy in {LOGGED: hospital.nurse, **policies}.items():
        log.info("Rolling out %s in the simulator", name)
        performance = rollout(
            policy,
            config.evaluation.truth_patients,
            new_patients,
            discount=config.evaluation.discount,
            discounts=config.discounts,
            as_episodes_of=dataset.rules,
        )
        truths[name] = asdict(performance)
    return truths
