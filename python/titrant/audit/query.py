"""Runs a user's question on a connection that can read the run and do nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from titrant.audit import analyses
from titrant.audit.records import Records
from titrant.audit.results import add_views, results_caveat
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.warehouse.marts import open_warehouse

# With no folder to spill into, a query gets DuckDB's usual share of memory in place of our smaller limit.
_SEAL = """
    reset memory_limit;
    set temp_directory = '';
    set autoinstall_known_extensions = false;
    set autoload_known_extensions = false;
    set python_enable_replacements = false;
    set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem';
    set lock_configuration = true
"""
# These are about the query's text. Others, such as a failed cast, can quote a patient's value.
_ERRORS_WITHOUT_DATA = (
    duckdb.ParserException,
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.OutOfMemoryException,
)
_ROWS_PER_FETCH = 2048


@dataclass(frozen=True)
class Answer:
    headings: list[str]
    rows: Iterator[tuple[Any, ...]]
    caveat: str | None
    """Set if the query reads recommendations, and they are absent or not current."""


@contextmanager
def ask(run: Run, question: str) -> Iterator[Answer]:
    """`question` is one SELECT or the name of an analysis. Rows are fetched as they are read, inside the block."""
    with open_warehouse(run) as database:
        records = Records(database)
        query = analyses.rendered(question, records) if question.isidentifier() else question
        caveat = None
        if "recommendations" in query.lower():
            add_views(database, run, without_file_access=True)
            caveat = results_caveat(records, run)
        database.execute(_SEAL)
        try:
            result = database.execute(_only_select(database, query))
            batches = iter(lambda: result.fetchmany(_ROWS_PER_FETCH), [])
            headings = [column[0] for column in result.description]
            yield Answer(headings, (row for batch in batches for row in batch), caveat)
        except duckdb.PermissionException:
            raise TitrantError("A query may read the run's tables, and no file, address or extension.") from None
        except _ERRORS_WITHOUT_DATA as error:
            raise TitrantError(str(error)) from None
        except duckdb.Error as error:
            kind = type(error).__name__
            raise TitrantError(
                f"The query failed ({kind}). DuckDB's message is not shown: it may quote a row."
            ) from None


def _only_select(database: duckdb.DuckDBPyConnection, query: str) -> duckdb.Statement:
    statements = database.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise TitrantError(
            "The warehouse is read-only here. Give one SELECT, DESCRIBE, SHOW or SUMMARIZE, or a PIVOT with an IN list."
        )
    return statements[0]
