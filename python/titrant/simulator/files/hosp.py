"""The hosp/ tables: who the patients are, their diagnoses, and their steroids."""

from collections.abc import Iterator

import numpy as np
import pyarrow

from titrant.simulator.entries import Entries
from titrant.simulator.files.layout import Rows
from titrant.simulator.files.register import MINUTES_PER_DAY, Register

TYPE_2_DIABETES_CODES = ("25000", "E119")
_RACES = {"WHITE": 0.68, "BLACK/AFRICAN AMERICAN": 0.09, "HISPANIC OR LATINO": 0.04, "ASIAN": 0.03, "UNKNOWN": 0.16}
_YEAR_GROUPS = ["2008 - 2010", "2011 - 2013", "2014 - 2016", "2017 - 2019", "2020 - 2022"]
# (ICD-9 code, ICD-10 code): share of patients. These four have no effect on glucose.
_BYSTANDERS = {("4019", "I10"): 0.5, ("42731", "I4891"): 0.48, ("4241", "I350"): 0.37, ("4280", "I509"): 0.29}


def hospital_tables(register: Register, entries: Entries, random: np.random.Generator) -> Iterator[tuple[str, Rows]]:
    year_group = random.integers(len(_YEAR_GROUPS), size=len(register.stay_id))[register.cohort.person]
    yield "hosp/patients", _patients(register, year_group)
    yield "hosp/admissions", _admissions(register, random)
    for rows in _diagnoses(register, year_group >= 2, random):
        yield "hosp/diagnoses_icd", rows
    yield from _steroids(register, entries.of_kind("steroid"))


def _patients(register: Register, year_group: np.ndarray) -> Rows:
    cohort = register.cohort
    person = np.arange(cohort.person.max() + 1)
    fatal = np.flatnonzero(register.took_place & (register.death_minute >= 0))
    date_of_death = np.full(len(person), "NaT", "datetime64[D]")
    date_of_death[cohort.person[fatal]] = register.time(fatal, register.death_minute[fatal])
    return {
        "subject_id": register.subject_id[person],
        "gender": np.where(cohort.is_female[person], "F", "M"),
        "anchor_age": cohort.age_years[person],
        "anchor_year": register.admitted[person].astype("datetime64[Y]").astype(int) + 1970,
        "anchor_year_group": np.take(_YEAR_GROUPS, year_group[person]),
        "dod": date_of_death,
    }


def _admissions(register: Register, random: np.random.Generator) -> Rows:
    cohort, stay = register.cohort, np.flatnonzero(register.took_place)
    died, end = cohort.died[stay], register.end_minute[stay]
    discharge = end + random.integers(MINUTES_PER_DAY, 7 * MINUTES_PER_DAY, len(stay))
    discharge = np.where(
        register.death_minute[stay] >= 0, np.minimum(discharge, register.death_minute[stay]), discharge
    )
    died = died | (discharge == register.death_minute[stay])
    is_planned = random.random(len(stay)) < 0.38 * ~cohort.is_medical_emergency[stay]
    race = random.choice(list(_RACES), len(cohort), p=list(_RACES.values()))[cohort.person[stay]]
    return register.ids(stay) | {
        "admittime": register.time(stay, -random.integers(30, 600, len(stay))),
        "dischtime": register.time(stay, discharge),
        "deathtime": pyarrow.array(register.time(stay, discharge), mask=~died),
        "admission_type": np.where(is_planned, "SURGICAL SAME DAY ADMISSION", "EW EMER."),
        "race": race,
        "hospital_expire_flag": died.astype(int),
    }


def _diagnoses(register: Register, is_icd_10: np.ndarray, random: np.random.Generator) -> Iterator[Rows]:
    cohort = register.cohort
    bystanders = {codes: random.random(len(cohort))[cohort.person] < share for codes, share in _BYSTANDERS.items()}
    listed = np.zeros(len(cohort), int)
    for (icd_9, icd_10), has_it in (cohort.diagnoses | bystanders).items():
        stay = np.flatnonzero(has_it & register.took_place)
        listed[stay] += 1
        codes = {"icd_code": np.where(is_icd_10[stay], icd_10, icd_9), "icd_version": 9 + is_icd_10[stay]}
        yield register.ids(stay) | codes | {"seq_num": listed[stay]}


def _steroids(register: Register, doses: Entries) -> Iterator[tuple[str, Rows]]:
    stay, first = np.unique(doses.stay, return_index=True)
    order = register.ids(stay) | {"pharmacy_id": register.stay_id[stay], "route": "IV"}
    order["starttime"] = register.time(stay, doses.minute[first])
    yield (
        "hosp/prescriptions",
        order | {"drug_type": "MAIN", "drug": "Dexamethasone", "dose_val_rx": doses.value[first]},
    )
    yield "hosp/prescriptions", order | {"drug_type": "BASE", "drug": "0.9% Sodium Chloride"}

    number = np.arange(len(doses.stay)) + 1
    given = register.ids(doses.stay) | {"emar_seq": number, "pharmacy_id": register.stay_id[doses.stay]}
    given["emar_id"] = [f"{subject}-{each}" for subject, each in zip(given["subject_id"], number, strict=True)]
    time = register.time(doses.stay, doses.minute)
    yield (
        "hosp/emar",
        given | {"charttime": time, "storetime": time, "medication": "Dexamethasone", "event_txt": "Administered"},
    )
    # An administration opens with a row of no dose, and each vial then has its own.
    yield "hosp/emar_detail", given | {"administration_type": "IV", "dose_due": doses.value, "dose_due_unit": "mg"}
    for vial in ("1.1", "1.2"):
        yield (
            "hosp/emar_detail",
            given | {"parent_field_ordinal": vial, "dose_given": doses.value / 2, "dose_given_unit": "mg"},
        )
