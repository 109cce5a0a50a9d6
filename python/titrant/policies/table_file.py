"""A dosing table as CSV. docs/dosing-tables.md gives the format."""

import math
import os
import re
from pathlib import Path

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.spreadsheet import Line, as_number, parse_sheet, read_text
from titrant.policies.table import ANY, QUANTITIES, Band, Change, DosingTable, Row

COLUMNS = (*(f"{name}_{end}" for name in QUANTITIES for end in ("from", "below")), "change")
HIGHEST_MMOL_L = 35
"""No meter reads more in mmol/L, and no protocol in mg/dL has every threshold below it."""
_MOST_THRESHOLDS = 200
_SIGNS = {"up": "+", "down": "-", "set": "="}


def read_table(path: str | os.PathLike[str]) -> DosingTable:
    """Return the dosing table in a CSV file, as a policy."""
    return parse_table(read_text(file := Path(path).expanduser()), file.name)


def parse_table(text: str, name: str) -> DosingTable:
    lines = (sheet := parse_sheet(text, name, COLUMNS)).lines
    rows = [Row(_band(each, "glucose"), _band(each, "trend"), _band(each, "rate"), _change(each)) for each in lines]
    edges, unit = [each for row in rows for each in row.glucose if 0 < each < math.inf], sheet.glucose_unit or "mg/dL"
    if edges and unit == "mg/dL" and max(edges) < HIGHEST_MMOL_L:
        raise TitrantError(f"The thresholds in {name} are too low for mg/dL. Add a first line `# glucose in mmol/L`.")
    if edges and unit == "mmol/L" and min(edges) > HIGHEST_MMOL_L:
        raise TitrantError(f"The thresholds in {name} are too high for mmol/L. Delete the line that names that unit.")
    _refuse_idle_rows(rows, lines)
    _refuse_lost_equals_signs(rows, lines)
    return DosingTable(tuple(rows), unit, name.removesuffix(".csv"))


def as_csv(table: DosingTable) -> str:
    def cells(row: Row) -> list[str]:
        edges = (np.format_float_positional(each, trim="-") * math.isfinite(each) for band in row[:3] for each in band)
        return [*edges, str(row.change)]

    unit = [f"# glucose in {table.glucose_unit}"] * (table.glucose_unit != "mg/dL")
    return "\n".join([*unit, *map(",".join, [COLUMNS, *map(cells, table.rows)]), ""])


def _band(line: Line, quantity: str) -> Band:
    low, high = (line.number(f"{quantity}_{end}") for end in ("from", "below"))
    low, high = ANY[0] if low is None else low, ANY[1] if high is None else high
    if high <= (low if quantity == "trend" else max(low, 0)):
        raise line.fault(
            f"this row can never apply, since no {quantity} is from {quantity}_from and below {quantity}_below."
        )
    return low, high


def _change(line: Line) -> Change:
    text = re.sub(r"\s", "", line.cells.get("change", "").lower())
    if text in ("stop", "maintain"):
        return Change("stop" if text == "stop" else "units")
    parts = re.fullmatch(r"(up|down|set|[-+=]?)([\d.,]+)(%?)", text)
    amount, sign = (as_number(parts[2]), _SIGNS.get(parts[1], parts[1])) if parts else (None, "")
    if not parts or amount is None or (sign == "=" and parts[3]) or (sign == "-" and parts[3] and amount > 100):
        raise line.fault(
            "change must be like +1.5, -50%, =2, stop or maintain. In Excel write up 1.5, down 50% or set 2."
        )
    return Change("rate" if sign == "=" else "percent" if parts[3] else "units", -amount if sign == "-" else amount)


def _refuse_idle_rows(rows: list[Row], lines: list[Line]) -> None:
    """The thresholds cut all states into boxes. A row applies if it is the first to reach some box."""
    bands = np.array([row[:3] for row in rows])
    bands[:, [0, 2]] = bands[:, [0, 2]].clip(0)
    edges = [np.unique(bands[:, place]) for place in range(len(QUANTITIES))]
    if max(map(len, edges)) > _MOST_THRESHOLDS:
        raise lines[-1].fault(f"a table can have at most {_MOST_THRESHOLDS} different thresholds on one quantity.")
    is_reached = np.zeros([len(each) for each in edges], bool)
    for own, line in zip(bands, lines, strict=True):
        boxes = tuple(slice(*np.searchsorted(each, band)) for each, band in zip(edges, own, strict=True))
        if is_reached[boxes].all():
            raise line.fault("this row can never apply, since the rows above it match all that it does.")
        is_reached[boxes] = True


def _refuse_lost_equals_signs(rows: list[Row], lines: list[Line]) -> None:
    """Excel saves both +2 and =2 as 2, which is read as +2. In a table that never lowers a rate, =2 is as likely."""
    if any(row.change.amount < 0 for row in rows):
        return
    for row, line in zip(rows, lines, strict=True):
        is_by_glucose_alone = row.trend == ANY and row.rate[1] == math.inf
        if is_by_glucose_alone and as_number(text := line.cells["change"]) is not None and text[0] != "+":
            raise line.fault(
                f"{text} could be a rise or a new rate, since Excel drops both + and =. Write up {text} or set {text}."
            )
