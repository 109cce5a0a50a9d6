"""Reads a small table that a person typed into a spreadsheet and saved as CSV."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from titrant.core.errors import TitrantError

MOST_ROWS, _MOST_BYTES = 1000, 1_000_000
_NOTES = ("", "note", "notes", "comment", "comments")
_NUMBER = r"[+-]?(\d+([.,]\d*)?|[.,]\d+)"


@dataclass(frozen=True)
class Line:
    place: str
    """The file and the line, as a message begins."""
    cells: dict[str, str]
    """By column, without the blank ones."""

    def fault(self, message: str) -> TitrantError:
        return TitrantError(f"{self.place}: {message}")

    def number(self, column: str) -> float | None:
        if column not in self.cells:
            return None
        if (number := as_number(self.cells[column])) is None:
            raise self.fault(f"{column} must be a number such as 1.5, or blank.")
        return number


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    lines: list[Line]
    glucose_unit: str | None
    """From a line such as `# glucose in mmol/L`."""


def as_number(text: str) -> float | None:
    """A comma is a decimal mark, unless it could mark thousands."""
    is_number = re.fullmatch(_NUMBER, text, re.ASCII) and not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text)
    return float(text.replace(",", ".")) if is_number and len(text) < 30 else None


def read_text(path: Path) -> str:
    if not path.is_file():
        raise TitrantError(f"There is no file {path}.")
    if path.stat().st_size > _MOST_BYTES:
        raise TitrantError(f"{path} is larger than 1 MB, which is too large for a typed-in table.")
    # Only a note can hold letters that an older Excel saves in another encoding.
    if "\0" in (text := path.read_text("utf-8-sig", "replace")):
        raise TitrantError(f"{path} is not CSV text. In the spreadsheet, save it as CSV UTF-8.")
    return text


def parse_sheet(text: str, name: str, known: Collection[str]) -> Sheet:
    """Lines that begin with # are comments, and the first other one names the columns."""
    header = next((line for line in text.splitlines() if not re.match(r'[\s",;]*(#|sep=|$)', line)), "")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=max(",;\t", key=header.count), strict=True)
    columns, lines, units = list[str](), list[Line](), set[str]()
    try:
        for row in reader:
            line, cells = Line(f"{name}, line {reader.line_num}", {}), [*map(_cleaned, row)]
            if not any(cells) or cells[0].startswith("sep="):
                continue
            if cells[0].startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]?|#{2,}", cells[0]):  # Not Excel's #REF!
                units |= _unit_in(" ".join(cells), line)
            elif not columns:
                columns = _columns(cells, known, line)
            else:
                lines.append(_line(line, columns, cells))
    except csv.Error:
        raise TitrantError(f"{name}, line {reader.line_num}: a quote is out of place, or a cell too long.") from None
    if not 0 < len(lines) <= MOST_ROWS:
        raise TitrantError(
            f"{name} must have a header and 1 to {MOST_ROWS:,} rows. Its columns can be {', '.join(known)}."
        )
    if len(units) > 1:
        raise TitrantError(f"{name} says both that glucose is in mg/dL and that it is in mmol/L.")
    return Sheet(columns, lines, units.pop() if units else None)


def _cleaned(cell: str) -> str:
    """Spreadsheets mark text with an apostrophe, and word processors turn a minus into a dash."""
    return re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", cell).strip().removeprefix("'")


def _unit_in(comment: str, line: Line) -> set[str]:
    if stated := re.match(r"#\s*glucose\s+in\s+(mg|mmol)\s*/\s*d?l\b", comment, re.I):
        return {"mg/dL" if stated[1].lower() == "mg" else "mmol/L"}
    if "mmol" in comment.lower():
        raise line.fault("to change the unit, write exactly `# glucose in mmol/L`. No other comment may mention mmol.")
    return set()


def _columns(cells: list[str], known: Collection[str], line: Line) -> list[str]:
    columns = [re.sub(r"[^a-z0-9]+", "_", cell.lower()).strip("_") for cell in cells]
    for place, column in enumerate(columns, start=1):
        if column not in (*known, *_NOTES):  # With no header this is a patient's value, so it is not quoted.
            raise line.fault(f"column {place} of the header has none of the names {', '.join(known)} and note.")
        if column in known and columns.count(column) > 1:
            raise line.fault(f"two columns are named {column}.")
    return columns


def _line(line: Line, columns: list[str], cells: list[str]) -> Line:
    named = [(column, cell) for column, cell in zip(columns + [""] * len(cells), cells, strict=False) if cell]
    if any(not column or (column in _NOTES and cell.isdigit()) for column, cell in named):
        raise line.fault("a number or a word has no column of its own. Between commas, write decimals with a dot.")
    return Line(line.place, {column: cell for column, cell in named if column not in _NOTES})
