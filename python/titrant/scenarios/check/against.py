"""Samples a scenario and compares it with the records that it was fitted on."""

from pathlib import Path
from typing import Any

from titrant.core.errors import TitrantError
from titrant.scenarios.check.compare import compare
from titrant.scenarios.ready_made import ready_made_source
from titrant.scenarios.scenario import Scenario
from titrant.scenarios.simulation import Simulation
from titrant.scenarios.source import read_source

_FEWEST_SAMPLED, _MOST_SAMPLED = 1000, 20_000


def check_against(scenario: Scenario, source: Path | None) -> dict[str, Any]:
    """With no `source`, the records are those of the simulated hospital behind the ready-made models."""
    if scenario.model and not source:
        raise TitrantError("Name the run or schema that the model was fitted on.")
    simulation = Simulation(scenario)
    name = simulation.domain.name
    real = read_source(source, name if source.is_dir() else None) if source else ready_made_source(name)
    patients = min(max(len(real.training.length), _FEWEST_SAMPLED), _MOST_SAMPLED)
    return compare(real.training, real.held_out, simulation.sample(patients).observed, scenario.seed)
