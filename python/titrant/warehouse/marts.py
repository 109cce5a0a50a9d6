"""Opens a finished warehouse for reading."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.run import Run

if TYPE_CHECKING:
    import pyarrow

_MEMORY_LIMIT = "2GB"


@contextmanager
def open_warehouse(run: Run) -> Iterator[duckdb.DuckDBPyConnection]:
    if not run.warehouse.exists():
        raise TitrantError(f"There is no warehouse in {run.folder}. Make one with `titrant build`.")
    try:
        with _spill_folder(run) as spill, duckdb.connect(run.warehouse, read_only=True) as database:
            database.execute(f"set memory_limit = '{_MEMORY_LIMIT}'; set enable_progress_bar = false")
            # Connections of one process share this setting, and DuckDB refuses to set it once it has spilled.
            if database.execute("select current_setting('temp_directory')").fetchall() != [(str(spill),)]:
                database.execute("set temp_directory = ?", [str(spill)])
            yield database
    except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.CatalogException, duckdb.BinderException) as error:
        raise TitrantError(f"Cannot read {run.warehouse}: {str(error).splitlines()[0]}") from None


def stream(
    database: duckdb.DuckDBPyConnection, query: str, parameters: dict[str, object], rows_per_batch: int
) -> Iterator["pyarrow.RecordBatch"]:
    """Yield a query's rows as they are made. `execute` would gather them all first, outside the memory limit."""
    try:
        yield from database.sql(query, params=parameters).to_arrow_reader(rows_per_batch)
    except OSError as error:  # Arrow passes on DuckDB's errors as its own.
        raise duckdb.IOException(str(error)) from None


@contextmanager
def _spill_folder(run: Run) -> Iterator[Path]:
    """DuckDB's own folder for large sorts is readable by all, and lies outside the run if the warehouse is a link."""
    folder, is_ours = run.folder.resolve() / f"{run.warehouse.name}.tmp", False
    with suppress(OSError):  # Another reader has made it, or the run is read-only, where most queries still work.
        folder.mkdir(mode=0o700)
        is_ours = True
    try:
        yield folder
    finally:
        if is_ours:
            with suppress(OSError):
                folder.rmdir()
