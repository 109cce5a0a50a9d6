"""Evaluates a scenario's formulas over the columns of some steps."""

from collections.abc import Mapping
from functools import cache

import duckdb
import numpy as np
import pyarrow

from titrant.core.errors import TitrantError
from titrant.scenarios.scenario import Formula


def evaluated(formula: Formula, columns: Mapping[str, np.ndarray], setting: str) -> np.ndarray:
    """Return a number for each step, with NaN for SQL's null."""
    count = len(next(iter(columns.values())))
    if isinstance(formula, str):
        values = _in_sql(formula, columns, setting)
    else:
        values = np.asarray(formula(columns), np.float64) if callable(formula) else np.full(count, formula)
    if values.shape != (count,) or np.isinf(values).any():
        raise TitrantError(f"{setting} must give one finite number for each step.")
    return values


def _in_sql(expression: str, columns: Mapping[str, np.ndarray], setting: str) -> np.ndarray:
    steps = pyarrow.table({name: pyarrow.array(values, from_pandas=True) for name, values in columns.items()})
    try:
        result = (
            _database().cursor().from_arrow(steps).select(duckdb.SQLExpression(expression).cast(duckdb.sqltypes.DOUBLE))
        )
        return result.to_arrow_table()[0].to_numpy()
    except duckdb.Error as error:
        raise TitrantError(f"{setting} is not valid SQL here. {' '.join(str(error).splitlines()[:2])}") from None


@cache
def _database() -> duckdb.DuckDBPyConnection:
    # A scenario file may come from someone else.
    return duckdb.connect(config={"enable_external_access": False, "threads": 1})
