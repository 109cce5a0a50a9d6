"""One patient's chart up to a decision, typed in or taken from a run, which a policy can be asked about."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.rules import BEDSIDE_GLUCOSE, INSULIN_RATE, MG_DL_PER_MMOL_L, Rules
from titrant.core.spreadsheet import Line, as_number, parse_sheet, read_text
from titrant.policies.bedside import Bedside
from titrant.policies.table_file import HIGHEST_MMOL_L
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy

_UNITS = {"glucose": None, "glucose_mg_dl": "mg/dL", "glucose_mmol_l": "mmol/L"}
_HIGHEST_RATE, _FIRST_RATE_SET_MINUTES_AGO = 100, 60
_SHORTEST_GAP, _LONGEST_GAP = timedelta(minutes=5), timedelta(hours=12)


class Entry(NamedTuple):
    minute: int
    feature: str
    value: float
    stored_minute: int


@dataclass(frozen=True)
class Case:
    minutes: list[int]
    readings_mg_dl: list[float]
    """These two are of the checks. The last is the one in question."""
    entries: list[Entry]
    """The rest of the chart, in order of time."""
    person: dict[str, float | None]
    """As `Bedside.admit` takes it."""
    glucose_unit: str = "mg/dL"

    @classmethod
    def typed(cls, path: Path, person: dict[str, float | None]) -> Self:
        """Each row is a check: its time, its reading, and the rate that was running then."""
        sheet = parse_sheet(read_text(path), path.name, ("time", "minute", *_UNITS, "rate"))
        clocks, columns = {"time", "minute"} & {*sheet.columns}, _UNITS.keys() & {*sheet.columns}
        if len(clocks) != 1 or len(columns) != 1 or "rate" not in sheet.columns:
            raise TitrantError(
                f"{path.name} needs three columns: time or minute; glucose_mg_dl or glucose_mmol_l; rate."
            )
        column = columns.pop()
        if len(units := {*filter(None, [_UNITS[column], sheet.glucose_unit])}) > 1:
            raise TitrantError(f"The first line of {path.name} and its header give glucose different units.")
        unit, minutes, entries = next(iter(units), None), _minutes(sheet.lines, clocks.pop()), list[Entry]()
        for line, set_at in zip(sheet.lines, [minutes[0] - _FIRST_RATE_SET_MINUTES_AGO, *minutes], strict=False):
            if (rate := line.number("rate")) is None or not 0 <= rate <= _HIGHEST_RATE:
                raise line.fault(
                    f"rate must be the units/h that were running at that check, from 0 to {_HIGHEST_RATE}."
                )
            if rate != (entries[-1].value if entries else 0):
                entries.append(Entry(set_at, INSULIN_RATE, rate, set_at))
        return cls(minutes, [_reading(line, column, unit) for line in sheet.lines], entries, person, unit or "mg/dL")

    @classmethod
    def recorded(cls, dataset: Dataset, row: int) -> Self:
        """`dataset` holds one patient."""
        decisions, events, rules = dataset.decisions, dataset.events, dataset.rules
        checks, now = slice(row - decisions["step"][row] + 1, row + 1), decisions["minute"][row]
        is_reading = (events.feature == rules.code(BEDSIDE_GLUCOSE)) & (
            events.minute > now - rules.number("check_slot_minutes")
        )
        events = events[(events.visible <= now) & ~is_reading]
        names = np.take(rules.feature_names, events.feature)
        entries = sorted(map(Entry, *(each.tolist() for each in (events.minute, names, events.value, events.visible))))
        rates = [place for place, each in enumerate(entries) if each.feature == INSULIN_RATE]
        for place in rates[-1:]:  # The event's value is cut at the outlier limit, and the decision's is not.
            entries[place] = entries[place]._replace(value=float(decisions["old_rate"][row]))
        person = dict(zip(("age_years", "is_female", "weight_kg"), dataset.states.static[row].tolist(), strict=True))
        return cls(decisions["minute"][checks].tolist(), decisions["glucose_mg_dl"][checks].tolist(), entries, person)


def at_bedside(policy: Policy, rules: Rules | None, cases: Sequence[Case]) -> np.ndarray:
    """Return (cases, actions) probabilities at the last check. The cases differ only in their values."""
    bedside, patients, first = Bedside(policy, rules), np.arange(len(cases)), cases[0]
    bedside.admit(patients, **first.person)
    if first.entries:
        minute, feature, _, stored = (np.tile(each, len(cases)) for each in zip(*first.entries, strict=True))
        values = [entry.value for case in cases for entry in case.entries]
        bedside.chart(patients.repeat(len(first.entries)), minute, feature, values, stored_minute=stored)
    for place, now in enumerate(first.minutes):
        probabilities = bedside.decide(patients, now, [case.readings_mg_dl[place] for case in cases])
    return probabilities


def _reading(line: Line, column: str, unit: str | None) -> float:
    if (reading := as_number(line.cells.get(column, "").lstrip("<> "))) is None:
        raise line.fault(f"{column} must be a number.")
    if unit is None and reading < HIGHEST_MMOL_L:
        raise line.fault("this reading could be in either unit. Name the column glucose_mg_dl or glucose_mmol_l.")
    in_mg_dl = reading * (MG_DL_PER_MMOL_L if unit == "mmol/L" else 1)
    if not 15 <= in_mg_dl <= (HIGHEST_MMOL_L * MG_DL_PER_MMOL_L if unit == "mmol/L" else 1500):
        raise line.fault(f"this is no reading in {unit or 'mg/dL'}. Check it, and the unit in the column's name.")
    return in_mg_dl


def _minutes(lines: list[Line], column: str) -> list[int]:
    times: list[datetime] = []
    for line in lines:
        time, is_clock = _time(line, column)
        if times and is_clock:  # An earlier time on the clock is on the next day.
            time = datetime.combine(times[-1].date(), time.time())
            time += timedelta(days=time < times[-1])
        if times and not (
            (time.tzinfo is None) == (times[-1].tzinfo is None) and _SHORTEST_GAP <= time - times[-1] <= _LONGEST_GAP
        ):
            raise line.fault(
                "each check must be 5 minutes to 12 hours after the one above. Put the oldest first, and use the "
                "24-hour clock."
            )
        times.append(time)
    return [(time - times[0]) // timedelta(minutes=1) for time in times]


def _time(line: Line, column: str) -> tuple[datetime, bool]:
    """Return the time, and whether it was given with no date."""
    text = line.cells.get(column, "")
    if column == "minute" and (minute := as_number(text)) is not None and abs(minute) < 1e8:
        return datetime(2000, 1, 1) + timedelta(minutes=minute), False
    for form in ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"):
        with suppress(ValueError):
            return datetime.strptime(text, form), True
    with suppress(ValueError):
        if re.match(r"\d{4}-\d\d-\d\d.\d", text):
            return datetime.fromisoformat(text), False
    raise line.fault("a time must be like 14:30 or 2030-01-31 14:30, and a minute must be a number.")
