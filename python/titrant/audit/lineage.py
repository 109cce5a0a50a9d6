"""dbt's documentation site as one file: the project's lineage, and the columns that a run's warehouse has."""

import json
import re
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import UndefinedError

from titrant.core.choices import Source
from titrant.core.errors import TitrantError
from titrant.core.files import replacing
from titrant.core.outputs import DOCS, guard
from titrant.core.run import Run
from titrant.presentation.render import as_text
from titrant.warehouse.dbt import read_manifest
from titrant.warehouse.reader import open_warehouse
from titrant.warehouse.templates import Templates

# dbt's page carries a tracker, which the manifest turns off. This has the browser refuse any request regardless.
_NO_REQUESTS = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:\">"
    '<link rel="icon" href="data:,">'
)
# dbt's page asks for icons at addresses that are unfilled templates, and cuts descriptions off after a word or two.
_MENDS = {
    r'<link rel="shortcut icon"[^>]*>': "",
    r'<use xlink:href="\{\{': '<use ng-attr-href="{{',
    r"text-overflow: ellipsis; overflow-x: hidden; white-space: nowrap; max-width: 1px;": "min-width: 22em;",
}
_COLUMNS = """
    select table_name, table_type, column_name, data_type, ordinal_position
    from information_schema.columns
    inner join information_schema.tables using (table_catalog, table_schema, table_name)
    where table_catalog = current_database() and table_schema = 'main'
"""


def write_docs(run: Run, path: Path, *, force: bool = False) -> list[str]:
    """Write the page, and return the models that this warehouse lacks."""
    guard(path, DOCS, force=force)
    with open_warehouse(run) as warehouse:
        columns = warehouse.database.execute(_COLUMNS).fetchall()
        manifest = read_manifest(
            {"wards": warehouse.has("domain_wards"), "importing": "imported" in warehouse.build_info}
            | {"source": warehouse.settings.get("source", Source.MIMIC_IV)}
        )
        _compile(manifest, warehouse.settings)
    catalog = _catalog(manifest, columns)
    absent = sorted(
        node["name"]
        for key, node in manifest["nodes"].items()
        if node["resource_type"] == "model"
        and node["config"]["materialized"] != "ephemeral"
        and key not in catalog["nodes"]
    )
    manifest["docs"]["doc.dbt.__overview__"]["block_contents"] = as_text("lineage.md", absent=absent)
    with replacing(path) as scratch:
        scratch.write_text(_page(manifest, catalog), encoding="utf-8")
    return absent


def _compile(manifest: dict[str, Any], settings: dict[str, str]) -> None:
    """Give each model its SQL under the run's vars. One that reads files has none, since it would name local paths."""
    variables: dict[str, Any] = dict(settings)
    for name, text in settings.items():
        with suppress(ValueError):
            variables[name] = json.loads(text)
    templates = Templates(variables=variables)
    for node in manifest["nodes"].values():
        if node["resource_type"] == "model":
            with suppress(UndefinedError):
                node["compiled_code"] = re.sub(r"\n\s*\n", "\n", templates.render(node["raw_code"])).strip()


def _catalog(manifest: dict[str, Any], columns: list[tuple[Any, ...]]) -> dict[str, Any]:
    """Return names and types in the layout of dbt's catalog.json."""
    tables: dict[str, Any] = {}
    for table, kind, name, data_type, index in columns:
        metadata = {"type": kind, "schema": "main", "name": table}
        entry = tables.setdefault(table, {"metadata": metadata, "columns": {}, "stats": {}})
        entry["columns"][name] = {"name": name, "type": data_type, "index": index}
    nodes = {
        key: tables[node["name"]] | {"unique_id": key}
        for key, node in manifest["nodes"].items()
        if node["resource_type"] in ("model", "seed") and node["name"] in tables
    }
    return {"metadata": {}, "nodes": nodes, "sources": {}}


def _page(manifest: dict[str, Any], catalog: dict[str, Any]) -> str:
    page = Path(str(distribution("dbt-core").locate_file("dbt/task/docs/index.html"))).read_text("utf-8")
    for pattern, mended in _MENDS.items():
        page = re.sub(pattern, mended, page)
    # With `<` escaped, no text in the JSON can close the script that holds it.
    parts = {
        '<meta charset="utf-8">': f'<meta charset="utf-8">{_NO_REQUESTS}',
        '"CATALOG.JSON INLINE DATA"': json.dumps(catalog).replace("<", "\\u003c"),
        '"MANIFEST.JSON INLINE DATA"': json.dumps(manifest).replace("<", "\\u003c"),
    }
    for marker, content in parts.items():
        if marker not in page:
            raise TitrantError("This version of dbt has a documentation page that titrant cannot fill in.")
        page = page.replace(marker, content, 1)
    return page
