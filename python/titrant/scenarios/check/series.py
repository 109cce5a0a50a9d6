"""What several measures read from records."""

import numpy as np

from titrant.core import rules
from titrant.scenarios.domain import GLUCOSE, Domain, Variable
from titrant.scenarios.records import Records

GAP = "minutes_to_next"


def variable_of_interest(domain: Domain) -> str:
    return GLUCOSE if GLUCOSE in domain.observed else next(iter(domain.observed))


def levelled(values: np.ndarray) -> np.ndarray:
    """Return them in double precision with the digits of single, so that no measure can tell how they were stored."""
    return values.astype(np.float32).astype(np.float64)


def on_own_scale(values: np.ndarray, variable: Variable) -> np.ndarray:
    values = levelled(values)
    return np.log(np.maximum(values, 0) + variable.resolution) if variable.log else values


def step_series(records: Records) -> dict[str, np.ndarray]:
    """Return the observed variables and the gap, each on its own scale."""
    observed = {name: on_own_scale(records[name], variable) for name, variable in records.domain.observed.items()}
    return observed | {GAP: on_own_scale(records.minutes_to_next, records.domain.gap)}


def step_patient(records: Records) -> np.ndarray:
    return records.patient[records.stay]


def shifted(records: Records, values: np.ndarray, steps: int) -> np.ndarray:
    """Return the value that many steps later, or earlier if negative. It is NaN outside the stay."""
    place = records.step + steps
    return np.where((place >= 0) & (place < records.length[records.stay]), np.roll(values, -steps), np.nan)


def stay_mean(records: Records, values: np.ndarray) -> np.ndarray:
    """Return each stay's mean of the values that are known."""
    is_known = ~np.isnan(values)
    count = np.add.reduceat(is_known, records.start, dtype=np.int64)
    return np.add.reduceat(np.where(is_known, values, 0), records.start) / np.where(count, count, np.nan)


def action_kinds(domain: Domain) -> dict[str, np.ndarray]:
    """Flag the actions of each kind. A domain without dosing has no kinds."""
    return rules.action_kinds(np.array(domain.dosing.changes)) if domain.dosing else {}


def at_most(count: int, of: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a random choice, in rising order."""
    return np.sort(random.permutation(of)[:count])


def some_stays(records: Records, count: int, random: np.random.Generator) -> Records:
    return records.of_stays(at_most(count, np.arange(len(records.length)), random))
