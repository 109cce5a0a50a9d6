"""The rules of the domains `icu` and `wards`. Each case has its own patient in one hospital."""

import copy
import gzip

import duckdb
import pytest

from hospital import LAB_GLUCOSE, LAB_POTASSIUM, Hospital, at
from rules.reading import Marts
from titrant.warehouse.project import read_yaml
from titrant.warehouse.rules import seed_rows
from titrant.warehouse.templates import Templates

POTASSIUM, CREATININE, NEPRO = 227442, 220615, 228351
DOMAINS = ["icu", "wards"]

HOSPITAL = Hospital()


@pytest.fixture(scope="module")
def marts(shared_run, tmp_path_factory):
    return Marts(shared_run("domains_run", HOSPITAL.write(tmp_path_factory.mktemp("domains")), {"wards": True}))


def on_a_ward(*, until="23:00", **columns):
    """A patient who never had an insulin infusion, with a glucose drawn at 06:00 and known at 07:00."""
    patient = HOSPITAL.admit(**columns)
    patient.transfer("Medicine", "05:00", until)
    patient.give("Acetaminophen", "07:30")
    patient.lab(LAB_GLUCOSE, "06:00", "07:00", 100)
    return patient


# These fill the splits, and set percentiles under which every other creatinine is an outlier.
ORDINARY = [HOSPITAL.admit_on_insulin() for _ in range(12)]
for ordinary in ORDINARY:
    for minute in range(600):
        ordinary.chart(CREATININE, f"{minute // 60:02}:{minute % 60:02}", 1)
    ordinary.transfer("Medicine", "15:00", "23:00")
    ordinary.lab(LAB_GLUCOSE, "16:00", "17:00", 100)
    ordinary.give("Insulin", "17:00")
for _ in range(6):
    HOSPITAL.admit_on_insulin()

titrated = HOSPITAL.admit(gender="M", anchor_age=17)
titrated.diagnose("E119", 10)
titrated.insulin("10:00", "12:00", 2.6, patientweight=80.26)
titrated.insulin("13:00", "15:00", 80)
for time, glucose in [("11:00", 180.4), ("11:58", 90), ("14:00", 300)]:
    titrated.glucose(time, glucose)
titrated.chart(CREATININE, "09:00", 7.26)


def test_an_icu_step_is_a_decision(marts):
    assert marts.steps(titrated, "icu", "step, minute, action") == [(0, 0, 0), (1, 60, 1), (2, 180, 0)]
    assert marts.steps(titrated, "icu", "stay") == marts.decisions(titrated, "episode_id")


def test_icu_values_are_clipped_and_rounded_but_the_rate_is_only_clipped(marts):
    assert marts.steps(titrated, "icu", "glucose_mg_dl, insulin_rate") == [(180, 1.3), (90, 1.3), (300, 30)]
    assert marts.steps(titrated, "icu", "age_years, is_female, weight_kg, has_diabetes") == [(18, 0, 80.3, 1)] * 3


waiting = HOSPITAL.admit_on_insulin()
waiting.glucose("13:00", 120)
waiting.glucose("13:30", 120)
waiting.chart(POTASSIUM, "10:00", 4, storetime=at("11:01"))
waiting.chart(POTASSIUM, "12:30", 5, storetime=at("13:00"))
waiting.chart(POTASSIUM, "12:10", 3, storetime=at("13:10"))
waiting.chart(POTASSIUM, "13:20", 45)
waiting.chart(CREATININE, at("10:59", day=-7), 2)
waiting.infuse(NEPRO, "11:01", "13:00", 119, "mL")


def test_an_icu_step_sees_the_newest_stored_and_plausible_result(marts):
    assert marts.steps(waiting, "icu", "potassium_meq_l") == [None, 4, 5, 5]


def test_a_result_from_long_before_the_stay_is_not_carried_into_it(marts):
    assert marts.steps(waiting, "icu", "creatinine_mg_dl") == [None] * 4


def test_a_feed_is_zero_unless_it_runs(marts):
    per_hour = round(60 * float(seed_rows("feeds", "itemid")[str(NEPRO)]["carbs_g"]), 1)
    assert marts.steps(waiting, "icu", "enteral_carbs_g_h") == [0, per_hour, 0, 0]


moved = on_a_ward(until="09:00", gender="M")
for unit, start, end in [
    ("Emergency Department", "01:00", "05:00"),
    ("Neurology", "09:00", "12:00"),
    ("Trauma SICU (TSICU)", "12:00", "14:00"),
    ("PACU", "14:00", "16:00"),
    ("Medicine", "16:00", "19:00"),
    ("Discharge Lounge", "19:00", "21:00"),
]:
    moved.transfer(unit, start, end)
moved.transfer("", "21:00", "21:00", outtime="")
for hour in (2, 10, 12, 14, 16, 19, 22):
    moved.lab(LAB_GLUCOSE, f"{hour:02}:00", f"{hour:02}:30", 100 + hour, hadm_id="")


def test_a_stay_runs_from_ward_to_ward_and_ends_at_any_other_unit(marts):
    assert marts.steps(moved, "wards", "step, minute, glucose_mg_dl") == [(0, 0, 100), (1, 210, 110), (0, 0, 116)]
    assert marts.steps(moved, "wards", "age_years, is_female") == [(60, 0)] * 3


readmitted = on_a_ward(until="09:00")
readmitted.transfer("Medicine", "09:00", "12:00", hadm_id=999_999)
readmitted.give("Acetaminophen", "09:30", hadm_id=999_999)
readmitted.lab(LAB_GLUCOSE, "10:00", "11:00", 120)


def test_another_admission_is_another_stay(marts):
    assert marts.steps(readmitted, "wards", "step, hadm_id") == [(0, readmitted.hadm_id), (0, 999_999)]


overlapping = on_a_ward()
overlapping.transfer("Coronary Care Unit (CCU)", "08:00", "23:00")
overlapping.lab(LAB_GLUCOSE, "07:30", "08:00", 120)
overlapping.lab(LAB_GLUCOSE, "09:00", "10:00", 130)
overlapping.give("Insulin", "08:00")


def test_no_result_or_dose_counts_once_the_patient_has_left(marts):
    assert marts.steps(overlapping, "wards", "glucose_mg_dl, action") == [(100, 0)]


on_paper = HOSPITAL.admit()
on_paper.transfer("Medicine", "05:00", "23:00")
on_paper.lab(LAB_GLUCOSE, "06:00", "07:00", 100)


def test_an_admission_with_no_electronic_chart_is_left_out(marts):
    assert marts.steps(on_paper, "wards", "step") == []


late_glucose = on_a_ward()
late_glucose.lab(LAB_GLUCOSE, "03:00", "04:00", 300)
late_glucose.lab(LAB_POTASSIUM, "05:00", "05:30", 4.26)


def test_a_stay_starts_at_its_own_first_glucose_and_knows_what_came_before(marts):
    columns = "step_time, glucose_mg_dl, potassium_meq_l, sodium_meq_l"
    assert marts.steps(late_glucose, "wards", columns) == [(at("07:00"), 100, 4.3, None)]


trickling = on_a_ward()
trickling.lab(LAB_POTASSIUM, "06:00", "09:01", 3)
trickling.lab(LAB_GLUCOSE, "10:00", "11:00", 110)
trickling.lab(LAB_POTASSIUM, "14:00", "15:00", 5)
trickling.lab(LAB_GLUCOSE, "14:00", "17:00", 120)
trickling.lab(LAB_GLUCOSE, "16:30", "17:01", 130)
trickling.lab(LAB_GLUCOSE, "18:00", "18:00", 140, storetime="")


def test_a_step_waits_two_hours_for_its_draw_and_sees_nothing_stored_later(marts):
    assert marts.steps(trickling, "wards", "step_time, glucose_mg_dl, potassium_meq_l") == [
        (at("07:00"), 100, None),
        (at("11:00"), 110, 3),
        (at("17:00"), 120, 5),
        (at("17:01"), 130, 5),
        (at("18:00"), 140, 5),
    ]


mistyped = on_a_ward()
mistyped.lab(LAB_POTASSIUM, "06:00", "07:00", 10)
for value in (10.1, 1.4, "", "___"):
    mistyped.lab(LAB_POTASSIUM, "08:00", "09:00", value)
mistyped.lab(LAB_GLUCOSE, "10:00", "11:00", 110)
mistyped.lab(LAB_POTASSIUM, "10:00", "11:00", 44)
mistyped.lab(LAB_GLUCOSE, "10:10", "11:00", 115)
mistyped.lab(50902, "12:00", "13:00", 100)


def test_errors_and_other_items_make_no_step_and_draws_known_together_make_one(marts):
    assert marts.steps(mistyped, "wards", "minute, glucose_mg_dl, potassium_meq_l") == [(0, 100, 10), (240, 115, 10)]


DRUGS = {"insulin": "Insulin Glargine", "potassium": "POTASSIUM CHLORIDE (Powder)", "loop diuretic": "Torsemide"}
TREATED = {name: on_a_ward() for name in seed_rows("domains/ward_actions", "action")}
for name, patient in TREATED.items():
    for treatment in DRUGS.keys() & name.split(" + "):
        patient.give(DRUGS[treatment], "08:00")
        patient.give(DRUGS[treatment], "09:00")


def test_each_combination_of_treatments_has_the_action_of_its_name(marts):
    assert [marts.steps(patient, "wards", "action") for patient in TREATED.values()] == [[n] for n in range(8)]


untreated = on_a_ward()
for event in ("Not Given", "Not Given per Sliding Scale", "Hold Dose", "Confirmed", "Stopped", ""):
    untreated.give("Insulin", "08:00", event_txt=event)
untreated.give("Losartan Potassium", "08:00")
untreated.give("Potassium Iodide", "08:00")


def test_a_withheld_dose_or_a_drug_of_like_name_is_no_treatment(marts):
    assert marts.steps(untreated, "wards", "action") == [0]


timed = on_a_ward()
timed.lab(LAB_GLUCOSE, "08:00", "09:00", 110)
timed.give("Furosemide", "06:59")
timed.give("Insulin", "09:00", hadm_id="")
timed.give("Potassium Chloride", "14:59", event_txt="Started")
timed.give("Furosemide", "15:00")


def test_a_dose_answers_the_latest_step_within_six_hours(marts):
    assert marts.steps(timed, "wards", "action") == [0, 3]


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_columns_are_those_of_the_seed(marts, domain):
    variables = marts.query(
        "select variable from domain_variables where domain = ? and role != 'gap' order by position", domain
    )
    columns = marts.query(f"select column_name from (describe domain_{domain})")
    assert columns == ["patient", "stay", "step", "minute", "action", *variables, "decision_id", "hadm_id", "step_time"]


def test_a_patients_rows_do_not_depend_on_who_else_is_there_or_on_the_form_of_the_files(marts, shared_run, tmp_path):
    removed = [patient.subject_id for patient in ORDINARY]
    fewer = copy.copy(HOSPITAL)
    fewer.rows = {
        table: [row for row in rows if row.get("subject_id") not in removed] for table, rows in HOSPITAL.rows.items()
    }
    for _ in range(2):
        fewer.admit_on_insulin()
    hosp = fewer.write(tmp_path) / "hosp"
    (hosp / "transfers.csv").write_bytes(gzip.decompress((hosp / "transfers.csv.gz").read_bytes()))
    with duckdb.connect() as database:
        database.read_csv(hosp / "labevents.csv.gz").write_parquet(str(hosp / "labevents.parquet"))
    for table in ("transfers", "labevents"):
        (hosp / f"{table}.csv.gz").unlink()
    others = Marts(shared_run("fewer_domains_run", tmp_path, {"wards": True}))

    # The removal does reach what states are made of.
    assert marts.events(titrated, "Creatinine", "value") != others.events(titrated, "Creatinine", "value")
    both = [row["subject_id"] for row in HOSPITAL.rows["hosp/patients"] if row["subject_id"] not in removed]
    for domain in DOMAINS:
        rows = f"from domain_{domain} where list_contains(?, patient) order by all"
        assert marts.query(rows, both) == others.query(rows, both) != []


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"trim_glucose": True}, "false"),
        ({"clip_label_rates": True}, "false"),
        ({"rules": "published", "trim_outliers": False}, "true"),
        ({"episode_filter": "age_years > 65"}, "true"),
        ({"episode_filter": "age_years > (SELECT avg(age_years) FROM int_episodes)"}, "false"),
    ],
)
def test_the_settings_say_whether_patients_are_independent(variables, expected):
    settings = Templates({"var": (read_yaml("dbt_project.yml")["vars"] | variables).get}).model("rule_settings")
    with duckdb.connect() as database:
        assert dict(database.sql(settings).fetchall())["patients_are_independent"] == expected
