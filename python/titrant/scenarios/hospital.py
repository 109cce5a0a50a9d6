"""Writes samples of the `icu` domain as MIMIC-IV files, from which the ordinary warehouse gives them back."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.progress import log
from titrant.scenarios.domain import GLUCOSE
from titrant.scenarios.domains import built_in
from titrant.scenarios.records import Records
from titrant.simulator.entries import Entries, feed_grams_per_ml
from titrant.simulator.files.folder import write_folder
from titrant.simulator.files.hosp import TYPE_2_DIABETES_CODES, hospital_tables
from titrant.simulator.files.icu import icu_tables
from titrant.simulator.files.layout import Rows
from titrant.simulator.files.register import MOST_PATIENTS, Cohort, Register
from titrant.simulator.items import FEED, FINGER_STICK, INSULIN, ITEMS
from titrant.simulator.stays import PATIENTS_AT_ONCE
from titrant.warehouse.rules import default_rules

_RATE, _CARBS = "insulin_rate", "enteral_carbs_g_h"
_LAB_ITEMIDS = {
    "potassium_meq_l": 227442,
    "anion_gap_meq_l": 227073,
    "creatinine_mg_dl": 220615,
    "lactate_mmol_l": 225668,
}
_MARGIN_MINUTES = 60
"""How long a stay lasts before its first step and after its last."""
# All are less than the shortest gap, so that nothing charted for one step is seen at another.
_DRAWN_BEFORE, _CHARTED_BEFORE, _ANSWERED_AFTER = 4, 2, 2


def write_as_hospital(folder: Path, batches: Iterable[Records], label: Mapping[str, Any], seed: int) -> None:
    """Write `label` as synthetic.json. `seed` draws what the records do not say, such as dates and care units."""
    groups = _groups(batches)
    # Taken now, so that records of the wrong kind leave no folder behind.
    if (first := next(groups, None)) is None:
        raise TitrantError("There are no patients to write as a hospital.")
    write_folder(folder, "synthetic", label, _tables(chain([first], groups), seed), parquet_files={})


def _groups(batches: Iterable[Records]) -> Iterator[Records]:
    for batch in batches:
        _check(batch)
        # Single precision would lose minutes in the sum of a group's gaps.
        exact = replace(batch, minutes_to_next=batch.minutes_to_next.astype(np.float64))
        stays = np.arange(len(batch.length))
        for first in stays[::PATIENTS_AT_ONCE]:
            yield exact.of_stays(stays[first : first + PATIENTS_AT_ONCE])


def _check(records: Records) -> None:
    domain, icu = records.domain, built_in("icu")
    if (domain.static.keys(), domain.observed.keys(), domain.actions, domain.dosing) != (
        icu.static.keys(),
        icu.observed.keys(),
        icu.actions,
        icu.dosing,
    ):
        raise TitrantError(
            "Only records with the variables and actions of the built-in domain icu can be written as a hospital. "
            f"These are of the domain {domain.name}, with {', '.join(domain.variables)}."
        )
    if (np.diff(records.patient) == 0).any() or (records.length == 0).any():
        raise TitrantError("To be written as a hospital, each patient must have one stay, of at least one step.")
    for name, variable in icu.variables.items():
        if variable.required and not np.isfinite(records[name]).all():
            raise TitrantError(f"To be written as a hospital, records must have {name} at every step.")
    gaps, slot = records.minutes_to_next[~records.is_last], default_rules().number("check_slot_minutes")
    if not ((gaps > 0) & (gaps % slot == 0)).all():
        raise TitrantError(f"To be written as a hospital, steps must be a multiple of {slot:g} minutes apart.")


def _tables(groups: Iterable[Records], seed: int) -> Iterator[tuple[str, Rows]]:
    patients = 0
    for group, records in enumerate(groups):
        if patients + len(records.length) > MOST_PATIENTS:
            raise TitrantError(f"A hospital holds at most {MOST_PATIENTS:,} patients.")
        log.info("Writing: group %d of patients", group + 1)
        minute = _MARGIN_MINUTES + records.minute.astype(np.int64)
        random = np.random.default_rng([seed, group])
        register = Register.of(_cohort(records, minute, group, patients), random)
        entries = Entries.joined([*_observation_entries(records, minute), _insulin_entries(records, minute)])
        yield from hospital_tables(register, entries, random)
        yield from icu_tables(register, entries, random)
        patients += len(records.length)


def _cohort(records: Records, minute: np.ndarray, group: int, first_patient: int) -> Cohort:
    static = {name: _tidied(records[name][records.start]) for name in records.domain.static}
    nobody = np.zeros(len(records.length), bool)
    return Cohort(
        group,
        first_patient,
        person=records.patient,
        age_years=np.rint(static["age_years"]).astype(int),
        is_female=static["is_female"] > 0.5,
        weight_kg=static["weight_kg"],
        diagnoses={TYPE_2_DIABETES_CODES: static["has_diabetes"] > 0.5},
        is_medical_emergency=nobody,
        end_minute=minute[records.is_last] + _MARGIN_MINUTES,
        died=nobody,
        dies_later=nobody,
    )


def _observation_entries(records: Records, minute: np.ndarray) -> Iterator[Entries]:
    stay, charted = records.stay, minute - _CHARTED_BEFORE
    yield Entries.of(FINGER_STICK, stay, charted, _tidied(records[GLUCOSE]))
    carbs = _tidied(records[_CARBS])
    yield Entries.of(FEED, stay, charted, carbs / feed_grams_per_ml("carbs")).where(carbs != _before(records, carbs))
    items = {item.itemid: item for item in ITEMS}
    for name, itemid in _LAB_ITEMIDS.items():
        value = _tidied(records[name])
        is_new = np.isfinite(value) & (value != _before(records, value))
        yield Entries.of(items[itemid], stay, minute - _DRAWN_BEFORE, value, charted).where(is_new)


def _insulin_entries(records: Records, minute: np.ndarray) -> Entries:
    """Chart an action inside its step's window, and any other change of rate between two windows."""
    before, after = (int(default_rules().number(f"window_minutes_{side}")) for side in ("before", "after"))
    is_first, is_last, rate = records.step == 0, records.is_last, _tidied(records[_RATE])
    _, observations = records.domain.carried_out(records.observations, records.action)
    answer = _tidied(observations[:, list(records.domain.observed).index(_RATE)])
    next_rate = np.where(is_last, answer, np.roll(rate, -1))
    next_opens = np.where(is_last, _MARGIN_MINUTES, np.roll(minute, -1) - minute - before)

    # Where one window ends as the next opens, a single rate is both the answer and the next step's. The latter wins,
    # which alters that one action and no later step.
    has_room = next_opens > after
    if altered := np.count_nonzero(~has_room & (answer != next_rate)):
        log.info("Steps too close to the next to chart their action apart from a later change of rate: %d", altered)
    answer = np.where(has_room, answer, next_rate)

    answered, between = minute + np.minimum(_ANSWERED_AFTER, next_opens - 1), minute + (after + next_opens) // 2
    return Entries.joined(
        [
            Entries.of(INSULIN, records.stay, np.zeros_like(minute), rate).where(is_first & (rate > 0)),
            Entries.of(INSULIN, records.stay, answered, answer).where(answer != rate),
            Entries.of(INSULIN, records.stay, between, next_rate).where(next_rate != answer),
        ]
    )


def _before(records: Records, values: np.ndarray) -> np.ndarray:
    """Return each value at the step before, and 0 at a stay's first."""
    return np.where(records.step == 0, 0, np.roll(values, 1))


def _tidied(values: np.ndarray) -> np.ndarray:
    """Single precision would chart 4.1 as 4.099999904632568."""
    return values.astype(np.float64).round(4)
