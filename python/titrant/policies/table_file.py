"""A dosing table as CSV. docs/dosing-tables.md gives the format."""

import math
import os
import re
from pathlib import Path

import numpy as np

from titrant.core.spreadsheet import Line, as_number, parse_sheet, read_text
from titrant.policies.table import ANY, QUANTITIES, Band, Change, DosingTable, Row

COLUMNS = (*(f"{name}_{end}" for name in QUANTITIES for end in ("from", "below")), "change")
HIGHEST_MMOL_L = 35
"""No meter reads more."""
_LOWEST_MG_DL, _OFF = 25, 0.1
_LAST_DIGIT, _RAISES_FROM = {"mg/dL": 1, "mmol/L": 0.1}, {"mg/dL": 140, "mmol/L": 7.7}
_MOST_THRESHOLDS = 200
_SIGNS = {"up": "+", "down": "-", "set": "="}


def read_table(path: str | os.PathLike[str]) -> DosingTable:
    """Return the dosing table in a CSV file, as a policy."""
    return parse_table(read_text(file := Path(path).expanduser()), file.name)


def parse_table(text: str, name: str) -> DosingTable:
    lines = (sheet := parse_sheet(text, name, COLUMNS)).lines
    rows = [Row(_band(each, "glucose"), _band(each, "trend"), _band(each, "rate"), _change(each)) for each in lines]
    unit = sheet.glucose_unit or "mg/dL"
    for check in (_refuse_other_unit, _refuse_idle_rows_and_slits, _refuse_lost_signs):
        check(rows, lines, unit)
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


def _refuse_other_unit(rows: list[Row], lines: list[Line], unit: str) -> None:
    """0, 1 and 999 are often written for no limit."""
    for row, line in zip(rows, lines, strict=True):
        if unit == "mg/dL" and any(1 < each < _LOWEST_MG_DL for each in row.glucose):
            raise line.fault("a threshold is too low for mg/dL. For mmol/L, add a first line `# glucose in mmol/L`.")
        if unit == "mmol/L" and any(HIGHEST_MMOL_L < each < 999 for each in row.glucose):
            raise line.fault("a threshold is too high for mmol/L, which is this table's unit.")


def _refuse_idle_rows_and_slits(rows: list[Row], lines: list[Line], unit: str) -> None:
    """The thresholds cut all states into boxes. A row applies if it is the first to reach some box."""
    bands = np.array([row[:3] for row in rows])
    bands[:, [0, 2]] = bands[:, [0, 2]].clip(0)
    edges = [np.unique(bands[:, place]) for place in range(len(QUANTITIES))]
    if max(map(len, edges)) > _MOST_THRESHOLDS:
        raise lines[-1].fault(f"a table can have at most {_MOST_THRESHOLDS} different thresholds on one quantity.")
    is_reached = np.zeros([len(each) for each in edges], bool)
    boxes = [tuple(slice(*each.searchsorted(band)) for each, band in zip(edges, own, strict=True)) for own in bands]
    for own, line in zip(boxes, lines, strict=True):
        if is_reached[own].all():
            raise line.fault("this row can never apply, since the rows above it match all that it does.")
        is_reached[own] = True
    # On paper one band ends at 69 and the next begins at 70.
    is_slit = np.diff(edges[0], append=np.nan) <= 1.001 * _LAST_DIGIT[unit]
    for (glucose, *rest), line in zip(boxes, lines, strict=True):
        if is_slit[end := glucose.stop] and (is_reached[end + 1, *rest] & ~is_reached[end, *rest]).any():
            raise line.fault(
                f"a reading of {edges[0][end]:g} falls between this row and the next band, since glucose_below leaves "
                f"out its own value. Write {edges[0][end + 1]:g}."
            )


def _refuse_lost_signs(rows: list[Row], lines: list[Line], unit: str) -> None:
    """Excel saves both +2 and =2 as 2. That is read as +2 only where a rise is what a protocol would mean."""
    unsigned = [
        (row, line)
        for row, line in zip(rows, lines, strict=True)
        if line.cells["change"][0] in "0123456789.," and row.rate[1] > _OFF and row.trend == ANY
    ]
    is_sliding_scale = all(row.trend == ANY for row in rows) and (
        len(unsigned) > 1 or all(row.change.amount >= 0 for row in rows)
    )
    for row, line in unsigned:
        if is_sliding_scale or row.glucose[0] < _RAISES_FROM[unit]:
            raise line.fault(
                "this change has no sign, perhaps because Excel dropped it. Write up, down or set before it."
            )
