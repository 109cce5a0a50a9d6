"""Plain tables, and the rules for rates that are charted as points."""

import shutil

import duckdb
import pytest

import titrant as package
from awkward_tables import write_awkward
from titrant.audit.course import read_course
from titrant.core.run import Run
from titrant.warehouse.check import check_sources
from titrant.warehouse.project import PROJECT_DIR


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_awkward(tmp_path_factory.mktemp("awkward") / "files")


@pytest.fixture(scope="module")
def run(files):
    return package.build(files, files.parent / "run", source="tables")


def rows(run, query):
    return [tuple(row.values()) for row in run.sql(query).to_pylist()]


def course(run, patient):
    return rows(
        run,
        f"""
        select strftime(decision_time, '%H:%M') as time, old_rate, new_rate,
            case when is_terminal then 'terminal' when is_truncated then 'cut' else '' end as ending
        from decisions join cohort using (subject_id) where source_id = '{patient}' order by 1
        """,
    )


def test_a_rate_lapses_into_unknown_time_which_is_no_stop_and_cuts_the_step_before_it(run):
    assert course(run, "lapses") == [
        ("08:00", 0, 2, ""),
        ("09:00", 2, 2, ""),
        ("10:00", 2, 3, ""),
        ("13:00", 3, 3, "cut"),
        ("20:30", 3, 3, ""),
        ("22:00", 0, 0, "terminal"),
    ]
    rates = "select hour(event_time) as hour, rate from merged_rates join cohort using (subject_id)"
    assert rows(run, f"{rates} where source_id = 'lapses' order by 1") == [
        (8, 2),
        (10, 3),
        (14, None),
        (20, 3),
        (21, 0),
    ]
    assert rows(run, "select count(reward) + count(sojourn_minutes) from decisions where is_truncated") == [(0,)]


def test_a_gap_of_exactly_the_limit_is_known_and_a_word_can_stop(run):
    assert course(run, "007")[1:3] == [("11:55", 2, 2, ""), ("13:00", 2, 0, "")]


def test_records_that_break_off_are_cut_short_unless_the_patient_died_first(run):
    assert (course(run, "12")[-1], course(run, "dies")[-1]) == (("09:00", 2, 4, "cut"), ("09:00", 2, 2, "terminal"))


def test_an_unreadable_or_contradicted_rate_is_unknown_and_seconds_give_the_order(run):
    assert course(run, "typo") == [("09:00", 2, 2, "cut"), ("11:30", 2, 2, "cut"), ("14:00", 2, 0, "terminal")]


def test_rows_with_ends_and_points_can_be_mixed_and_a_doubtful_row_makes_no_label(run):
    assert course(run, "mixed") == [
        ("09:00", 2, 3, ""),
        ("13:00", 3, 3, "cut"),
        ("17:00", 2, 0, "cut"),
        ("20:30", 0, 0, "terminal"),
    ]


def test_an_unreadable_rate_in_a_later_stay_is_unknown_and_not_zero(run):
    insulin = "(select code from feature_rules where feature = 'Regular Insulin rate')"
    unknown = "select month(starts_at) as month, ends_at is null as is_open from core_unknown_rates"
    assert rows(run, f"{unknown} where subject_id = 12 and feature_code = {insulin} order by 1") == [
        (3, False),
        (4, True),
    ]


def test_a_timeline_shows_a_cut_step(run, titrant, tmp_path):
    [(episode,)] = rows(run, "select episode_id from episodes where subject_id = 12")
    assert titrant("timeline", run.folder, episode, "--to", tmp_path / "t.html")[0] == 0
    assert "cut short" in (tmp_path / "t.html").read_text()
    drawn = [row["rate"] for row in read_course(Run(run.folder), episode).doses["Regular Insulin rate"]]
    assert drawn[:3] == [2, 4, None]


def test_units_are_converted_and_a_rate_with_an_end_is_not_carried(run):
    assert [each[2] for each in course(run, "units")] == [3, 5, 0, 1]
    assert course(run, "units")[-1][3] == "terminal"
    others = "select feature, raw_value from events where not regexp_matches(feature, 'Glucose|rate') order by 1"
    assert rows(run, others) == [("Creatinine", 176.84), ("Dexamethasone_IV bolus", 4), ("Regular Insulin_SC bolus", 4)]


def test_a_reading_beyond_a_bound_is_kept_and_marked(run):
    assert rows(run, "select glucose_mg_dl, bound from core_measurements where bound is not null") == [(27, "<")]
    assert rows(run, "select min(glucose_mg_dl) from decisions") == [(27,)]


def test_what_is_not_recognised_is_counted_and_listed_and_never_guessed(run, files):
    assert rows(run, "select kind, text from core_unrecognised order by all") == [
        ("id", "a patient_id that is not in patients"),
        ("id", "a patient_id that is not in patients"),
        ("name", "Glucose (POC)"),
        ("name", "Oxygen flow"),
        ("route", "Dexamethasone: topical"),
        ("route", "Regular Insulin: IM"),
        ("sex", "U"),
        ("unit", "Noradrenaline: mL/h"),
        ("unit", "Regular Insulin: mL/h"),
        ("unit", "bedside glucose: g/L"),
        ("value", "bedside glucose: no number, such as LO or HI"),
    ]
    quality = {(table, reason): count for table, reason, _, count in rows(run, "from data_quality")}
    assert (
        quality["infusions", "patient_id is not recognised"]
        == quality["measurements", "patient_id is not recognised"]
        == 1
    )
    assert quality["measurements", "insulin rate is unknown"] == 7
    assert check_sources(files, {"source": "tables"}).suggested_names["Glucose (POC)"] == "Bedside Glucose"


def test_what_the_source_cannot_say_is_null_and_is_named(run):
    survival = "select distinct alive_1d, alive_7d from decisions join cohort using (subject_id) where source_id = '{}'"
    assert (rows(run, survival.format("007")), rows(run, survival.format("dies"))) == ([(True, None)], [(False, False)])
    assert rows(run, "select distinct has_diabetes, is_elective from episodes") == [(None, None)]
    assert rows(run, "select age_years from episodes where subject_id = 12") == [(91,)]
    [(cut,)] = rows(run, "select decision_id from decisions where subject_id = 12 and is_truncated")
    explained = " ".join(run.explain(cut).split())
    assert "its step is cut short" in explained
    for text in (explained, str(run), run.report(smallest_count=1).read_text()):
        assert "cannot give: diagnoses, and so diabetes" in " ".join(text.split())


def test_a_hospital_too_small_to_train_on_describes_its_own_control(run, files, titrant):
    status, printed, _ = titrant("run", "--data", files, "--source", "tables", "--out", run.folder)
    assert (status, "too few patients to train on" in printed) == (0, True)
    [(in_range, low)] = rows(run, "select sum(minutes_in_70_to_180), sum(minutes_below_70) from step_outcomes")
    assert f"time below 70 mg/dL {low / (low + in_range):.2%}" in printed
    with pytest.raises(package.TitrantError, match="the cohort has 7"):
        run.train("bc")


def test_no_export_takes_a_cut_step_for_an_end(run, titrant, tmp_path):
    from titrant.interop.d3rlpy import load_buffer

    dataset, cut = run.dataset, rows(run, "select count(*) from decisions where is_truncated")[0][0]
    assert cut == dataset.is_truncated.sum() == 6
    assert len(dataset.to_torch()) == len(dataset) - cut
    assert titrant("export", run.folder, "--format", "d3rlpy", "--to", tmp_path / "out")[0] == 0
    train = dataset.in_split("train")
    buffer = load_buffer(tmp_path / "out")
    assert buffer.transition_count == (train & ~dataset.is_truncated).sum()
    assert sum(each.terminated for each in buffer.episodes) == dataset.decisions["is_terminal"][train].sum()


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("measurements", "150,mg/dL", "8.3,mg/dL", "impossible in mg/dL"),
        ("measurements", "16:00", "16:00+01:00", "Some times have an offset"),
        ("measurements", "150,mg/dL", "150 mg,mg/dL", "has a comma, a space or a unit in it"),
        ("measurements", "\n007,", "\n7,", "differ only in leading zeros"),
        ("names", "CBG,", "cbg,Glucose\nCBG,", "gives two names to CBG"),
        ("infusions", "2024-03-01 09:00", "01/03/2024 09:00", "whose time is not a time"),
        ("stays", "age_years", "age", "has no column age_years"),
    ],
)
def test_tables_that_would_be_misread_are_refused(files, tmp_path, titrant, file, old, new, cause):
    path = shutil.copytree(files, tmp_path / "files") / f"{file}.csv"
    path.write_text(path.read_text().replace(old, new))
    assert cause in titrant("check", "--data", path.parent, "--source", "tables")[0]


def test_a_wrong_source_is_named_as_such(files, titrant):
    assert (
        "is from plain tables, and the source is set to eicu. Use --data DIR --source tables"
        in titrant("check", "--data", files, "--source", "eicu")[0]
    )


def test_the_query_for_clif_makes_tables_that_are_understood(tmp_path, monkeypatch):
    time, stay = "timestamptz '2024-03-01 08:00:00+00'", "'h' hospitalization_id"
    drug = f"{stay}, {time} admin_dttm, 2 med_dose"
    monkeypatch.chdir(tmp_path)
    with duckdb.connect() as database:
        for table, columns in {
            "patient": "'p' patient_id, 'Male' sex_category, null::timestamptz death_dttm, "
            "'Unknown' ethnicity_category, 'Black or African American' race_category",
            "hospitalization": f"'p' patient_id, {stay}, 60 age_at_admission, {time} discharge_dttm",
            "adt": f"{stay}, {time} in_dttm, {time} out_dttm, 'x' location_type, 'a' hospital_id, "
            "'icu' location_category",
            "vitals": f"{stay}, {time} recorded_dttm, 'weight_kg' vital_category, 70 vital_value",
            "labs": f"{stay}, {time} lab_collect_dttm, {time} lab_result_dttm, 'glucose_fingerstick' lab_category, "
            "'<30' lab_value, null::double lab_value_numeric, 'mg/dL' reference_unit",
            "medication_admin_continuous": f"{drug}, 'insulin' med_category, 'units/hr' med_dose_unit, "
            "'start' mar_action_category",
            "medication_admin_intermittent": f"{drug}, 'prednisone' med_category, 'x' med_name, 'mg' med_dose_unit, "
            "'enteral' med_route_category, 'given' mar_action_category",
            "hospital_diagnosis": f"{stay}, 'E11.9' diagnosis_code, 'ICD10CM' diagnosis_code_format",
        }.items():
            database.execute(f"copy (select {columns}) to 'clif_{table}.parquet'")
        database.execute((PROJECT_DIR / "examples/clif_to_tables.sql").read_text())
    checked = check_sources(tmp_path, {"source": "tables"})
    assert ([each.fault for each in checked.tables], checked.unrecognised) == ([None] * 7, [])
    lacking = {each["name"] for each in checked.lacking}
    assert not lacking & {"Bedside Glucose", "Regular Insulin rate", "Prednisolone_PO_or_NG bolus", "ethnicity"}
    assert "Potassium" in lacking
