"""The hosp/ tables of the days after the ICU: where patients were, their blood tests, and the doses that followed."""

from collections.abc import Iterator

import numpy as np
import pyarrow

from titrant.simulator.files.layout import Rows
from titrant.simulator.files.register import MINUTES_PER_DAY, Register
from titrant.simulator.general_ward import LABS, MEDICATIONS, Draws, recover
from titrant.simulator.stays import Stays, Stream

_WARDS = ["Medicine", "Med/Surg", "Medicine/Cardiology", "Cardiac Surgery"]
_MOVED_TO_A_SECOND_WARD, _WITHOUT_ADMISSION_ID = 0.25, 0.02
_MINUTE = np.timedelta64(1, "m")
# Above the numbers of a group's steroid doses.
_ORDINARY_DOSE_NUMBER, _FIRST_DOSE_NUMBER = 900_000, 1_000_000


def ward_tables(stays: Stays, register: Register, admissions: Rows, icu_stays: Rows) -> Iterator[tuple[str, Rows]]:
    """Fill the time that the rows of `admissions` leave after those of `icu_stays`."""
    random = stays.random(Stream.GENERAL_WARD)
    minutes = np.zeros(len(stays), int)
    minutes[register.took_place] = (admissions["dischtime"] - icu_stays["outtime"]) // _MINUTE
    draws = recover(stays, minutes, random)
    yield "hosp/transfers", _transfers(register, admissions, icu_stays, random)
    yield "hosp/labevents", _lab_events(register, draws, random)
    yield "hosp/emar", _ordinary_doses(register, icu_stays["outtime"])
    yield "hosp/emar", _doses(register, draws, random)


def _transfers(register: Register, admissions: Rows, icu_stays: Rows, random: np.random.Generator) -> Rows:
    stay, left, discharged = np.flatnonzero(register.took_place), icu_stays["outtime"], admissions["dischtime"]
    minutes = (discharged - left) // _MINUTE
    moves = (minutes > 2 * MINUTES_PER_DAY) & (random.random(len(stay)) < _MOVED_TO_A_SECOND_WARD)
    moved = np.where(moves, left + (minutes * random.uniform(0.3, 0.7, len(stay))).astype(int) * _MINUTE, discharged)
    first_ward = random.integers(len(_WARDS), size=len(stay))
    places = [
        ("ED", np.full(len(stay), "Emergency Department"), admissions["admittime"], icu_stays["intime"]),
        ("admit", icu_stays["first_careunit"], icu_stays["intime"], left),
        ("transfer", np.take(_WARDS, first_ward), left, moved),
        ("transfer", np.take(_WARDS, first_ward + 1, mode="wrap"), moved, discharged),
        ("discharge", np.full(len(stay), ""), discharged, np.full_like(discharged, "NaT")),
    ]
    kinds, *columns = zip(*places, strict=True)
    unit, start, end = map(np.column_stack, columns)
    row, place = np.nonzero(start != end)
    return register.ids(stay[row]) | {
        "transfer_id": register.serial_numbers(len(row)) + 1,
        "eventtype": np.take(kinds, place),
        "careunit": unit[row, place],
        "intime": start[row, place],
        "outtime": end[row, place],
    }


def _lab_events(register: Register, draws: Draws, random: np.random.Generator) -> Rows:
    draw, lab = np.nonzero(draws.is_ordered)
    stay, value, labs = draws.stay[draw], draws.value[draw, lab], LABS.values()
    panel = np.take([each.panel for each in labs], lab)
    lower, upper = np.array([each.normal for each in labs])[lab].T
    is_unlinked = random.random(len(draws.stay)) < _WITHOUT_ADMISSION_ID
    number = pyarrow.array(value, mask=np.isnan(value))
    return _ids(register, stay, is_unlinked[draw]) | {
        "labevent_id": register.serial_numbers(len(draw)) + 1,
        "specimen_id": register.serial_numbers(draws.stored.size).reshape(draws.stored.shape)[draw, panel] + 1,
        "itemid": np.take([each.itemid for each in labs], lab),
        "charttime": _time(register, stay, draws.minute[draw]),
        "storetime": _time(register, stay, draws.stored[draw, panel]),
        "value": number,
        "valuenum": number,
        "valueuom": _texts([each.unit for each in labs], lab),
        "ref_range_lower": lower,
        "ref_range_upper": upper,
        "flag": _texts(["", "abnormal"], (value < lower) | (value > upper)),
        "priority": "ROUTINE",
        "comments": _texts(["", "UNABLE TO REPORT."], np.isnan(value)),
    }


def _ordinary_doses(register: Register, left_icu: np.ndarray) -> Rows:
    """One for every admission, treated or not: the wards domain takes an admission with none as charted on paper."""
    stay, time = np.flatnonzero(register.took_place), left_icu - _MINUTE
    given = {"medication": "Acetaminophen", "event_txt": "Administered"}
    return register.ids(stay) | _emar_entries(register, stay, _ORDINARY_DOSE_NUMBER, time) | given


def _doses(register: Register, draws: Draws, random: np.random.Generator) -> Rows:
    draw, medication = np.nonzero(draws.is_prescribed)
    stay = draws.stay[draw]
    time = _time(register, stay, draws.dose_minute[draw, medication])
    return _ids(register, stay, random.random(len(draw)) < _WITHOUT_ADMISSION_ID) | {
        **_emar_entries(register, stay, _FIRST_DOSE_NUMBER, time),
        "medication": _texts(list(MEDICATIONS), medication),
        "event_txt": _texts(["Not Given", "Administered"], draws.is_given[draw, medication]),
    }


def _emar_entries(register: Register, stay: np.ndarray, first_number: int, time: np.ndarray) -> Rows:
    number = first_number + np.arange(len(stay))
    return {
        "emar_id": [f"{subject}-{each}" for subject, each in zip(register.subject_id[stay], number, strict=True)],
        "emar_seq": number,
        "charttime": time,
        "scheduletime": time,
        "storetime": time,
    }


def _ids(register: Register, stay: np.ndarray, is_unlinked: np.ndarray) -> Rows:
    return register.ids(stay) | {"hadm_id": pyarrow.array(register.hadm_id[stay], mask=is_unlinked)}


def _time(register: Register, stay: np.ndarray, minute_on_ward: np.ndarray) -> np.ndarray:
    return register.time(stay, register.end_minute[stay] + minute_on_ward)


def _texts(choices: list[str], choice: np.ndarray) -> pyarrow.Array:
    return pyarrow.array(choices).take(choice.astype(int))
