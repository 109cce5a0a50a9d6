"""Writes a validation's results.json, and its report, which can be shared."""

from pathlib import Path

from titrant.core.config import Report
from titrant.core.files import replacing, write_json
from titrant.core.run import Run
from titrant.evaluation.results import Results
from titrant.presentation.render import as_html
from titrant.report.material import Material
from titrant.warehouse.reader import open_warehouse

# Each has a template of its name in presentation/templates/report.
_SECTIONS = {
    "validation": "In brief",
    "traits": "How the hospitals differ",
    "outcomes": "Time in range and lows",
    "sites": "By site",
    "transfer": "Values, and imitating the clinicians",
    "safety": "Safety audit",
    "quality": "Data quality",
    "truth": "True values",
}


def write_validation(folder: Path, results: Results, other: Run, settings: Report) -> None:
    with open_warehouse(other) as warehouse:
        material = Material(other, warehouse, settings)
        material.results = results
        tools = {"hide": material.hide, "glucose": material.glucose, "warehouse": warehouse, "origin": warehouse.origin}
        are_few = results.patients["test"] < material.hide.smallest
        sections = {name: title for name, title in _SECTIONS.items() if not (are_few and name == "safety")}
        page = as_html("report/page.html", sections=sections, report=material, **tools)
    write_json(folder / "results.json", results.model_dump(mode="json"))
    with replacing(folder / "report.html") as scratch:
        scratch.write_text(page, "utf-8")
