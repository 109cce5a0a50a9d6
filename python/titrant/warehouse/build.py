"""Building a run's warehouse from MIMIC-IV, on DuckDB or on Spark."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from titrant.core.choices import Target
from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.run import Run
from titrant.warehouse.build_info import FORMAT_VERSION, read_build_info, write_build_info
from titrant.warehouse.dbt import NodeResult, run_dbt, write_log
from titrant.warehouse.failures import describe_failure, stop_on_small_cohort, stop_on_unreadable_source
from titrant.warehouse.project import digest_files
from titrant.warehouse.sources import origin_label, staging_fingerprint
from titrant.warehouse.spark import Spark
from titrant.warehouse.variables import as_dbt_argument, resolve_variables

_PROJECT_FILES = ("dbt_project.yml", "models/**/*", "macros/**/*", "seeds/**/*", "tests/dbt/**/*")
# Unit tests check the project, not the user's data, so `make test` runs them.
_BUILD = ("build", "--exclude-resource-type", "unit_test")
# With no indirect selection, the tests of the excluded models still run.
_WITHOUT_STAGING = ("--exclude", "staging,resource_type:model", "--indirect-selection", "empty")
# Tables are copied from Spark. Views are text, which each engine needs in its own dialect.
_DEFINE_VIEWS = ("run", "--select", "intermediate,config.materialized:view")
_WITHOUT_WARD_SEEDS = ("--exclude", "tag:wards")


@dataclass(frozen=True)
class BuildOutcome:
    """What a call to `build` did. A skipped build repeats the warnings of the one that it found."""

    skipped: bool
    read_sources: bool
    warnings: tuple[str, ...]


def build(
    mimic: Path | None,
    run: Run,
    variables: Mapping[str, Any] | None = None,
    on_progress: Callable[[str], None] | None = None,
    spark: Spark | None = None,
) -> BuildOutcome:
    """Bring `run.warehouse` up to date, doing only what has changed. A failure leaves the last good one whole."""
    variables = variables or {}
    settings = resolve_variables(variables)
    _refuse_unusable(mimic, run, spark)
    mimic = mimic and mimic.resolve()
    try:
        label = origin_label(mimic) if mimic else {}
        # Nothing tells whether a catalog's tables have changed, so a build from them is never taken for current.
        staging = staging_fingerprint(mimic, settings["insulin_itemid"], settings["wards"]) if mimic else uuid4().hex
        whole = fingerprint(FORMAT_VERSION, staging, settings, label, digest_files(_PROJECT_FILES))
        run.create()
        with run.locked():
            previous = read_build_info(run.warehouse)
            if previous.get("fingerprint") == whole and (not spark or previous.get("engine") == Target.SPARK):
                return BuildOutcome(skipped=True, read_sources=False, warnings=tuple(previous["warnings"].splitlines()))
            read_sources = bool(spark) or previous.get("staging_fingerprint") != staging
            with replacing_warehouse(run) as scratch:
                if not read_sources:
                    _copy_staging(run.warehouse, scratch)
                chosen = ["--vars", as_dbt_argument(variables), *(() if settings["wards"] else _WITHOUT_WARD_SEEDS)]
                where = mimic, scratch, run.folder.resolve(), on_progress or (lambda _: None)
                results = run_dbt([*_BUILD, *chosen, *(() if read_sources else _WITHOUT_STAGING)], *where, spark)
                warnings = _warnings(results, scratch, run)
                if spark:
                    _warnings([*results, *run_dbt([*_DEFINE_VIEWS, *chosen], *where)], scratch, run)
                info = {"fingerprint": whole, "staging_fingerprint": staging, "warnings": "\n".join(warnings)}
                write_build_info(scratch, info | label | {"engine": Target.SPARK if spark else Target.DUCKDB})
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise TitrantError(f"The warehouse could not be built. {error}") from None
    return BuildOutcome(skipped=False, read_sources=read_sources, warnings=warnings)


def _refuse_unusable(mimic: Path | None, run: Run, spark: Spark | None) -> None:
    if bool(mimic) == bool(spark and spark.schemas):
        raise TitrantError("Give either --mimic, or --schemas with --target spark.")
    if mimic and not mimic.is_dir():
        raise TitrantError(f"There is no folder at {mimic}.")
    if "?" in str(run.folder.resolve()):
        raise TitrantError(f"DuckDB cannot write under a path with a question mark: {run.folder.resolve()}")
    if spark:
        spark.check()


def _warnings(results: list[NodeResult], scratch: Path, run: Run) -> tuple[str, ...]:
    """Log how dbt ended, raise if what it built must not be used, and return its warnings."""
    write_log(results, log := run.folder / "logs" / "dbt.log")
    stop_on_unreadable_source(results, log)
    stop_on_small_cohort(scratch)
    for result in results:
        if result.status in {"error", "fail"}:
            raise TitrantError(describe_failure(result, log))
    return tuple(
        sorted(
            f"{result.name}: {result.failing_rows} {'row' if result.failing_rows == 1 else 'rows'}"
            for result in results
            if result.status == "warn"
        )
    )


@contextmanager
def replacing_warehouse(run: Run) -> Iterator[Path]:
    """Yield a scratch database in a folder of its own, where DuckDB's log and spill files are cleared with it."""
    folder = run.folder.resolve() / ".building"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder / run.warehouse.name
        # DuckDB would replay a log left by someone's crashed session onto the new file.
        Path(f"{run.warehouse}.wal").unlink(missing_ok=True)
        (folder / run.warehouse.name).replace(run.warehouse)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_staging(warehouse: Path, scratch: Path) -> None:
    """Start from the last warehouse's staging tables alone, so that nothing made by older rules survives."""
    shutil.copyfile(warehouse, scratch)
    with duckdb.connect(scratch) as connection:
        others = connection.sql(
            "select table_type, table_schema, table_name from information_schema.tables "
            "where table_schema != 'main' or not starts_with(table_name, 'stg_')"
        ).fetchall()
        for kind, schema, name in others:
            connection.execute(f'drop {"view" if kind == "VIEW" else "table"} "{schema}"."{name}"')
