"""Turning a failed build into a short message that quotes no patient's row."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.rules import SPLITS
from titrant.warehouse.dbt import NodeResult

_BAD_INPUT = re.compile(r"Bad input: (.*)")
_MIXED_LINE_ENDINGS = re.compile(r"state machine reached an invalid state.*?file = ([^\n]*)", re.DOTALL)
# Other kinds of DuckDB error, such as a failed conversion, can quote a value.
_ERROR_WITHOUT_DATA = re.compile(r"(?:IO|Out of Memory|Binder|Parser|Catalog|TransactionContext|FATAL) Error: .*")


def stop_on_unreadable_source(results: Sequence[NodeResult], log: Path) -> None:
    for result in results:
        if result.status != "error":
            continue
        if found := _BAD_INPUT.search(result.message):
            raise TitrantError(found[1])
        if found := _MIXED_LINE_ENDINGS.search(result.message):
            raise TitrantError(f"{Path(found[1]).name} is not valid CSV. It may mix Windows and Unix line endings.")
        if result.source_tables:
            raise TitrantError(f"The {result.source_tables[0]} table could not be loaded. {_cause(result)}See {log}.")


def stop_on_small_cohort(database: Path) -> None:
    """Refuse a cohort that nothing can be learnt from. A build that failed before `decisions` is left to its error."""
    with duckdb.connect(database) as connection:
        if not connection.sql("from duckdb_tables() where table_name = 'decisions'").fetchall():
            return
        [(patients, splits)] = connection.sql(
            "select count(distinct subject_id), count(distinct split) from decisions"
        ).fetchall()
    if not patients:
        raise TitrantError("The cohort is empty: no patient has an insulin infusion with a glucose check.")
    if splits < len(SPLITS):
        raise TitrantError(
            f"There are too few patients to split into training, validation and test: the cohort has {patients}. "
            "Ten are enough."
        )


def describe_failure(result: NodeResult, log: Path) -> str:
    if result.name == "every_decision_has_a_reward":
        return "The var reward must give a finite number for every decision but an episode's last."
    if result.status == "fail":
        return f"The test {result.name} failed. See {log}."
    return f"{result.name} could not be built. {_cause(result)}See {log}."


def _cause(result: NodeResult) -> str:
    if "Compilation Error" in result.message:
        return result.message.splitlines()[1].strip() + " "
    found = _ERROR_WITHOUT_DATA.search(result.message)
    return f"{found[0].rstrip('.')}. " if found else ""
