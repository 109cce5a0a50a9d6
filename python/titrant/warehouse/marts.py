"""Opens a finished warehouse for reading."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.run import Run

_MEMORY_LIMIT = "2GB"


@contextmanager
def open_warehouse(run: Run) -> Iterator[duckdb.DuckDBPyConnection]:
    if not run.warehouse.exists():
        raise TitrantError(f"There is no warehouse in {run.folder}. Make one with `titrant build`.")
    try:
        with duckdb.connect(run.warehouse, read_only=True) as database:
            database.execute(f"set memory_limit = '{_MEMORY_LIMIT}'; set enable_progress_bar = false")
            yield database
    except (duckdb.IOException, duckdb.CatalogException, duckdb.BinderException) as error:
        raise TitrantError(f"Cannot read {run.warehouse}: {str(error).splitlines()[0]}") from None
