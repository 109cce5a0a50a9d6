"""Runs the warehouse's SQL for outcomes on steps that no warehouse holds: those of a rollout or a virtual trial."""

from collections.abc import Mapping
from functools import cache

import duckdb
import numpy as np
import pyarrow

from titrant.core.outcomes import Ratio
from titrant.core.rules import Rules
from titrant.warehouse.templates import Templates


@cache
def outcome_definitions() -> dict[str, Ratio]:
    with duckdb.connect() as database:
        rows = database.sql(_sql("outcome_definitions")).order("place").fetchall()
    return {name: Ratio(*rest) for _, name, *rest in rows}


def episode_totals(steps: Mapping[str, np.ndarray], episodes: int, rules: Rules) -> dict[str, np.ndarray]:
    """Sum each column of step_outcomes by episode.

    `steps` holds whole episodes in order, numbered from 0. It has the columns that the model reads from `decisions` and
    `deliveries`, but for `decision_id`.
    """
    episode = steps["episode_id"]
    table = pyarrow.table({**steps, "decision_id": np.arange(len(episode))})
    with duckdb.connect(config={"threads": 1}) as database:  # One thread keeps the rows, and so the sums, in order.
        database.register("decisions", table)
        database.register("deliveries", table)
        amounts = database.execute(_sql("step_outcomes", rules.number("stop_below_rate"))).fetchnumpy()
    episode = episode[amounts.pop("decision_id")]
    return {name: np.bincount(episode, column, episodes) for name, column in amounts.items()}


@cache
def _sql(model: str, stop_below_rate: float = 0) -> str:
    return Templates(variables={"stop_below_rate": stop_below_rate}).model(model)
