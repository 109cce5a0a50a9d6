"""Bad input stops the build with its cause, quotes no row, and leaves the last good warehouse."""

import gzip
import shutil

import duckdb
import pytest

from hospital import Hospital
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.warehouse.build import build
from titrant.warehouse.check import check_sources
from titrant.warehouse.delimited import inspect_file

SECRET = b"Rumpelstiltskin"
LOGIN_PAGE = b"<!DOCTYPE html>\n<html><body>Log in to PhysioNet</body></html>\n"


def files_with_secret(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET in path.read_bytes()]


def assert_refused(mimic, run, message):
    before = run.warehouse.read_bytes()
    with pytest.raises(TitrantError, match=message) as refusal:
        build(mimic, run)
    assert "\n" not in str(refusal.value)
    assert SECRET.decode() not in str(refusal.value)
    assert files_with_secret(run.folder) == []
    assert run.warehouse.read_bytes() == before
    assert list(run.folder.rglob("*.duckdb")) == [run.warehouse]


def with_one_digit_changed(compressed):
    """The file still inflates to valid CSV, so only its checksum shows the damage."""
    return gzip.compress(gzip.decompress(compressed), compresslevel=0).replace(b",180,180,", b",180,130,", 1)


@pytest.mark.parametrize(
    "damage",
    [lambda file: file[: len(file) // 2], lambda _: LOGIN_PAGE, with_one_digit_changed],
    ids=["cut_short", "login_page", "wrong_checksum"],
)
def test_quirk_27_a_broken_download_is_named(mimic, good_run, damage):
    path = mimic / "icu/chartevents.csv.gz"
    path.write_bytes(damage(path.read_bytes()))
    assert_refused(mimic, good_run, r"icu/chartevents\.csv\.gz is damaged")


@pytest.mark.slow
def test_quirk_27_bare_dbt_checks_the_checksum_too(mimic, bare_dbt):
    path = mimic / "icu/chartevents.csv.gz"
    path.write_bytes(with_one_digit_changed(path.read_bytes()))
    finished = bare_dbt(mimic)
    assert finished.returncode != 0
    assert "icu/chartevents.csv.gz is damaged" in finished.stdout


@pytest.mark.parametrize(
    ("file_format", "content", "damage"),
    [
        ("csv.gz", gzip.compress(b"a,b\n1,2\n")[:-4], "cut short"),
        ("csv", b"a,b\n" + b"\0" * 2**22 + b"\n1,2\n", "longer than 1 MB"),
        ("parquet", b"PAR1" + SECRET, "not a .parquet file"),
    ],
    ids=["no_trailer", "unwritten_gap", "cut_parquet"],
)
def test_other_damage_is_found(tmp_path, file_format, content, damage):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(TitrantError, match=damage):
        inspect_file(duckdb.connect(), tmp_path / "file", file_format, ["a", "b"])


BAD_FILES = {
    "has no column valuenum": lambda text: text.replace(b"valuenum", b"number"),
    "has two columns named itemid": lambda text: text.replace(b"warning", b"ITEMID"),
    "has no header with the columns": lambda text: SECRET + b"'s chart\n" + text.partition(b"\n")[2],
    "is a web page": lambda _: LOGIN_PAGE,
    "is damaged: line 22 is not UTF-8": lambda text: text + b"1,2,3,,,,4,,," + SECRET + b"\xe9,0\n",
    "is empty": lambda _: b"",
    "has a header and rows with different numbers": lambda text: b"extra," + text,
    "is damaged: line 22 has fewer fields": lambda text: text + b"1," + SECRET + b"\n",
    "is damaged: a line has more fields": lambda text: text + b"1,2,3,,,,4," + SECRET + b",,,0,0\r\n",
    "has a row whose charttime is not a time": lambda text: text.replace(b"2150-03-01 11:00:00", SECRET, 1),
}


# One for each place at which a build finds a fault. `check` finds the others by the same code, in far less time.
BY_A_BUILD = ("has no column", "is damaged: a line", "is damaged: line 22 has", "has a row")


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(mimic, rewrite, good_run, cause):
    rewrite("icu/chartevents", BAD_FILES[cause])
    if cause.startswith(BY_A_BUILD):
        assert_refused(mimic, good_run, rf"chartevents\.csv\.gz {cause}")
    else:
        [fault] = [found.fault for found in check_sources(mimic).tables if found.fault]
        assert f"chartevents.csv.gz {cause}" in fault
        assert SECRET.decode() not in fault


def test_bare_dbt_names_each_unreadable_row_without_quoting_it(hospital, mimic, rewrite, bare_dbt, tmp_path):
    hospital.rows["hosp/admissions"][3]["deathtime"] = "01-03-21 10:00"
    hospital.rows["icu/icustays"][3]["stay_id"] = "12.4"
    hospital.rows["icu/chartevents"][3]["itemid"] = SECRET.decode()
    hospital.rows["hosp/emar"][3]["charttime"] = ""
    hospital.write(mimic)
    rewrite("hosp/patients", lambda text: text + b'99,F,60,2150,"' + SECRET + b",\n")
    rewrite("hosp/diagnoses_icd", lambda text: text + b"1,2,3,4,9," + SECRET + b"\n")
    rewrite("icu/d_items", lambda text: text + b"1," + SECRET + b"\xe9,,,,,,,\n")

    finished = bare_dbt(mimic)

    assert finished.returncode != 0
    for message in (
        "admissions.csv.gz has a row whose deathtime is not a time",
        "icustays.csv.gz has a row whose stay_id is not a whole number",
        "chartevents.csv.gz has a row whose itemid is not a whole number",
        "emar.csv.gz has a row whose charttime is not a time",
        "patients.csv.gz is damaged: line 12 has a quote that is not closed",
        "diagnoses_icd.csv.gz is damaged: line 12 has more fields",
        "is not UTF-8 text",
    ):
        assert message in finished.stdout
    assert SECRET.decode() not in finished.stdout + finished.stderr
    assert files_with_secret(tmp_path / "bare") == []


def test_an_unreadable_input_stops_the_build_once_its_patient_proves_to_be_wanted(hospital, mimic, good_run):
    patient = hospital.admit()
    patient.push(1, "08:00", 5, "mL", starttime=SECRET.decode())
    patient.insulin("10:00", "11:00", 2)
    assert_refused(hospital.write(mimic), good_run, r"inputevents\.csv\.gz has a row whose starttime is not a time")


def test_a_missing_folder_makes_no_run(tmp_path):
    with pytest.raises(TitrantError, match=r"no folder at .*nowhere"):
        build(tmp_path / "nowhere", Run(tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def test_a_missing_table_is_named(mimic, good_run):
    (mimic / "hosp/emar.csv.gz").unlink()
    assert_refused(mimic, good_run, "There is no emar table")


def test_two_versions_side_by_side_are_not_mixed(mimic, good_run):
    shutil.copytree(mimic / "icu", mimic / "2.2/icu")
    assert_refused(mimic, good_run, r"There are two \w+ tables, 2\.2/icu/")


def test_mimic_iii_is_recognised(tmp_path, good_run):
    (tmp_path / "iii").mkdir()
    (tmp_path / "iii/INPUTEVENTS_CV.csv").write_text("ROW_ID,SUBJECT_ID\n1,2\n")
    assert_refused(tmp_path / "iii", good_run, "INPUTEVENTS_CV.csv is from MIMIC-III")


def test_a_hospital_without_insulin_is_refused(tmp_path, good_run):
    hospital = Hospital()
    hospital.admit().glucose("10:00", 120)
    assert_refused(hospital.write(tmp_path / "mimic"), good_run, "no patient has an insulin infusion")
