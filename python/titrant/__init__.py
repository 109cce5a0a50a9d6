"""Offline reinforcement learning on ICU insulin infusions. docs/tutorial.md shows this interface at work.

A name loads its module when it is first used, so that the command line starts without torch or DuckDB.
"""

import importlib
from typing import Any

import gymnasium

_NAMES = {
    "api": ("Study", "build", "compare", "evaluate", "load", "load_model", "open", "recommend", "simulate"),
    "algorithms.algorithm": ("Algorithm", "Batch", "Choices"),
    "algorithms.models": ("Model",),
    "core.errors": ("TitrantError",),
    "evaluation.episodes": ("Episodes",),
    "evaluation.estimators": ("Estimator",),
    "evaluation.intervals": ("Estimate",),
    "evaluation.results": ("Objection", "Results"),
    "networks.encoder": ("Encoder", "EventEncoder"),
    "networks.heads": ("only_possible",),
    "policies.bedside": ("Bedside",),
    "policies.table_file": ("read_table",),
    "simulator.rollout": ("rollout",),
    "tensors.states": ("States",),
}
# Without `open`, which would hide Python's own after `from titrant import *`.
__all__ = [name for names in _NAMES.values() for name in names if name != "open"]

for _world, _maker in {"InsulinICU": "simulator.env:make_env", "Scenario": "scenarios.world:make_env"}.items():
    gymnasium.register(f"titrant/{_world}-v0", f"titrant.{_maker}", vector_entry_point=f"titrant.{_maker}")


def __getattr__(name: str) -> Any:
    for module in (module for module, names in _NAMES.items() if name in names):
        return getattr(importlib.import_module(f"titrant.{module}"), name)
    raise AttributeError(f"module 'titrant' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "open"])
