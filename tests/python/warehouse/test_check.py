"""`titrant check` finds what a build would, in every table at once."""

import re

import duckdb
import pytest
from typer.testing import CliRunner

from titrant.cli import app
from titrant.core.errors import TitrantError
from titrant.warehouse.check import check_sources

SECRET = "Rumpelstiltskin"


def check(*arguments):
    return CliRunner().invoke(app, ["check", "--mimic", *map(str, arguments)])


def test_sound_files_are_ready_and_nothing_is_written(mimic, rewrite, tmp_path, monkeypatch):
    rewrite("hosp/diagnoses_icd", lambda text: text.splitlines(keepends=True)[0])
    with duckdb.connect() as database:
        database.read_csv(mimic / "hosp/emar.csv.gz").write_parquet(str(mimic / "EMAR.parquet"))
    (mimic / "hosp/emar.csv.gz").unlink()
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))

    result = check(mimic)

    assert result.exit_code == 0
    assert re.search(r"emar +EMAR\.parquet +0\.0 +ok", result.output)
    assert re.search(r"diagnoses_icd\.csv\.gz +0\.0 +no rows", result.output)
    assert set(tmp_path.rglob("*")) == before


def test_every_fault_is_named_at_once_and_no_row_is_quoted(hospital, mimic, rewrite):
    hospital.rows["hosp/admissions"][3]["admittime"] = "01/03/2150 10:00"
    hospital.rows["icu/inputevents"][3]["endtime"] = SECRET
    hospital.rows["icu/chartevents"][3]["valuenum"] = "1,5"
    hospital.write(mimic)
    (mimic / "hosp/emar.csv.gz").unlink()
    (mimic / "hosp/emar_detail.csv.gz").write_text(SECRET)
    rewrite("hosp/prescriptions", lambda text: text.partition(b"\n")[2])
    rewrite("hosp/diagnoses_icd", lambda text: text + SECRET.encode() + b"\n")
    rewrite("icu/icustays", lambda text: text.replace(b"intime", b"time"))

    result = check(mimic)

    assert isinstance(result.exception, TitrantError)
    faults = str(result.exception).splitlines()[1:]
    expected = [
        "admissions.csv.gz has a row whose admittime is not a time",
        "diagnoses_icd.csv.gz is damaged: line 12 has fewer fields",
        "prescriptions.csv.gz has no header with the columns",
        "There is no emar table",
        "emar_detail.csv.gz is damaged",
        "icustays.csv.gz has no column intime",
        "inputevents.csv.gz has a row whose endtime is not a time",
        "chartevents.csv.gz has a row whose valuenum has a comma",
    ]
    for part, fault in zip(expected, faults, strict=True):
        assert part in fault
    assert re.search(r"patients\.csv\.gz +0\.0 +ok", result.output)
    assert SECRET not in result.output + str(result.exception)


def test_what_only_the_wards_need_is_checked_only_for_them(mimic, rewrite):
    assert [found.fault for found in check_sources(mimic, {"wards": True}).tables] == [None] * 12
    (mimic / "hosp/labevents.csv.gz").unlink()
    rewrite("hosp/emar", lambda text: text.replace(b"medication", b"drug"))
    rewrite("hosp/transfers", lambda text: text + b"1,2,3,admit,Medicine,yesterday,\n")

    assert [found.fault for found in check_sources(mimic).tables] == [None] * 10
    faults = {found.table: found.fault for found in check_sources(mimic, {"wards": True}).tables if found.fault}
    assert list(faults) == ["emar", "transfers", "labevents"]
    assert "has no column medication" in faults["emar"]
    assert "intime is not a time" in faults["transfers"]
    assert "There is no labevents table" in faults["labevents"]


def test_the_command_checks_the_wards_when_their_var_is_on(mimic):
    (mimic / "hosp/labevents.csv.gz").unlink()
    assert check(mimic).exit_code == 0
    assert "There is no labevents table" in str(check(mimic, "--vars", "{wards: true}").exception)


def test_mimic_iii_is_named_once(tmp_path):
    (tmp_path / "INPUTEVENTS_CV.csv").write_text("ROW_ID,SUBJECT_ID\n1,2\n")
    assert str(check(tmp_path).exception).count("--source mimic-iii") == 1


def test_vars_are_checked_too(mimic):
    assert "has_diabetis" in str(check(mimic, "--vars", "{episode_filter: has_diabetis}").exception)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TitrantError, match="no folder at"):
        check_sources(tmp_path / "nowhere")
