"""For a simulated hospital, the true values that the estimates aim at."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from typing import Any

from titrant.core.config import StudyConfig
from titrant.core.progress import log
from titrant.core.rules import Rules
from titrant.evaluation.estimates import LOGGED
from titrant.simulator.config import SimulatorConfig
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy


def true_performances(dataset: Dataset, policies: Mapping[str, Policy], config: StudyConfig) -> dict[str, Any]:
    """Roll each policy out on new patients of the same hospital. Real records have no truth, and give nothing."""
    if not (dataset.simulated and has_truth(dataset, config) and can_simulate()):
        return {}
    hospital = SimulatorConfig.model_validate(dataset.simulated["config"])
    return rolled_out(
        {LOGGED: hospital.nurse, **policies}, hospital, config.evaluation.truth_patients, dataset.rules, config
    )


def has_truth(dataset: Dataset, config: StudyConfig) -> bool:
    starts_on_insulin = dataset.rules.settings["evaluate_from_first_decision_on_insulin"] == "true"
    has_simulator_s_reward = dataset.rules.settings["reward"] == "magni"
    return bool(dataset.simulated and starts_on_insulin and has_simulator_s_reward and config.evaluation.truth_patients)


def can_simulate() -> bool:
    """The simulator's rules are SQL, and tensors may have been carried to a machine with no DuckDB."""
    return find_spec("duckdb") is not None


def rolled_out(
    policies: Mapping[str, Policy], hospital: SimulatorConfig, patients: int, rules: Rules, config: StudyConfig
) -> dict[str, Any]:
    from titrant.simulator.rollout import rollout  # Real records need not wait for scipy.signal to load.

    new_patients = hospital.model_copy(update={"seed": hospital.seed + 2**32})  # No hospital can have this seed.
    truths = {}
    for name, policy in policies.items():
        log.info("Rolling out %s in the simulator", name)
        performance = rollout(
            policy,
            patients,
            new_patients,
            discount=config.evaluation.discount,
            discounts=config.discounts,
            as_episodes_of=rules,
        )
        truths[name] = asdict(performance)
    return truths
