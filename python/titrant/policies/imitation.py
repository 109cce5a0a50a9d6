"""Fits a small dosing table to what a policy does. docs/dosing-tables.md gives the method."""

import math
from itertools import count, groupby, pairwise

import numpy as np

from titrant.core.rules import MG_DL_PER_MMOL_L, STOP, Rules
from titrant.policies.table import ANY, Band, Change, DosingTable, Row, quantities
from titrant.tensors.states import States

MOST_ROWS = 60
_GLUCOSE_EDGES = {
    "mg/dL": (70, 75, 80, 90, 100, 110, 120, 140, 160, 180, 200, 250, 300),
    "mmol/L": (4, 4.5, 5, 5.5, 6, 7, 8, 9, 10, 12, 14, 17),
}
_TREND_EDGES = {"mg/dL": (-30, -10, 10, 30), "mmol/L": (-1.5, -0.5, 0.5, 1.5)}
_DECREASES = (Change("stop"), *(Change("percent", -size) for size in (75, 50, 40, 30, 20, 10)))
_MAINTAIN, _OFTEN = Change("units"), 0.25

Bands = tuple[Band, Band]
"""Of the trend and the rate."""


def imitate(shown: list[tuple[States, np.ndarray]], glucose_unit: str, overdose_weight: float) -> DosingTable:
    """`shown` has states and the policy's probabilities there. A dose above the policy's has `overdose_weight`."""
    rules = shown[0][0].rules
    changes = [*_DECREASES, _MAINTAIN, *(Change("units", size) for size in rules.doses[rules.doses > 0].tolist())]
    misses = np.concatenate([_misses(states, probabilities, changes) for states, probabilities in shown])
    costs = misses**2 * np.where(misses > 0, overdose_weight, 1)
    glucose, trend, rate = np.hstack([quantities(states, glucose_unit) for states, _ in shown])

    lowest, highest = (_in_unit(rules, name, glucose_unit) for name in ("hypoglycaemia_mg_dl", "low_normal_mg_dl"))
    stops = np.concatenate([np.where(states.possible[:, STOP], each[:, STOP], np.nan) for states, each in shown])
    for edge in (each for each in _GLUCOSE_EDGES[glucose_unit] if lowest < each <= highest):
        # Where the policy often stops, the table always does, whatever the trend.
        if (
            not (known := stops[(lowest <= glucose) & (glucose < edge) & ~np.isnan(stops)]).size
            or known.mean() < _OFTEN
        ):
            break
        lowest = edge
    edges = np.array([lowest, *(each for each in _GLUCOSE_EDGES[glucose_unit] if each > lowest), math.inf])
    band = np.searchsorted(edges, glucose, "right") - 1
    columns = {}
    for trends, rates in _columns(rate, float(rules.possible_from[STOP]), _TREND_EDGES[glucose_unit]):
        is_inside = (trends[0] <= trend) & (trend < trends[1]) & (rates[0] <= rate) & (rate < rates[1])
        cells = (costs[is_inside & (band == place)] for place in range(len(edges) - 1))
        # Lows come from rare states, so a cell counts by the root of its decisions and not by their number.
        cost = np.array([cell.sum(axis=0) / math.sqrt(max(len(cell), 1)) for cell in cells])
        cost[np.ix_(edges[:-1] < highest, np.array([each.amount > 0 for each in changes]))] = math.inf
        columns[trends, rates] = cost

    for rise in count():  # Each row has a price, which rises until the table is small enough.
        rows = [Row((ANY[0], lowest), ANY, ANY, Change("stop"))]
        for bands, path in _paths(columns, 1e-3 * 1.2**rise * np.array([each != _MAINTAIN for each in changes])):
            for choice, run in groupby(range(len(path)), path.__getitem__):
                if changes[choice] != _MAINTAIN and (places := list(run)):
                    rows.append(Row((float(edges[places[0]]), float(edges[places[-1] + 1])), *bands, changes[choice]))
        if len(rows) <= MOST_ROWS:
            break
    return DosingTable(tuple(rows), glucose_unit)


def _misses(states: States, probabilities: np.ndarray, changes: list[Change]) -> np.ndarray:
    """Return (decisions, changes): how far the rate that each leaves is above the policy's. Small rates count more."""
    rates = np.log1p(states.rules.intended_rates(states.rate))
    left = np.take_along_axis(rates, np.column_stack([each.actions(states) for each in changes]), axis=1)
    return left - (probabilities * rates).sum(axis=1, keepdims=True)


def _columns(rate: np.ndarray, running: float, trend_edges: tuple[float, ...]) -> list[Bands]:
    """Return the bands of trend and rate. With insulin off there is less to decide, so it has fewer of trend."""
    middle = float(max(round(np.quantile([1, *rate[rate >= running]], 0.6)), math.floor(running) + 1))
    return [
        (trends, rates)
        for rates, edges in {
            (ANY[0], running): trend_edges[1:3],
            (running, middle): trend_edges,
            (middle, ANY[1]): trend_edges,
        }.items()
        for trends in pairwise([ANY[0], *map(float, edges), ANY[1]])
    ]


def _paths(columns: dict[Bands, np.ndarray], price: np.ndarray) -> list[tuple[Bands, list[int]]]:
    """A higher reading is also a higher trend, so each column keeps to its side of those nearer the steady one."""
    paths: dict[Bands, list[int]] = {}
    for trends, rates in sorted(columns, key=lambda bands: abs(sum(bands[0]))):
        cost = columns[trends, rates].copy()
        for (other, its_rates), path in paths.items():
            ahead = np.arange(len(price)) - np.array(path)[:, None]
            cost[(its_rates == rates) & (ahead > 0 if trends < other else ahead < 0)] = math.inf
        paths[trends, rates] = _rising_path(cost, price)
    return [(bands, paths[bands]) for bands in columns]


def _rising_path(cost: np.ndarray, price: np.ndarray) -> list[int]:
    """Return the cheapest choice for each band of glucose that never falls. A new run of a choice costs its `price`."""
    choices = np.arange(len(price))
    moves = np.where(choices[:, None] < choices, price, np.where(choices[:, None] == choices, 0, math.inf))
    total, came_from = cost[0] + price, []
    for own in cost[1:]:
        came_from.append((reached := total[:, None] + moves).argmin(axis=0))
        total = reached.min(axis=0) + own
    path = [int(total.argmin())]
    for earlier in reversed(came_from):
        path.append(int(earlier[path[-1]]))
    return path[::-1]


def _in_unit(rules: Rules, setting: str, glucose_unit: str) -> float:
    """Round a threshold of safety upwards, to 5 mg/dL or half a mmol/L."""
    if glucose_unit == "mg/dL":
        return 5 * math.ceil(rules.number(setting) / 5)
    return math.ceil(2 * rules.number(setting) / MG_DL_PER_MMOL_L) / 2
