"""Building a run's warehouse from MIMIC-IV files."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.run import Run
from titrant.warehouse.build_info import FORMAT_VERSION, read_build_info, write_build_info
from titrant.warehouse.dbt import run_dbt
from titrant.warehouse.failures import describe_failure, stop_on_small_cohort, stop_on_unreadable_source
from titrant.warehouse.project import digest_files
from titrant.warehouse.sources import origin_label, staging_fingerprint
from titrant.warehouse.variables import as_dbt_argument, resolve_variables

_PROJECT_FILES = ("dbt_project.yml", "models/**/*", "macros/**/*", "seeds/**/*", "tests/dbt/**/*")
# Unit tests check the project, not the user's data, so `make test` runs them.
_BUILD = ("build", "--exclude-resource-type", "unit_test")
# With no indirect selection, the tests of the excluded models still run.
_WITHOUT_STAGING = ("--exclude", "staging,resource_type:model", "--indirect-selection", "empty")
_WITHOUT_WARD_SEEDS = ("--exclude", "tag:wards")


@dataclass(frozen=True)
class BuildOutcome:
    """What a call to `build` did. A skipped build repeats the warnings of the one that it found."""

    skipped: bool
    read_sources: bool
    warnings: tuple[str, ...]


def build(
    mimic: Path,
    run: Run,
    variables: Mapping[str, Any] | None = None,
    on_progress: Callable[[str], None] | None = None,
) -> BuildOutcome:
    """Bring `run.warehouse` up to date, doing only what has changed. A failure leaves the last good one whole."""
    variables = variables or {}
    settings = resolve_variables(variables)
    if not mimic.is_dir():
        raise TitrantError(f"There is no folder at {mimic}.")
    if "?" in str(run.folder.resolve()):
        raise TitrantError(f"DuckDB cannot write under a path with a question mark: {run.folder.resolve()}")
    mimic = mimic.resolve()
    try:
        label = origin_label(mimic)
        staging = staging_fingerprint(mimic, settings["insulin_itemid"], settings["wards"])
        whole = fingerprint(FORMAT_VERSION, staging, settings, label, digest_files(_PROJECT_FILES))
        run.create()
        with run.locked():
            previous = read_build_info(run.warehouse)
            if previous.get("fingerprint") == whole:
                return BuildOutcome(skipped=True, read_sources=False, warnings=tuple(previous["warnings"].splitlines()))
            read_sources = previous.get("staging_fingerprint") != staging
            with replacing_warehouse(run) as scratch:
                if not read_sources:
                    _copy_staging(run.warehouse, scratch)
                arguments = [*_BUILD, "--vars", as_dbt_argument(variables), *(() if read_sources else _WITHOUT_STAGING)]
                arguments += () if settings["wards"] else _WITHOUT_WARD_SEEDS
                warnings = _build_and_test(arguments, mimic, scratch, run, on_progress or (lambda _: None))
                info = {"fingerprint": whole, "staging_fingerprint": staging, "warnings": "\n".join(warnings)}
                write_build_info(scratch, info | label)
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise TitrantError(f"The warehouse could not be built. {error}") from None
    return BuildOutcome(skipped=False, read_sources=read_sources, warnings=warnings)


def _build_and_test(
    arguments: list[str], mimic: Path, scratch: Path, run: Run, on_progress: Callable[[str], None]
) -> tuple[str, ...]:
    """Run dbt, raise if the result must not be used, and return its warnings."""
    log = run.folder / "logs" / "dbt.log"
    results = run_dbt(arguments, mimic, scratch, run.folder.resolve(), on_progress)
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
