"""Building a run's warehouse from a source, on DuckDB or on Spark."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from titrant.core.choices import Target
from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.outputs import refuse_place_in_run
from titrant.core.run import Run
from titrant.warehouse.build_info import FORMAT_VERSION
from titrant.warehouse.dbt import run_dbt
from titrant.warehouse.failures import stop_on_failure
from titrant.warehouse.project import project_digest
from titrant.warehouse.replace import previous_build, replacing_warehouse
from titrant.warehouse.sources import origin_label, require_folder, staging_fingerprint
from titrant.warehouse.spark import Spark
from titrant.warehouse.variables import as_dbt_argument, resolve_variables

# Unit tests check the project, not the user's data, so `make test` runs them.
_BUILD = ("build", "--exclude-resource-type", "unit_test", "--exclude", "export", "explain_*")
# With no indirect selection, the tests of the excluded models still run.
_WITHOUT_STAGING = ("--exclude", "stg_*,resource_type:model", "--indirect-selection", "empty")
# Tables are copied from Spark. Views are text, which each engine needs in its own dialect.
_DEFINE_VIEWS = (
    "run",
    "--select",
    *(f"{layer},config.materialized:view" for layer in ("staging", "core", "intermediate")),
)
_WITHOUT_WARD_SEEDS = ("--exclude", "tag:wards")


def build(data: Path | None, run: Run, variables: Mapping[str, Any] | None = None, spark: Spark | None = None) -> bool:
    """Bring `run.warehouse` up to date, and return whether there was anything to do. A failure leaves it whole."""
    variables = variables or {}
    settings = resolve_variables(variables)
    _refuse_unusable(data, spark)
    data = data and data.resolve()
    refuse_place_in_run(run.folder)
    try:
        label = origin_label(data) if data else {}
        # Nothing tells whether a catalog's tables have changed, so a build from them is never taken for current.
        staging = (
            staging_fingerprint(data, settings["insulin_itemid"], settings["wards"], settings["source"])
            if data
            else uuid4().hex
        )
        whole = fingerprint(FORMAT_VERSION, staging, settings, label, project_digest())
        previous = previous_build(run)
        run.create()
        with run.locked():
            if previous.get("fingerprint") == whole and (not spark or previous.get("engine") == Target.SPARK):
                return False
            read_sources = bool(spark) or previous.get("staging_fingerprint") != staging
            engine = Target.SPARK if spark else Target.DUCKDB
            info = {"fingerprint": whole, "staging_fingerprint": staging, "engine": engine, **label}
            with replacing_warehouse(run, info, keep_staging=not read_sources) as scratch:
                chosen = [*(() if settings["wards"] else _WITHOUT_WARD_SEEDS), "--vars", as_dbt_argument(variables)]
                where = data, scratch, run.folder.resolve()
                results = run_dbt([*_BUILD, *(() if read_sources else _WITHOUT_STAGING), *chosen], *where, spark)
                info["warnings"] = stop_on_failure(results, scratch, run)
                if spark:
                    stop_on_failure([*results, *run_dbt([*_DEFINE_VIEWS, *chosen], *where)], scratch, run)
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise TitrantError(f"The warehouse could not be built. {error}") from None
    return True


def _refuse_unusable(data: Path | None, spark: Spark | None) -> None:
    if bool(data) == bool(spark and spark.schemas):
        raise TitrantError("Give either --data or --mimic, or --schemas with --target spark.")
    if data:
        require_folder(data)
    if spark:
        spark.check()
