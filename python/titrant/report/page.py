"""Writes RUN/report.html, which needs no other file, and each figure to RUN/figures."""

import base64
from pathlib import Path

import matplotlib

from titrant.core.config import Report
from titrant.core.files import replacing
from titrant.core.origin import Origin
from titrant.core.outputs import FIGURE, REPORT, guard
from titrant.core.progress import log
from titrant.core.run import Run
from titrant.presentation.render import as_html
from titrant.presentation.style import ORANGE, STYLE, as_svg
from titrant.report import comparison, provenance
from titrant.report.figures import FIGURES
from titrant.report.material import Material
from titrant.warehouse.reader import open_warehouse

# Each has a template of its name in presentation/templates/report.
SECTIONS = {
    "summary": "In brief",
    "attrition": "Who was left out",
    "cohort": "The patients",
    "control": "Glucose control",
    "episodes": "Episodes and doses",
    "cloning": "Imitating the clinicians",
    "values": "What each policy is worth",
    "outcomes": "Time in range and lows",
    "limits": "Limits of the design",
    "quality": "Data quality",
    "learning": "Learning curves",
    "doses": "What each policy would do",
    "safety": "Safety audit",
    "truth": "True values",
    "repeat": "To repeat this run",
}


def write_report(run: Run, settings: Report, seed: int | None = None) -> Path:
    """Write the report of whatever the run holds so far, and return its path."""
    files, drawings = {name: run.folder / "figures" / f"{name}.svg" for name in FIGURES}, dict[str, bytes]()
    guard(run.report, REPORT)
    for file in files.values():
        guard(file, FIGURE)

    def drawn(name: str) -> str:
        log.info("Writing the report: %s", name)
        figure = FIGURES[name](material)
        if warehouse.origin is not Origin.REAL:
            figure.suptitle(
                f"{warehouse.origin.capitalize()} patients", x=0.995, ha="right", color=ORANGE, fontsize=8.5
            )
        drawings[name] = as_svg(figure)
        return base64.b64encode(drawings[name]).decode()

    with open_warehouse(run) as warehouse, run.locked(), matplotlib.rc_context(STYLE):
        material = Material(run, warehouse, settings, seed)
        tools = {
            "drawn": drawn,
            "hide": material.hide,
            "glucose": material.glucose,
            "comparison": comparison,
            "provenance": provenance,
        }
        page = as_html(
            "report/page.html",
            sections=SECTIONS,
            report=material,
            warehouse=warehouse,
            origin=warehouse.origin,
            **tools,
        )
        for path, content in {
            **{files[name]: svg for name, svg in drawings.items()},
            run.report: page.encode(),
        }.items():
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        for outdated in files.keys() - drawings.keys():
            files[outdated].unlink(missing_ok=True)
    return run.report
