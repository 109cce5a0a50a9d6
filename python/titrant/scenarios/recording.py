"""From what happened to what the practitioner is given."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from titrant.core.errors import TitrantError
from titrant.scenarios.formulas import evaluated
from titrant.scenarios.records import Records
from titrant.scenarios.scenario import Formula, Recording


def recorded(truth: Records, recording: Recording, random: np.random.Generator) -> Records:
    """A hidden variable is blank throughout. Formulas see the step's true values."""
    domain, static, observations = truth.domain, truth.static.copy(), truth.observations.copy()
    for name in (*recording.noise, *recording.censoring):
        domain.variable(name)
        if name in domain.static:
            raise TitrantError(
                f"{name} is static. It can be hidden, but noise and censoring are for observed variables."
            )
    for name in recording.hidden:
        domain.variable(name)
    columns = {name: truth[name] for name in domain.variables}
    for name, variable in domain.observed.items():
        values = observations[:, list(domain.observed).index(name)]
        if name in recording.noise:
            deviation = _level(recording.noise[name], columns, f"The noise of {name}", np.inf)
            values[:] = np.clip(random.normal(values, deviation), variable.lower, variable.upper)
        if name in recording.censoring:
            chance = _level(recording.censoring[name], columns, f"The censoring of {name}", 1)
            values[random.random(len(values)) < chance] = np.nan
    static[:, [name in recording.hidden for name in domain.static]] = np.nan
    observations[:, [name in recording.hidden for name in domain.observed]] = np.nan
    return replace(truth, static=static, observations=observations)


def _level(formula: Formula, columns: Mapping[str, np.ndarray], setting: str, most: float) -> np.ndarray:
    level = np.nan_to_num(evaluated(formula, columns, setting))
    if ((level < 0) | (level > most)).any():
        raise TitrantError(f"{setting} must be from 0 to {most:g}.")
    return level
