"""The days after the ICU: the model's responses, and the files' agreement with one another."""

import duckdb
import numpy as np
import pytest

from titrant.simulator import general_ward
from titrant.simulator.config import Population, SimulatorConfig
from titrant.simulator.files.writer import write_hospital
from titrant.simulator.general_ward import LABS, MEDICATIONS, recover
from titrant.simulator.stays import NO_DIABETES, draw_stays


@pytest.fixture(scope="module")
def stays():
    return draw_stays(SimulatorConfig(population=Population(longest_stay_hours=2)), 3000, 0)


def a_week(stays):
    return recover(stays, np.full(len(stays), 7 * 24 * 60), np.random.default_rng(0))


def values(draws, lab):
    return draws.value[:, list(LABS).index(lab)]


@pytest.fixture(scope="module")
def sql(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wards")
    write_hospital(folder, 400, SimulatorConfig(seed=4))
    with duckdb.connect() as database:
        for table in ("hosp/admissions", "hosp/transfers", "hosp/labevents", "hosp/emar", "icu/icustays"):
            database.read_csv(str(folder / f"{table}.csv.gz")).to_table(table.split("/")[1])
        yield lambda query: database.sql(query).fetchall()[0]


def test_values_persist_and_follow_the_patient_s_traits(stays):
    draws = a_week(stays)
    for lab in LABS:
        before, after = np.log(values(draws, lab)[:-1]), np.log(values(draws, lab)[1:])
        is_pair = (np.diff(draws.stay) == 0) & np.isfinite(before + after)
        assert np.corrcoef(before[is_pair], after[is_pair])[0, 1] > 0.5
    glucose, has_diabetes = values(draws, "glucose"), stays.people.diabetes[draws.stay] != NO_DIABETES
    assert np.nanmedian(glucose[has_diabetes]) > np.nanmedian(glucose[~has_diabetes]) + 30
    creatinine, is_failing = values(draws, "creatinine"), stays.people.kidney_failure[draws.stay] > 1
    assert np.nanmedian(creatinine[is_failing]) > 2 * np.nanmedian(creatinine[~is_failing])


def test_an_abnormal_result_is_treated_and_repeated_sooner(stays):
    draws = a_week(stays)
    given = dict(zip(MEDICATIONS, draws.is_given.T, strict=True))
    glucose, potassium = values(draws, "glucose"), values(draws, "potassium")
    assert given["Insulin"][glucose > 220].mean() > 0.8 > 0.02 > given["Insulin"][glucose < 120].mean()
    replaced = given["Potassium Chloride"]
    assert replaced[potassium < 3.4].mean() > 0.7 > 0.02 > replaced[potassium > 4.2].mean()
    hours = np.where(np.diff(draws.stay, append=-1) == 0, np.diff(draws.minute, append=0) / 60, np.nan)
    assert np.nanmedian(hours) == pytest.approx(24, abs=2)
    assert np.nanmedian(hours[glucose > 250]) < 12


@pytest.mark.parametrize(
    ("medication", "lab", "sign"),
    [
        ("Insulin", "glucose", -1),
        ("Potassium Chloride", "potassium", 1),
        ("Furosemide", "potassium", -1),
        ("Furosemide", "creatinine", 1),
    ],
)
def test_a_medication_moves_later_values(stays, monkeypatch, medication, lab, sign):
    def mean_log(chance):
        chances = chance * (np.array(list(MEDICATIONS)) == medication)
        monkeypatch.setattr(general_ward, "_chances_of_doses", lambda *_: chances)
        return np.nanmean(np.log(values(a_week(stays), lab)))

    assert sign * (mean_log(1) - mean_log(0)) > 0.05


def test_transfers_run_without_a_break_from_admission_through_the_icu_to_discharge(sql):
    broken, admissions = sql("""
        select countif(
            intime != coalesce(previous_out, admittime) or intime >= outtime
            or (eventtype = 'discharge') != (intime = dischtime)), countif(eventtype = 'discharge')
        from (select *, lag(outtime) over (partition by hadm_id order by intime) previous_out from transfers)
        inner join admissions using (hadm_id)
    """)
    assert broken == 0
    in_icu = "transfers join icustays using (hadm_id, intime, outtime) where careunit = first_careunit"
    assert admissions == sql("select count(*) from admissions")[0] == sql(f"select count(*) from {in_icu}")[0] > 400


@pytest.mark.parametrize("rows", ["labevents", f"(from emar where medication in {tuple(MEDICATIONS)})"])
def test_tests_and_doses_fall_on_a_ward_and_some_have_no_admission_id(sql, rows):
    count, on_a_ward, linked = sql(f"""
        select count(*), count(transfer_id), count(charted.hadm_id) from {rows} charted
        left join transfers on charted.subject_id = transfers.subject_id and eventtype = 'transfer'
            and charttime >= intime and charttime < outtime
    """)
    assert count == on_a_ward > linked > 500


def test_doses_follow_a_result_and_the_files_have_real_habits(sql):
    soonest, latest = sql(f"""
        select min(minutes), max(minutes) from (
            select epoch(emar.charttime - results.storetime) / 60 as minutes from emar
            asof left join (from labevents where itemid = 50931) results
                on emar.subject_id = results.subject_id and emar.charttime >= results.charttime
            where medication in {tuple(MEDICATIONS)})
    """)
    assert 0 < soonest < latest <= 120
    assert sql("select bool_and(storetime > charttime), count(valuenum) < count(*) from labevents") == (True, True)
    assert sql("select count(distinct labevent_id) = count(*) from labevents")[0]
    assert sql("select count(distinct emar_id) = count(*), bool_or(event_txt = 'Not Given') from emar") == (True, True)


def test_every_admission_has_an_ordinary_dose_that_no_icu_rule_reads(sql):
    admissions, charted = sql("""
        select count(*), countif(charttime between admittime and dischtime and pharmacy_id is null)
        from admissions left join (from emar where medication = 'Acetaminophen') using (hadm_id)
    """)
    assert admissions == charted > 400


def test_nobody_on_the_ward_has_no_draws(stays):
    assert recover(stays, np.zeros(len(stays), int), np.random.default_rng(0)).value.shape == (0, len(LABS))
