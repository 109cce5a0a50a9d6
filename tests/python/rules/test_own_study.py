"""The episode filter, the split by years and the extended features. Each starts from one build of the paper's."""

import os
import shutil
import subprocess
import sys

import duckdb
import jinja2
import pytest

import titrant
from hospital import INSULIN, Hospital, at
from rules.reading import Marts
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.warehouse.build import build
from titrant.warehouse.project import PROJECT_DIR

OTHER_INSULINS = (223257, 223259, 223260, 223261, 223262, 229299, 229619)
DEXTROSE_FLUIDS = (225823, 225825, 225827, 225941, 228141, 228142)
GLARGINE, CORTISOL = 223260, 227463
UNDER_THE_SKIN = {"ordercategoryname": "06-Insulin (Non IV)"}
STUDY = {
    "episode_filter": "not has_ketoacidosis_or_hyperosmolar_state and care_unit not like '%CVICU%' -- no surgery",
    "split_by": "anchor_year_group",
    "features": "extended",
    "trim_outliers": False,
}

HOSPITAL = Hospital()
earlier = [HOSPITAL.admit_on_insulin() for _ in range(9)]
later = [HOSPITAL.admit_on_insulin(anchor_year_group=years) for years in ("2017 - 2019", "2020 - 2022")]
HOSPITAL.admit_on_insulin().diagnose("E1010", 10)
HOSPITAL.admit_on_insulin(stay={"first_careunit": "Cardiac Vascular Intensive Care Unit (CVICU)"})

readmitted = earlier[0]
surgery = {"hadm_id": readmitted.hadm_id, "stay_id": HOSPITAL.new_id()}
HOSPITAL.add(
    "icu/icustays", subject_id=readmitted.subject_id, **surgery, first_careunit="CVICU", intime=at("00:00", day=20)
)
readmitted.insulin(at("10:00", day=20), at("12:00", day=20), 4, **surgery)
readmitted.glucose(at("11:00", day=20), 150)

treated = HOSPITAL.admit_on_insulin()
for units, itemid in enumerate(OTHER_INSULINS, start=1):
    treated.push(itemid, "08:00", units, "units", **UNDER_THE_SKIN)
treated.push(GLARGINE, "10:58", 20, "units", **UNDER_THE_SKIN)
treated.push(INSULIN, "10:58", 4, "units", **UNDER_THE_SKIN)
treated.push(INSULIN, "11:10", 2, "units")
treated.administer(treated.prescribe("Hydrocortisone Na Succ.", "IV"), "07:00", [("1.1", 50)])
treated.administer(treated.prescribe("Hydrocortisone ", "PO"), "07:00", [("1.1", 10), ("1.2", "___")])
treated.administer(treated.prescribe("Hydrocortisone ", "PR"), "07:00", [("1.1", 1)])
treated.administer(treated.prescribe("MethylPREDNISolone Sod Succ ", "IV"), "07:00", [("1.1", 125)])
treated.administer(treated.prescribe("PredniSONE", "PO"), "07:00", [("1.1", 40)], event_txt="Delayed Administered")
for itemid in DEXTROSE_FLUIDS:
    treated.infuse(itemid, "09:00", "11:00", 100, "ml")
treated.chart(CORTISOL, "06:00", 10)
BOLUSES = "select feature, raw_value from events where feature like '%bolus' order by feature_code, event_time"


@pytest.fixture(scope="module")
def mimic(tmp_path_factory):
    return HOSPITAL.write(tmp_path_factory.mktemp("own_study"))


@pytest.fixture(scope="module")
def paper_run(mimic, tmp_path_factory):
    build(mimic, run := Run(tmp_path_factory.mktemp("paper")), {"features": "paper"})
    return run


@pytest.fixture(scope="module")
def rebuild(mimic, paper_run, tmp_path_factory):
    def with_vars(variables):
        run = Run(tmp_path_factory.mktemp("rebuilt"))
        shutil.copy(paper_run.warehouse, run.warehouse)
        build(mimic, run, variables)
        return run

    return with_vars


@pytest.fixture(scope="module")
def study_run(rebuild):
    return rebuild(STUDY)


@pytest.fixture(scope="module")
def study(study_run):
    return Marts(study_run)


def test_with_the_papers_features_the_extended_records_are_neither_events_nor_counted(paper_run):
    marts = Marts(paper_run)
    assert marts.query("select count(*) from feature_rules") == [140]
    assert marts.query(BOLUSES) == [("Regular Insulin bolus", 4), ("Regular Insulin bolus", 2)]
    assert marts.query(
        "select reason, rows from data_quality where source_table != 'chartevents' and effect = 'left out'"
    ) == [("not administered", 1)]


def test_the_filter_is_the_last_step_of_attrition(study):
    steps = study.query("select description, patients, episodes, decisions from attrition order by step")
    assert steps[-2][1:] == (14, 15, 29)
    assert steps[-1] == ("after the episode filter", 12, 12, 24)
    assert study.query("select count(distinct subject_id), count(distinct episode_id), count(*) from decisions") == [
        (12, 12, 24)
    ]
    assert study.counted("inputevents", "episode does not meet the episode filter") == 3


def test_the_filter_drops_an_episode_and_not_its_patient(study):
    assert study.of(readmitted, "episodes", "care_unit") == ["MICU"]


def test_the_later_years_are_the_test_patients(study):
    tested = study.query("select subject_id from cohort where split = 'test' order by all")
    assert tested == [patient.subject_id for patient in later]
    others = study.query("select split, count(*) from cohort where split != 'test' group by all order by all")
    assert others == [("train", 9), ("validation", 1)]


def test_the_other_dextrose_fluids_are_features(study):
    rates = [study.events(treated, f"Dextrose {name} rate") for name in ("5% in electrolytes", "30%", "40%")]
    assert rates == [[200, 0], [50, 0], [50, 0]]


def test_extended_features_follow_the_papers(study, paper_run):
    features = "select code, feature from feature_rules order by code"
    assert study.query(features)[:140] == Marts(paper_run).query(features)
    assert study.query(BOLUSES) == [
        ("Methylprednisolone_IV bolus", 125),
        ("Prednisolone_PO_or_NG bolus", 40),
        ("Regular Insulin bolus", 2),
        ("Regular Insulin_SC bolus", 4),
        ("Insulin 70/30 bolus", 1),
        ("Insulin NPH bolus", 2),
        ("Insulin Glargine bolus", 3),
        ("Insulin Glargine bolus", 20),
        ("Insulin Lispro 75/25 bolus", 4),
        ("Insulin Lispro bolus", 5),
        ("Insulin Aspart bolus", 6),
        ("Insulin U500 bolus", 7),
        ("Hydrocortisone_IV bolus", 50),
        ("Hydrocortisone_PO_or_NG bolus", 10),
    ]
    assert study.counted("emar", "no feature for this route") == 1


def test_extended_features_change_no_decision(study, paper_run):
    columns = "* exclude (split)"
    assert study.decisions(treated, columns) == Marts(paper_run).decisions(treated, columns)
    assert study.decisions(treated, "bolus_in_window_units") == [6, 0]


def test_no_insulin_given_in_a_window_is_in_its_state(study, study_run):
    dataset = titrant.load(study_run.folder)
    at_11, at_12 = map(dataset.state, study.decisions(treated, "decision_id"))
    assert [entry for entry in at_11 if entry[1] == 2] == []
    assert [entry[0] for entry in at_12 if entry[1] == 62] == ["Regular Insulin_SC bolus", "Insulin Glargine bolus"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"episode_filter": "age_years >"}, "episode_filter must be a SQL condition.*syntax error"),
        ({"episode_filter": "split = 'train'"}, 'episode_filter must be.*"split".*The columns are.*care_unit'),
        ({"episode_filter": "true); select (1"}, "more than one statement"),
        ({"episode_filter": "care_unit = 5"}, r"episode_filter must be.*different types\.$"),
        ({"episode_filter": "age_years > 100"}, "episode_filter leaves no patient"),
        ({"split_by": "anchor_year_group", "first_test_year": 2030}, "patients of first_test_year, 2030, or later"),
    ],
)
@pytest.mark.slow
def test_a_study_that_cannot_be_made_is_refused_with_its_cause(rebuild, variables, message):
    with pytest.raises(TitrantError, match=message):
        rebuild(variables)


def test_adding_a_feature_is_adding_seed_rows(mimic, paper_run, tmp_path):
    for part in ("python", "macros", "models", "profiles", "seeds", "tests/dbt"):
        shutil.copytree(PROJECT_DIR / part, tmp_path / part)
    shutil.copy(PROJECT_DIR / "dbt_project.yml", tmp_path)
    for seed, row in {
        "features": "156,Cortisol,measurement,Lab Tests & Biomarkers,nmol/L",
        "items": "227463,Cortisol,chartevents,Cortisol,27.59,1",
    }.items():
        assert row in (PROJECT_DIR / "docs/own-study.md").read_text()
        with (tmp_path / f"seeds/extended/extended_{seed}.csv").open("a") as file:
            file.write(row + "\n")
    run = Run(tmp_path / "run")
    run.create()
    shutil.copy(paper_run.warehouse, run.warehouse)

    arguments = ["build", "--mimic", mimic, "--out", run.folder, "--vars", "{features: extended}"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "python")}
    subprocess.run([sys.executable, "-m", "titrant", *arguments], env=environment, check=True)

    assert Marts(run).events(treated, "Cortisol", "feature_code, round(raw_value, 1)") == [(156, 275.9)]


@pytest.mark.parametrize(
    ("mistake", "seed"),
    [
        ("insert into int_features values (141, 'Cortisol', 'measurement', '', '')", "features"),
        ("insert into int_features values (140, 'ALP', 'measurement', '', '')", "features"),
        ("insert into int_features values (140, 'Cortisol', 'lab', '', '')", "features"),
        ("insert into mimic_items from mimic_items limit 1", "items"),
        ("insert into mimic_items values (227463, '', 'chartevents', 'Cortisol', null, null)", "items"),
    ],
)
def test_a_mistake_in_the_seeds_fails_their_test(mistake, seed):
    [file] = PROJECT_DIR.glob(f"tests/dbt/**/the_seeds_of_{seed}_agree.sql")
    test = jinja2.Template(file.read_text()).render(ref=str)
    with duckdb.connect() as database:
        for name, table in {"features": "int_features", "items": "mimic_items"}.items():
            database.read_csv(PROJECT_DIR / f"seeds/{name}.csv").to_table(table)
        database.execute(mistake)
        assert database.sql(test).fetchall() == [(seed,)]
