"""Turning a failed build into a short message that quotes no patient's row."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.rules import SPLITS
from titrant.core.run import Run
from titrant.warehouse.dbt import NodeResult, write_log
from titrant.warehouse.episode_filter import BAD_FILTER

_BAD_INPUT = re.compile(r"Bad input: (.*?)(?: SQLSTATE: .*)?$", re.MULTILINE)
_UNREADABLE_ON_SPARK = re.compile(r"\[FAILED_READ_FILE\b.*? reading file \S*/([^/\s]+)\. ")


def why_unreadable(error: str) -> str | None:
    """Return what is wrong with a source file, if that is what an error of dbt or DuckDB is about."""
    if found := _BAD_INPUT.search(error):
        return found[1]
    if found := _UNREADABLE_ON_SPARK.search(error):
        return f"{found[1]} is damaged, cut short or cannot be opened."
    return None


def stop_on_failure(results: Sequence[NodeResult], database: Path, run: Run) -> str:
    """Log how dbt ended, raise if what it built must not be used, and return its warnings, one to a line."""
    write_log(results, log := run.folder / "logs" / "dbt.log")
    _stop_on_unreadable_source(results, log)
    _stop_on_empty_cohort(database)
    for result in (result for result in results if result.status in {"error", "fail"}):
        raise TitrantError(describe_failure(result, log))
    warned = (result for result in results if result.status == "warn")
    return "\n".join(sorted(f"{each.name}: {each.failing_rows} row{'s' * (each.failing_rows != 1)}" for each in warned))


def _stop_on_unreadable_source(results: Sequence[NodeResult], log: Path) -> None:
    for result in results:
        if result.status != "error":
            continue
        if cause := why_unreadable(result.message):
            raise TitrantError(cause)
        if result.source_tables:
            raise TitrantError(f"The {result.source_tables[0]} table could not be loaded. {result.cause}See {log}.")


def _stop_on_empty_cohort(database: Path) -> None:
    """A build that failed before `decisions` is left to its error."""
    with duckdb.connect(database) as connection:
        if len(connection.sql("from (show tables) where name in ('decisions', 'rule_settings')")) < 2:
            return
        [(patients, splits)] = connection.sql(
            "select count(distinct subject_id), count(distinct split) from decisions"
        ).fetchall()
        settings = dict(connection.sql("select name, value from rule_settings").fetchall())
    if not patients and settings["episode_filter"]:
        raise TitrantError("The var episode_filter leaves no patient.")
    if not patients:
        raise TitrantError(
            "The cohort is empty: no patient has an insulin infusion with a glucose check. "
            "Rows with an unknown name or unit, or without a time, do not count. `titrant check` lists those."
        )
    if splits < len(SPLITS) and settings["split_by"] == "anchor_year_group":
        raise TitrantError(
            f"The split by anchor_year_group needs patients of first_test_year, {settings['first_test_year']}, or "
            "later, and enough earlier ones to hold some out for validation. Choose another first_test_year."
        )


def describe_failure(result: NodeResult, log: Path) -> str:
    if result.name == "every_decision_has_a_reward":
        return (
            "The var reward must give a finite number for every decision but an episode's last. "
            "Survival gives none where follow-up ends too soon."
        )
    if result.name == "every_prepared_check_is_a_decision":
        return "The files have a change of rate above max_rate_change, which has no action_id."
    if result.name == "int_rewards":
        return f"The var reward must name a reward, or be a SQL expression that gives a number. {result.cause}".strip()
    if result.name == "int_study_episodes":
        return f"{BAD_FILTER} {result.cause or 'It may compare values of different types.'}".strip()
    if result.name.startswith("the_seeds_of_"):
        return (
            "In seeds/, feature codes must run from 0 without gaps, no feature or item may be listed twice, each "
            "feature needs a known kind, and each chartevents item a value_factor and a value_divisor."
        )
    if result.status == "fail":
        return f"The test {result.name} failed. See {log}."
    return f"{result.name} could not be built. {result.cause}See {log}."
