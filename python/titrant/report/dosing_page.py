"""Writes a distilled table: as CSV, and beside it as one page to print."""

from itertools import pairwise
from pathlib import Path

from titrant.core.files import fingerprint, replacing
from titrant.core.outputs import DOSING_PAGE, DOSING_TABLE, guard, refuse_to_replace
from titrant.evaluation.results import Results
from titrant.policies.table import ANY, Band, Change, DosingTable, Row
from titrant.policies.table_file import as_csv
from titrant.presentation.render import as_html
from titrant.presentation.wording import Glucose


def guard_table(path: Path, *, force: bool) -> None:
    """People edit these tables, so one is replaced only while its last line still vouches for the rest."""
    guard(path, DOSING_TABLE, force=force)
    guard(path.with_suffix(".html"), DOSING_PAGE, force=force)
    text = path.read_text("utf-8", "replace") if path.exists() and not force else ""
    if text and text != _signed(text.rpartition("# Distilled")[0]):
        refuse_to_replace(path, DOSING_TABLE.name, has_force=True)


def write_table(path: Path, table: DosingTable, results: Results) -> None:
    page = as_html(
        "dosing_table.html",
        grids=grids(table),
        name=table.name,
        imitated=table.imitates,
        results=results,
        glucose=Glucose(table.glucose_unit),
    )
    for file, text in {path: _signed(as_csv(table)), path.with_suffix(".html"): page}.items():
        with replacing(file) as scratch:
            scratch.write_text(text, "utf-8")


def grids(table: DosingTable) -> dict[Band, tuple[list[Band], dict[Band, list[Change]]]]:
    """For each band of the rate: its bands of trend, and for each band of glucose the change at each of those."""

    def bands(rows: list[Row], quantity: str) -> list[Band]:
        return list(pairwise(sorted({*ANY, *(edge for row in rows for edge in getattr(row, quantity))})))

    def holds(outer: Band, inner: Band) -> bool:
        return outer[0] <= inner[0] and inner[1] <= outer[1]

    found = {}
    for rate in bands(list(table.rows), "rate"):
        rows = [row for row in table.rows if holds(row.rate, rate)]
        trends, lines = bands(rows, "trend"), {}
        for glucose in bands(rows, "glucose"):
            own = [row for row in rows if holds(row.glucose, glucose)]
            lines[glucose] = [
                next((row.change for row in own if holds(row.trend, each)), Change("units")) for each in trends
            ]
        found[rate] = trends, lines
    return found


def _signed(text: str) -> str:
    return f"{text}# Distilled by titrant. Research only: not for patient care. Checksum {fingerprint(text)[:8]}\n"
