"""Writes a report's page, which needs no other file, with each figure as SVG and each table as CSV."""

import base64
import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree import ElementTree

import matplotlib

from titrant.core.files import replacing
from titrant.core.origin import Origin
from titrant.core.outputs import FIGURE, TABLE, guard
from titrant.core.progress import log
from titrant.presentation.render import as_html
from titrant.presentation.style import ORANGE, STYLE, as_svg
from titrant.presentation.wording import MINUS
from titrant.report import comparison, provenance
from titrant.report.figures import FIGURES
from titrant.report.material import Material

# XML cannot hold these, and a hospital's own names can.
_CONTROL_CHARACTERS = r"[\x00-\x1f]"


def write_page(path: Path, material: Material, sections: Mapping[str, str]) -> None:
    """Each section has a template of its name in presentation/templates/report."""
    folder, origin, files = path.parent / "figures", material.warehouse.origin, dict[Path, bytes]()
    earlier = {folder / f"{name}.svg": FIGURE for name in FIGURES} | dict.fromkeys(folder.glob("table-*-*.csv"), TABLE)
    for file, output in earlier.items():
        guard(file, output)

    def drawn(name: str) -> str:
        log.info("Writing the report: %s", name)
        figure = FIGURES[name](material)
        if origin is not Origin.REAL:
            figure.suptitle(f"{origin.capitalize()} patients", x=0.995, ha="right", color=ORANGE, fontsize=8.5)
        svg = files[folder / f"{name}.svg"] = as_svg(figure)
        return base64.b64encode(svg).decode()

    tools = {"drawn": drawn, "hide": material.hide, "glucose": material.glucose, "warehouse": material.warehouse}
    tools |= {"comparison": comparison, "provenance": provenance}
    with matplotlib.rc_context(STYLE):
        page = as_html("report/page.html", sections=sections, report=material, origin=origin, **tools)
    files |= {folder / f"table-{name}.csv": content for name, content in _tables(page, origin)}
    for file, content in (files | {path: page.encode()}).items():
        with replacing(file) as scratch:
            scratch.write_bytes(content)
    for outdated in earlier.keys() - files.keys():
        outdated.unlink(missing_ok=True)


def _tables(page: str, origin: Origin) -> Iterator[tuple[str, bytes]]:
    """The tables are read back from the page, so that a file hides just what the page hides."""
    for name, section in re.findall(r'<section id="(\w+)">(.*?)</section>', re.sub(_CONTROL_CHARACTERS, " ", page)):
        figures = (each for each in re.findall(r"<figure>.*?</figure>", section) if "<table" in each)
        for place, figure in enumerate(map(ElementTree.XML, figures), start=1):
            rows = [[_as_text(cell) for cell in row] for row in figure.iter("tr")]
            about = ". ".join(_as_text(each).rstrip(".") for each in figure if each.tag != "div")
            rows.append([f"# From titrant's report of {origin} patients. Not for patient care. {about}."])
            csv.writer(text := io.StringIO()).writerows(row + [""] * (len(rows[0]) - len(row)) for row in rows)
            yield f"{name}-{place}", text.getvalue().encode("utf-8-sig")


def _as_text(element: ElementTree.Element) -> str:
    """A spreadsheet would run a cell that starts like a formula, unless it is only a number."""
    cell = " ".join("".join(element.itertext()).split()).replace(MINUS, "-")
    return f"'{cell}" if re.match(r"[=@]|[+-](?![\d.,]+%?$)", cell) else cell
