"""A hospital as people's tools export it gives the decisions and events of the clean files, or a clear refusal."""

import gzip
import re
import zipfile
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta, timezone

import duckdb
import pyarrow.csv
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hospital import Hospital
from rules.reading import Marts
from titrant import TitrantError
from titrant.core.run import Run
from titrant.warehouse.build import build
from titrant.warehouse.check import check_sources
from titrant.warehouse.delimited import inspect_file
from titrant.warehouse.templates import Templates

MARTS = ("decisions", "events", "episodes", "comorbidities", "data_quality")


def ordinary_hospital():
    hospital = Hospital()
    for number in range(12):
        patient = hospital.admit(gender="FM"[number % 2], admission={"admission_type": "ELECTIVE"})
        patient.insulin("00:10", "12:10", 30)
        patient.insulin("12:10", "19:50", 30, statusdescription="Rewritten")
        patient.insulin("12:10", "19:50", 34.5)
        patient.insulin("12:10", "19:50", 8, ordercategoryname="12-Parenteral Nutrition")
        for time, glucose in {"00:30": 70, "12:05": 181, "19:45": 100}.items():
            patient.glucose(time, glucose)
        patient.diagnose("E1165", 10)
        patient.administer(patient.prescribe("PredniSONE", "PO"), "13:00", [(f"1.{n}", 5) for n in range(1, 13)])
    return hospital


def changed(hospital, table, **changes):
    for row in hospital.rows[table]:
        row.update({column: change(row.get(column)) for column, change in changes.items()})


def every_time(hospital, write, tables=None):
    for table in tables or hospital.rows:
        for row in hospital.rows[table]:
            row.update({column: write(value) for column, value in row.items() if isinstance(value, datetime)})


def in_new_york(time):
    """The clocks go forward at noon."""
    offset = timezone(timedelta(hours=-5 if time < datetime(2150, 3, 1, 12) else -4))
    return time.replace(tzinfo=UTC).astimezone(offset).isoformat()


def edit(mimic, table, change):
    path = mimic / f"{table}.csv.gz"
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))


def tables(run):
    return {name: Marts(run).query(f"from {name} order by all") for name in MARTS}


@pytest.fixture(scope="module")
def clean(shared_run, tmp_path_factory):
    return tables(shared_run("ordinary_run", ordinary_hospital().write(tmp_path_factory.mktemp("ordinary"))))


def test_c1_to_c6_other_ways_of_writing_the_values(clean, tmp_path):
    hospital = ordinary_hospital()
    every_time(hospital, lambda time: f"{time:%Y-%m-%d %I:%M:%S %p}", ["icu/inputevents", "hosp/emar"])
    changed(hospital, "hosp/patients", gender={"F": "Female", "M": "male"}.get)
    changed(hospital, "hosp/diagnoses_icd", icd_code=lambda _: "e11.65")
    changed(hospital, "icu/chartevents", valuenum=lambda mg_dl: mg_dl / 18, valueuom=lambda _: "mmol/L")
    words = {"ordercategoryname": str.upper, "ordercategorydescription": str.lower, "statusdescription": str.upper}
    changed(hospital, "icu/inputevents", **words, amountuom=lambda _: "IU")
    changed(hospital, "hosp/admissions", admission_type=str.title)
    changed(hospital, "hosp/emar", event_txt=str.lower)
    mimic = hospital.write(tmp_path / "mimic")
    details = pyarrow.csv.read_csv(mimic / "hosp/emar_detail.csv.gz")
    assert details["parent_field_ordinal"].type == "double"
    pyarrow.parquet.write_table(details, mimic / "hosp/emar_detail.parquet")
    (mimic / "hosp/emar_detail.csv.gz").unlink()

    build(mimic, run := Run(tmp_path / "run"))

    assert tables(run) == clean
    assert Marts(run).query("select distinct raw_value from events where feature like 'Prednisolone%'") == [60]
    assert Marts(run).query("select count(*) filter (has_diabetes), count(*) filter (is_female) from episodes") == [
        (12, 6)
    ]


def test_c7_other_ways_of_saving_the_text_and_times_with_offsets(clean, tmp_path):
    hospital = ordinary_hospital()
    every_time(hospital, lambda time: f"{time:%Y-%m-%dT%H:%M:%S}Z", ["icu/icustays"])
    every_time(hospital, lambda time: f"{time - timedelta(milliseconds=3)} UTC", ["hosp/emar"])
    every_time(hospital, in_new_york)
    mimic = hospital.write(tmp_path / "mimic")
    edit(mimic, "icu/inputevents", lambda text: text.replace(b",", b";").replace(b"34.5", b"34,5"))
    edit(mimic, "icu/chartevents", lambda text: text.decode().replace(",", "\t").replace("\n", "\r\n").encode("utf-16"))
    edit(mimic, "hosp/diagnoses_icd", lambda text: text.replace(b",", b"\t").replace(b"seq_num", b"rank, billed"))
    edit(mimic, "hosp/patients", lambda text: b"Our patients,,,,,\n,,,,,\n" + text)
    edit(mimic, "hosp/admissions", lambda text: b'"Exported\non Monday"\n\n' + text.replace(b"\n", b"\n   \n", 2))
    edit(mimic, "icu/icustays", lambda text: text.replace(b"\n", b"\r\n", 4))
    edit(mimic, "hosp/emar_detail", lambda text: text.replace(b",", b", ").replace(b"\n", b"\r"))
    edit(mimic, "hosp/emar", lambda text: re.sub(rb"medication|hadm_id", b"other", text))
    assert [found.fault for found in check_sources(mimic).tables] == [None] * 10
    build(mimic, run := Run(tmp_path / "run"))
    assert tables(run) == clean


def one_patient_in_mmol_l(hospital):
    patient = hospital.admit()
    patient.insulin("10:00", "14:00", 8)
    for hour in range(10, 20):
        patient.glucose(f"{hour}:00", 7.5)


AMBIGUOUS = {
    "median glucose of item 225664 is under 30": lambda it: changed(it, "icu/chartevents", valuenum=lambda v: v / 18),
    "is over 50": lambda it: changed(it, "icu/chartevents", valueuom=lambda _: "mmol/l"),
    "cannot be put on one clock": lambda it: every_time(it, in_new_york, ["icu/inputevents"]),
    "or Z, and others have none": lambda it: every_time(it, lambda time: f"{time}Z", ["icu/inputevents"]),
    "patients whose every glucose is under 40": one_patient_in_mmol_l,
    "no storetime of item 225664": lambda it: changed(it, "icu/chartevents", storetime=lambda _: "2150-03-01"),
    "hospital_expire_flag is neither": lambda it: changed(
        it, "hosp/admissions", hospital_expire_flag=lambda _: "Expired"
    ),
    "no glucose has a time of day": lambda it: every_time(it, datetime.date, ["icu/chartevents"]),
    "is not a time such as": lambda it: every_time(it, lambda time: f"{time} EST", ["icu/chartevents"]),
    "amount has a comma, a space or a unit": lambda it: changed(it, "icu/inputevents", amount=lambda v: f"{v} units"),
    "rate has a comma, a space or a unit": lambda it: changed(it, "icu/inputevents", rate=lambda _: "$5"),
    "hadm_id is not a whole number": lambda it: changed(it, "hosp/admissions", hadm_id=lambda _: "2.1E+07"),
    "above 90 billion": lambda it: it.admit(subject_id=10**12),
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_c4_what_would_be_misread_is_refused(cause, titrant, tmp_path):
    AMBIGUOUS[cause](hospital := ordinary_hospital())
    command = ["build", "--out", tmp_path / "run"] if "under 30" in cause else ["check"]
    assert cause in titrant(*command, "--mimic", hospital.write(tmp_path / "mimic"))[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\r\n10,1\r20,2\r\n30,3\r\n", "lone CR"),
        ("a,b\r\r\n10,1\r\r\n20,2\r\r\n", "lone CR"),
        ("a;b\n1;1.500\n2;2,5\n", "may mark thousands"),
        ("a;b\n1;1.500\n2;300\n", "may mark thousands"),
        ("a;b\n0.5;1,500\n2;300\n", "may mark thousands"),
        ("a;b\n1;1.500\n2;2.5\n", None),
        ("a;b\n1;1,500\n2;300\n", None),
        ('a,b\r\n1,"two\rlines"\n2,3\r\n', None),
    ],
)
def test_text_that_could_be_read_in_two_ways_is_refused(content, cause, tmp_path):
    (file := tmp_path / "table.csv").write_bytes(content.encode())
    with duckdb.connect() as database, pytest.raises(TitrantError, match=cause) if cause else nullcontext():
        assert len(database.sql(f"from {inspect_file(database, file, 'csv', 'ab')['scan']}")) == 2


def test_c7_a_zip_file_is_named_as_one(titrant, tmp_path):
    with zipfile.ZipFile(tmp_path / "mimic-iv-3.1.zip", "w") as archive:
        archive.writestr("hosp/patients.csv", "subject_id")
    for path in (tmp_path, tmp_path / "mimic-iv-3.1.zip"):
        assert "Unpack it" in titrant("check", "--mimic", path)[0]


FORMS = ["%Y-%m-%d %H:%M:%S", "%Y/%m/%d %I:%M %p", "%Y-%m-%d %I:%M:%S%p", " %Y-%m-%dT%H:%M:%S.%f"]
READ_TIME = f"select {Templates().call('try_time', 'text')} from (select unnest(?) as text)"


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.datetimes(datetime(1900, 1, 1), datetime(2300, 1, 1)), st.integers(-12 * 4, 14 * 4))
def test_a_time_is_the_same_instant_in_every_form(time, quarter_hours):
    time = time.replace(second=0, microsecond=0)
    local = time.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    texts = [*(time.strftime(form) for form in FORMS), *(local.strftime(f"{form} %z") for form in FORMS)]
    assert set(duckdb.connect().execute(READ_TIME, [[*texts, local.isoformat()]]).fetchall()) == {(time,)}


def test_what_is_no_time_is_not_taken_for_one():
    texts = ["03-01-50 10:00", "2150-03-01 13:00 AM", "2150-03-01 10:00 CET", "2150-13-01 10:00:00", "2150", "91234.5"]
    assert set(duckdb.connect().execute(READ_TIME, [texts]).fetchall()) == {(None,)}
