"""A small made-up hospital, written as MIMIC-IV files, for tests that need records of their own.

hospital = Hospital()
patient = hospital.admit()
patient.insulin("10:00", "12:00", 4)
patient.glucose("11:00", 140)
mimic = hospital.write(tmp_path / "mimic")
"""

import csv
import gzip
import itertools
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from titrant.simulator.files.layout import COLUMNS

INSULIN = 223258
FINGER_STICK = 225664
WHOLE_BLOOD_GLUCOSE = 226537
LAB_GLUCOSE = 50931
LAB_POTASSIUM = 50971

DAY_ZERO = datetime(2150, 3, 1)
SEEDS = Path(__file__).resolve().parents[2] / "seeds"

Time = str | datetime


def at(time: Time, day: int = 0) -> datetime:
    """A time of day such as "10:05" or "10:05:30", `day` days after DAY_ZERO. A datetime is only moved."""
    if isinstance(time, str):
        time = datetime.fromisoformat(f"{DAY_ZERO.date()} {time}")
    return time + timedelta(days=day)


class Hospital:
    """The rows of each table, as dictionaries that a test may alter before it writes them."""

    def __init__(self) -> None:
        self.rows: dict[str, list[dict]] = {table: [] for table in COLUMNS}
        self._ids = itertools.count(1)
        for seed in ("items.csv", "feeds.csv"):
            for item in csv.DictReader((SEEDS / seed).read_text().splitlines()):
                linksto = item.get("source", "inputevents")
                self.add("icu/d_items", itemid=item["itemid"], label=item["mimic_label"], linksto=linksto)

    def new_id(self) -> int:
        return next(self._ids)

    def add(self, table: str, **row) -> dict:
        self.rows[table].append(row)
        return row

    def admit(self, *, admission: dict | None = None, stay: dict | None = None, **columns) -> "Patient":
        """Add a patient, in the ICU from the day before DAY_ZERO until day 10. Arguments replace any column."""
        patient = Patient(self, columns.pop("subject_id", self.new_id()), self.new_id(), self.new_id())
        ids = {"subject_id": patient.subject_id, "hadm_id": patient.hadm_id}
        start, end = at("00:00", day=-1), at("00:00", day=10)
        person = {"gender": "F", "anchor_age": 60, "anchor_year": DAY_ZERO.year, "anchor_year_group": "2014 - 2016"}
        admitted = {"admittime": start, "dischtime": end, "admission_type": "URGENT", "race": "WHITE"}
        stayed = {"stay_id": patient.stay_id, "first_careunit": "MICU", "intime": start, "outtime": end}
        self.add("hosp/patients", subject_id=patient.subject_id, **person | columns)
        self.add("hosp/admissions", **ids | admitted | (admission or {}))
        self.add("icu/icustays", **ids | stayed | (stay or {}))
        return patient

    def admit_on_insulin(self, **columns) -> "Patient":
        """Add a patient with 2 units/h of insulin from 10:00 to 14:00 and checks at 11:00 and 12:00."""
        patient = self.admit(**columns)
        patient.insulin("10:00", "14:00", 8)
        patient.glucose("11:00", 180)
        patient.glucose("12:00", 150)
        return patient

    def write(self, folder: Path) -> Path:
        for table, rows in self.rows.items():
            path = folder / f"{table}.csv.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.open(path, "wt", compresslevel=1, newline="") as file:
                writer = csv.DictWriter(file, COLUMNS[table].split(), lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)
        return folder


@dataclass(frozen=True)
class Patient:
    """Adds one patient's records. Keyword arguments replace any column of the row."""

    hospital: Hospital
    subject_id: int
    hadm_id: int
    stay_id: int

    def _add_icu_row(self, table: str, row: dict) -> dict:
        ids = {"subject_id": self.subject_id, "hadm_id": self.hadm_id, "stay_id": self.stay_id}
        return self.hospital.add(table, **ids | row)

    def chart(self, itemid: int, time: Time, value, **columns) -> dict:
        row = {"itemid": itemid, "charttime": at(time), "storetime": at(time), "value": value, "valuenum": value}
        return self._add_icu_row("icu/chartevents", row | columns)

    def glucose(self, time: Time, mg_dl, **columns) -> dict:
        return self.chart(FINGER_STICK, time, mg_dl, **columns)

    def infuse(self, itemid: int, start: Time, end: Time, amount, unit: str, **columns) -> dict:
        order = self.hospital.new_id()
        row = {
            "itemid": itemid,
            "starttime": at(start),
            "endtime": at(end),
            "amount": amount,
            "amountuom": unit,
            "orderid": order,
            "linkorderid": order,
            "ordercategoryname": "01-Drips",
            "ordercategorydescription": "Continuous Med",
            "statusdescription": "FinishedRunning",
            "patientweight": 80,
        }
        return self._add_icu_row("icu/inputevents", row | columns)

    def insulin(self, start: Time, end: Time, units, **columns) -> dict:
        """An insulin infusion that delivers `units` in all."""
        return self.infuse(INSULIN, start, end, units, "units", **columns)

    def push(self, itemid: int, time: Time, amount, unit: str, **columns) -> dict:
        """A bolus, given over one minute."""
        kind = {"ordercategoryname": "05-Med Bolus", "ordercategorydescription": "Drug Push"}
        return self.infuse(itemid, time, at(time) + timedelta(minutes=1), amount, unit, **kind | columns)

    def prescribe(self, drug: str, route: str, **columns) -> int:
        """Add a prescription row and return its pharmacy_id."""
        row = {"pharmacy_id": self.hospital.new_id(), "drug_type": "MAIN", "drug": drug, "route": route} | columns
        self.hospital.add("hosp/prescriptions", subject_id=self.subject_id, hadm_id=self.hadm_id, **row)
        return row["pharmacy_id"]

    def administer(self, pharmacy_id: int | str, time: Time, parts: list[tuple[str, object]], **columns) -> None:
        """Chart one administration. `parts` are its (parent_field_ordinal, dose_given) detail rows."""
        ids = {"subject_id": self.subject_id, "emar_id": f"{self.subject_id}-{self.hospital.new_id()}"}
        row = {"hadm_id": self.hadm_id, "pharmacy_id": pharmacy_id, "charttime": at(time), "event_txt": "Administered"}
        self.hospital.add("hosp/emar", **ids | row | columns)
        self.hospital.add("hosp/emar_detail", **ids)  # The real table opens each administration with a row of no dose.
        for ordinal, dose in parts:
            self.hospital.add("hosp/emar_detail", **ids, parent_field_ordinal=ordinal, dose_given=dose)

    def transfer(self, careunit: str, start: Time, end: Time, **columns) -> dict:
        row = {"hadm_id": self.hadm_id, "careunit": careunit, "intime": at(start), "outtime": at(end)}
        return self.hospital.add("hosp/transfers", subject_id=self.subject_id, **row | columns)

    def lab(self, itemid: int, drawn: Time, stored: Time, value, **columns) -> dict:
        """A row of labevents. `chart` writes the ICU's copy of a result."""
        row = {"hadm_id": self.hadm_id, "charttime": at(drawn), "storetime": at(stored), "valuenum": value}
        return self.hospital.add("hosp/labevents", subject_id=self.subject_id, itemid=itemid, **row | columns)

    def give(self, medication: str, time: Time, **columns) -> None:
        """Chart a drug by its name, with no prescription."""
        self.administer("", time, [], medication=medication, **columns)

    def diagnose(self, icd_code: str, icd_version: int) -> None:
        ids = {"subject_id": self.subject_id, "hadm_id": self.hadm_id}
        self.hospital.add("hosp/diagnoses_icd", **ids, seq_num=1, icd_code=icd_code, icd_version=icd_version)
