"""A study's report."""

from pathlib import Path

from titrant.core.config import Report
from titrant.core.outputs import REPORT, guard
from titrant.core.run import Run
from titrant.report.files import write_page
from titrant.report.material import Material
from titrant.warehouse.reader import open_warehouse

# What a clinician asks comes first, and then what a reviewer does.
SECTIONS = {
    "summary": "In brief",
    "outcomes": "Time in range and lows",
    "groups": "For whom",
    "doses": "What each policy would do",
    "safety": "Safety audit",
    "control": "Glucose control",
    "cohort": "The patients",
    "attrition": "Who was left out",
    "values": "What each policy is worth",
    "evidence": "How well the records cover each policy",
    "truth": "True values",
    "limits": "Limits of the design",
    "episodes": "Episodes and doses",
    "quality": "Data quality",
    "cloning": "Imitating the clinicians",
    "learning": "Learning curves",
    "methods": "Methods",
    "repeat": "To repeat this run",
}


def write_report(run: Run, settings: Report, seed: int | None = None) -> Path:
    """Write the report of whatever the run holds so far, and return its path."""
    guard(run.report, REPORT)
    with open_warehouse(run) as warehouse, run.locked():
        write_page(run.report, Material(run, warehouse, settings, seed), SECTIONS)
    return run.report
