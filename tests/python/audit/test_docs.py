"""`titrant docs`, and the descriptions that it shows."""

import json
import re

import duckdb
import pytest

from titrant.audit.lineage import write_docs
from titrant.warehouse.project import PROJECT_DIR

UNITS = {
    "_mg_dl": "mg/dL",
    "_rate": "units/h",
    "_minutes": "minutes",
    "_kg": "kg",
    "_years": "years",
    "_units": "units",
}


@pytest.fixture(scope="module")
def page(audited, tmp_path_factory):
    path, before = tmp_path_factory.mktemp("docs") / "docs.html", audited.warehouse.stat().st_mtime_ns
    assert write_docs(audited, path) == []
    assert audited.warehouse.stat().st_mtime_ns == before
    return path


def embedded(page, name):
    text = page.read_text()
    return json.JSONDecoder().raw_decode(text, re.search(rf'{name}:(?={{"metadata")', text).end())[0]


def test_every_column_of_every_mart_has_a_description_with_its_unit(page):
    manifest, catalog = embedded(page, "manifest"), embedded(page, "catalog")
    marts, gaps = [file.stem for file in PROJECT_DIR.glob("models/marts/**/*.sql")], []
    assert "decisions" in marts
    for mart in marts:
        key = f"model.titrant.{mart}"
        described = {name: column["description"] for name, column in manifest["nodes"][key]["columns"].items()}
        for column in catalog["nodes"][key]["columns"]:
            unit = next((unit for suffix, unit in UNITS.items() if f"_{column}".endswith(suffix)), "")
            if not described.get(column, "").strip() or (unit not in described[column] and column != "rate"):
                gaps.append(f"{mart}.{column}")
    assert gaps == []


def test_the_ward_models_are_shown_only_for_a_run_that_has_them(page, copied, tmp_path):
    key = "model.titrant.domain_wards"
    assert key not in embedded(page, "manifest")["nodes"]
    with duckdb.connect(copied.warehouse) as database:
        database.execute("create table domain_wards as select 1 as step")
    assert "int_ward_stays" in write_docs(copied, with_wards := tmp_path / "docs.html")
    assert "model.titrant.int_ward_steps" in embedded(with_wards, "manifest")["parent_map"][key]
    assert list(embedded(with_wards, "catalog")["nodes"][key]["columns"]) == ["step"]


def test_a_model_s_compiled_sql_shows_the_run_s_own_thresholds(copied, tmp_path):
    with duckdb.connect(copied.warehouse) as database:
        database.execute("update rule_settings set value = '[111, 222]' where name = 'glucose_band_edges'")
    write_docs(copied, changed := tmp_path / "docs.html")
    nodes = embedded(changed, "manifest")["nodes"]
    assert "< 222" in nodes["model.titrant.report_decisions"]["compiled_code"]
    assert [
        key for key, node in nodes.items() if key.startswith("model.titrant.int_") and "compiled_code" not in node
    ] == []


def test_the_page_has_no_tracking_and_no_local_path(page):
    assert embedded(page, "manifest")["metadata"]["send_anonymous_usage_stats"] is False
    assert str(PROJECT_DIR) not in page.read_text()


def test_the_page_opens_and_asks_for_nothing(page, in_browser):
    """Its content policy turns any request into a line on the console."""
    document, console = in_browser(f"{page.as_uri()}#!/model/model.titrant.decisions")
    assert "default-src 'none'" in document
    assert console == []
    shown = document.rpartition("</head>")[2]
    assert "The insulin rate just before the window closes, in units/h." in shown
    assert "BIGINT" in shown
    assert 'href="#!/model/model.titrant.int_transitions"' in shown
