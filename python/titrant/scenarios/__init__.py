"""Synthetic patients with a known answer: a domain, an environment and a policy, each swappable (Medkit-Learn)."""

from titrant.scenarios.fitting import Fitting, fit
from titrant.scenarios.scenario import Scenario
from titrant.scenarios.simulation import Simulation
from titrant.scenarios.source import read_source

__all__ = ["Fitting", "Scenario", "Simulation", "fit", "read_source"]
