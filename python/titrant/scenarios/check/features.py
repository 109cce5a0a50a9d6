"""A whole stay as one row of numbers, by which a classifier may tell a sample from a record."""

from collections.abc import Iterator

import numpy as np

from titrant.scenarios.check.series import (
    GAP,
    action_kinds,
    levelled,
    shifted,
    stay_mean,
    step_series,
    variable_of_interest,
)
from titrant.scenarios.records import Records

Features = Iterator[tuple[str, np.ndarray]]
_ROUNDING_ERROR = 1e-18


def stay_features(records: Records) -> tuple[list[str], np.ndarray]:
    """Return the features' names, and (stays, features). NaN is a feature that a stay does not define."""
    series = step_series(records)
    features = [
        *zip(records.domain.static, levelled(records.static).T, strict=True),
        ("steps", records.length),
        ("minutes in all", np.add.reduceat(np.nan_to_num(levelled(records.minutes_to_next)), records.start)),
        *((f"{name}: {what}", each) for name, values in series.items() for what, each in _course(records, values)),
        *_relations(records, series),
        *_actions(records, series),
        *_dosing(records),
    ]
    return [name for name, _ in features], np.column_stack([each for _, each in features]).round(9).astype(np.float32)


def _course(records: Records, values: np.ndarray) -> Features:
    start, before = records.start, shifted(records, values, -1)
    change, mean = values - before, stay_mean(records, values)
    has_changed = np.sign(np.abs(change))
    last = start + records.length - 1
    yield "mean", mean
    yield "spread", np.sqrt(stay_mean(records, (values - mean[records.stay]) ** 2))
    yield "lowest", np.fmin.reduceat(values, start)
    yield "highest", np.fmax.reduceat(values, start)
    yield "first", values[start]
    yield "last", np.where(np.isnan(values[last]), before[last], values[last])
    yield "first change", shifted(records, change, 1)[start]
    yield "share missing", stay_mean(records, np.isnan(values))
    yield "share lost again", stay_mean(records, np.isnan(values) & ~np.isnan(before))
    yield "trend", _correlation(records, values, records.step)
    yield "autocorrelation at lag 1", _correlation(records, values, before)
    yield "autocorrelation at lag 3", _correlation(records, values, shifted(records, values, -3))
    yield "share of steps with a change", stay_mean(records, has_changed)
    yield "mean size of a change", stay_mean(records, np.where(change == 0, np.nan, np.abs(change)))
    yield "largest rise", np.fmax.reduceat(change, start)
    yield "largest fall", np.fmin.reduceat(change, start)
    yield "autocorrelation of changes", _correlation(records, change, shifted(records, change, -1))
    yield "share of changes undone", stay_mean(records, has_changed * (shifted(records, values, 1) == before))


def _relations(records: Records, series: dict[str, np.ndarray]) -> Features:
    interest = variable_of_interest(records.domain)
    changes = {name: shifted(records, values, 1) - values for name, values in series.items()}
    for name, values in series.items():
        if name != interest:
            yield f"{name} with {interest}", _correlation(records, values, series[interest])
            yield f"{name} with the next change of {interest}", _correlation(records, values, changes[interest])
        if name != GAP:
            yield f"gap with the size of the change of {name}", _correlation(records, series[GAP], abs(changes[name]))
    # Laboratory values come in panels.
    changing = np.sum([np.abs(changes[name]) > 0 for name in records.domain.observed], axis=0)
    yield "variables changing at once: most", np.maximum.reduceat(changing, records.start)
    for count in range(1, min(len(records.domain.observed), 6) + 1):
        yield f"variables changing at once: share with {count}", stay_mean(records, changing == count)


def _actions(records: Records, series: dict[str, np.ndarray]) -> Features:
    domain, action = records.domain, records.action.astype(np.int64)
    interest = variable_of_interest(domain)
    level = series[interest]
    context = {
        interest: level,
        f"last change of {interest}": level - shifted(records, level, -1),
        f"next change of {interest}": shifted(records, level, 1) - level,
        "gap": series[GAP],
    }
    yield "first action", action[records.start]
    yield "last action", action[records.start + records.length - 1]
    yield "share of actions repeated", stay_mean(records, action == shifted(records, action, -1))
    for number, name in enumerate(domain.actions):
        yield f"share of action {name}", stay_mean(records, action == number)
    groups = action_kinds(domain) or dict(zip(domain.actions, np.eye(len(domain.actions), dtype=bool), strict=True))
    for name, members in groups.items():
        for what, values in context.items():
            yield f"{what} at {name}", stay_mean(records, np.where(members[action], values, np.nan))
    if domain.dosing:
        dose = _intended_change(records)
        for what, values in context.items():
            yield f"change of dose with {what}", _correlation(records, dose, values)


def _dosing(records: Records) -> Features:
    if dosing := records.domain.dosing:
        rate = levelled(records[dosing.variable])
        surprise = np.abs(shifted(records, rate, 1) - rate - _intended_change(records))
        is_impossible = rate < levelled(np.array(dosing.possible_from))[records.action]
        resolution = records.domain.variable(dosing.variable).resolution
        yield "share of impossible actions", stay_mean(records, is_impossible)
        yield "share of steps with no dose", stay_mean(records, rate == 0)
        yield "dose against the action: mean distance", stay_mean(records, surprise)
        yield "dose against the action: share apart", stay_mean(records, surprise > resolution / 2)


def _intended_change(records: Records) -> np.ndarray:
    dosing = records.domain.dosing
    assert dosing
    rate, stops = levelled(records[dosing.variable]), action_kinds(records.domain)["stop"]
    return np.where(stops[records.action], -rate, np.maximum(np.array(dosing.changes)[records.action], -rate))


def _correlation(records: Records, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Pearson's within each stay."""
    is_unpaired = np.isnan(first) | np.isnan(second)
    first, second = (np.where(is_unpaired, np.nan, values) for values in (first, second))
    first, second = (values - stay_mean(records, values)[records.stay] for values in (first, second))
    variances = stay_mean(records, np.square(first)), stay_mean(records, np.square(second))
    spread = np.where(np.minimum(*variances) > _ROUNDING_ERROR, np.sqrt(np.multiply(*variances)), np.nan)
    return stay_mean(records, first * second) / spread
