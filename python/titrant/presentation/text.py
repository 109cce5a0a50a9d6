"""Rows as plain text and as CSV, in which text from the data stays text."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def cell(value: Any) -> str:
    """Return a value as one line that a terminal will show and not obey."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "auto" if value.second or value.microsecond else "minutes")
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in str(value))


def text_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Lines are never wrapped, so that an id can be copied and a row found with grep."""
    columns = []
    for index, heading in enumerate(headings):
        cells = [cell(heading), *(cell(row[index]) for row in rows)]
        width = max(map(len, cells))
        align = str.rjust if any(type(row[index]) in (int, float, Decimal) for row in rows) else str.ljust
        columns.append([align(text, width) for text in (cells[0], "-" * width, *cells[1:])])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def aligned(rows: str) -> str:
    """Lay out lines of cells that each end in a tab, the headings first, to the width of the terminal."""
    headings, *lines = (line.lstrip(" ").split("\t")[:-1] for line in rows.splitlines() if "\t" in line)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    is_short = max((len(line[0]) for line in lines), default=0) <= (40 if len(headings) < 5 else 16)
    table.add_column(headings[0], overflow="fold", no_wrap=is_short)
    for heading in headings[1:]:
        table.add_column(heading, justify="right", overflow="fold")
    for line in lines:
        table.add_row(*line)
    # Names are the user's text, not markup.
    console = Console(markup=False, emoji=False, highlight=False, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get()


def write_csv(file: TextIO, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_inert, headings))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Numbers stay numbers."""
    if isinstance(value, str) and (value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS)):
        return f"'{value}"
    return value
