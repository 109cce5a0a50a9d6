"""Writes a validation's results.json, and its report, which can be shared."""

from pathlib import Path

from titrant.core.config import Report
from titrant.core.files import write_json
from titrant.core.run import Run
from titrant.evaluation.results import Results
from titrant.report.files import write_page
from titrant.report.material import Material
from titrant.warehouse.reader import open_warehouse

_SECTIONS = {
    "validation": "In brief",
    "traits": "How the hospitals differ",
    "outcomes": "Time in range and lows",
    "groups": "For whom",
    "sites": "By site",
    "transfer": "Values, and imitating the clinicians",
    "safety": "Safety audit",
    "quality": "Data quality",
    "evidence": "How well the records cover each policy",
    "truth": "True values",
}


def write_validation(folder: Path, results: Results, other: Run, settings: Report) -> None:
    with open_warehouse(other) as warehouse:
        material = Material(other, warehouse, settings)
        material.results = results
        are_few = results.patients["test"] < material.hide.smallest
        sections = {name: title for name, title in _SECTIONS.items() if not (are_few and name == "safety")}
        write_json(folder / "results.json", results.model_dump(mode="json"))
        write_page(folder / "report.html", material, sections)
