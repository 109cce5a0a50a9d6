"""A quick look at the source files, through the macros and staging models that a build uses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb

from titrant.core.choices import Source
from titrant.core.errors import TitrantError
from titrant.warehouse.delimited import inspect_file
from titrant.warehouse.failures import why_unreadable
from titrant.warehouse.project import PROJECT_DIR, file_models, source_tables
from titrant.warehouse.reader import Row, Warehouse
from titrant.warehouse.sources import require_folder
from titrant.warehouse.templates import Templates
from titrant.warehouse.variables import resolve_variables

_MOST_SUGGESTIONS = 30
_WORDS_FOR = {
    "Bedside Glucose": r"\b(bm|cbg|accu-?che?c?k|glucometer)\b|(poc|finger|capill|bedside).*gluc|gluc.*(poc|finger)",
    "Regular Insulin": r"actrapid|[hn][uo][mv][uo]lin [rs]\b|insulin.*(drip|infusion|regular|\biv\b)|^insulin$",
    "Potassium": r"^k\+?$",
    "Sodium": r"^na\+?$",
    "Noradrenaline": "norepi",
    "Urea": r"\bbun\b",
}
# Which patients are wanted is not known from a file's first rows, so all of those rows are held to the same standard.
_ON_A_SAMPLE = """
    {% macro read_source(table) %} from ({{ source_as_text(table) }}) limit {{ sampled_rows }} {% endmacro %}
    {% macro is_among(value, query) %}
        {{ 'true' if source_prefix() == 'mimic' else in_query(value, query, if_null=false) }}
    {% endmacro %}
    {% macro is_of_tables_insulin_patient() %} true {% endmacro %}
    {% macro is_of_eicu_insulin_patient() %} true {% endmacro %}
    {% macro may_be_carevue_insulin_patient() %} true {% endmacro %}
    {% macro may_be_insulin_patient() %} true {% endmacro %}
    {% macro may_be_wanted_item() %} true {% endmacro %}
    {% macro duckdb__csv_layout(file) %} {% do return(layout_of_first_rows(file)) %} {% endmacro %}
"""


@dataclass(frozen=True)
class Finding:
    """What was found of one source table."""

    table: str
    file: str | None
    size_bytes: int
    has_rows: bool
    fault: str | None


@dataclass(frozen=True)
class Checked:
    tables: list[Finding]
    sampled_rows: int
    unrecognised: list[Row] = field(default_factory=list)
    lacking: list[Row] = field(default_factory=list)
    suggested_names: dict[str, str] = field(default_factory=dict)
    """For each local name that is not recognised, the nearest of ours, or nothing."""


def check_sources(data: Path, variables: Mapping[str, Any] | None = None) -> Checked:
    """Find each table and read its header and first rows. Unlike a build, go on past a fault."""
    require_folder(data)
    settings = resolve_variables(variables or {})
    source, wards = settings["source"], settings["wards"]
    # A hospital's own names and units can be anywhere in its files.
    tables, rows = source_tables(source, wards), 1000 if source == Source.MIMIC_IV else 1_000_000
    # With no temporary directory, DuckDB writes nothing anywhere.
    with duckdb.connect(config={"temp_directory": "", "autoinstall_known_extensions": False}) as database:
        database.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
        made = Warehouse(database)

        def ref(name: str) -> str:
            """Make a seed or a model when it is first asked for. Those that read a file are made in their turn."""
            if not made.has(name) and name not in ("stg_file_checks", *readers):
                seed = next(PROJECT_DIR.glob(f"seeds/**/{name}.csv"), None)
                (database.read_csv(str(seed)) if seed else database.sql(templates.model(name))).to_table(name)
            return name

        prefix, readers = Templates(variables=settings).call("source_prefix"), _readers(source, wards)
        context = _dbt_context(database, data.resolve(), prefix, tables) | {"ref": ref, "sampled_rows": rows}
        templates = Templates(context, _ON_A_SAMPLE, settings)
        findings = [
            _check_table(table, [model for model, read in readers.items() if read == table], templates, database)
            for table in dict.fromkeys(each["name"] for each in tables)
        ]
        if any(found.fault for found in findings):
            return Checked(findings, rows)
        try:
            if source == Source.MIMIC_IV:
                ref("stg_source_checks")
                return Checked(findings, rows)
            unrecognised, lacking = (made.rows(ref(name)) for name in ("core_unrecognised", "core_lacking"))
        except duckdb.Error as error:
            raise TitrantError(why_unreadable(str(error)) or "The tables cannot be read together.") from None
        ours = {each["feature"].removesuffix(" rate").removesuffix(" bolus") for each in made.rows("int_features")}
        unrecognised.sort(key=lambda each: (-each["source_rows"], each["text"]))
        local = [each["text"] for each in unrecognised if each["kind"] == "name"][:_MOST_SUGGESTIONS]
        return Checked(findings, rows, unrecognised, lacking, {name: _nearest(name, ours) for name in local})


def _nearest(local: str, ours: set[str]) -> str:
    """A name of ours that shares a word with the local one goes before one that is only spelt alike."""
    for name in (name for name, pattern in _WORDS_FOR.items() if re.search(pattern, local.lower())):
        return name
    words = set(re.findall(r"[a-z]{4,}", local.lower()))
    sharing = {name for name in ours if words & set(name.lower().split())}
    by_spelling = {name.lower(): name for name in sorted(sharing or ours)}
    return next(
        (by_spelling[each] for each in get_close_matches(local.lower(), by_spelling, 1, 0 if sharing else 0.7)), ""
    )


def _check_table(table: str, models: list[str], templates: Templates, database: duckdb.DuckDBPyConnection) -> Finding:
    name, size, has_rows, fault = None, 0, False, None
    try:
        file = templates.call("locate_source", table)
        name, size = file["name"] if file["paths"] else None, sum(Path(path).stat().st_size for path in file["paths"])
        database.execute("drop table if exists reject_errors; drop table if exists reject_scans")
        for model in models:
            database.execute(f"create table {model} as {templates.model(model)}")
        database.execute(templates.call("stop_on_rejected_lines").strip() or "select 1").fetchall()
        has_rows = any(len(database.table(model)) for model in models)
    except TitrantError as error:
        fault = str(error)
    except (duckdb.Error, OSError) as error:
        # DuckDB's own words can quote a row.
        fault = why_unreadable(str(error)) or f"{name or table} is damaged, cut short or cannot be opened."
    return Finding(table, name, size, has_rows, fault)


def _readers(source: str, wards: bool) -> dict[str, str]:
    """Return the table that each model reads."""
    files = PROJECT_DIR.glob(f"{file_models(source)}/{'**/' * wards}*.sql")
    found = {file.stem: re.search(r"source\('\w+', '(\w+)'\)", file.read_text("utf-8")) for file in files}
    return {model: read[1] for model, read in found.items() if read}


def _dbt_context(database: duckdb.DuckDBPyConnection, data: Path, prefix: str, tables: list[Row]) -> dict[str, Any]:
    """Return the parts of dbt's context that the macros in macros/sources use."""

    def run_query(sql: str) -> dict[str, Any]:
        result = database.execute(sql)
        names = [column[0] for column in result.description]
        rows = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
        columns = {name: dict(enumerate(row[name] for row in rows)) for name in names}
        return {"rows": rows, "columns": columns, "column_names": names}

    def layout_of_first_rows(file: dict[str, Any]) -> dict[str, Any]:
        return inspect_file(database, Path(file["paths"][0]), file["format"], file["columns"], whole=False)

    return {
        "layout_of_first_rows": layout_of_first_rows,
        "env_var": {"SOURCE_DIR": str(data)}.get,
        "graph": {
            "sources": {
                place: table
                | {
                    "source_name": prefix,
                    "columns": dict(enumerate(table["columns"])),
                    "tags": table.get("config", {}).get("tags", []),
                }
                for place, table in enumerate(tables)
            }
        },
        "run_query": run_query,
        "source": lambda _, table: SimpleNamespace(identifier=table),
    }
