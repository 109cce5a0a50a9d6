"""The rules at their edges, under both presets. Each case has its own patient in one hospital."""

from datetime import timedelta

import pytest

from hospital import INSULIN, Hospital, at
from rules.reading import Marts

CREATININE, SODIUM, WHOLE_BLOOD_SODIUM, PROPOFOL_CHARTED = 220615, 220645, 226534, 227210
FENTANYL, NORADRENALINE, BICARBONATE, DEXTROSE, CEFEPIME, NEPRO, SALINE = (
    221744,
    221906,
    220995,
    220949,
    225851,
    228351,
    225158,
)

HOSPITAL = Hospital()


@pytest.fixture(scope="module")
def mimic(tmp_path_factory):
    return HOSPITAL.write(tmp_path_factory.mktemp("rules"))


@pytest.fixture(scope="module")
def marts(shared_run, mimic):
    return Marts(shared_run("rules_run", mimic))


@pytest.fixture(scope="module")
def published(shared_run, mimic):
    # The first var contradicts the preset. The second would fail a unit test that did not pin its vars.
    variables = {"rules": "published", "top_rank_glucose_readings": 3, "window_minutes_after": 25, "split_seed": 1}
    return Marts(shared_run("published_rules_run", mimic, variables))


# These set the percentiles, and fill each group of sex and death.
for number in range(40):
    ordinary = HOSPITAL.admit_on_insulin(gender="FM"[number % 2], dod="2160-01-01" if number < 20 else "")
    for minute in range(60):
        ordinary.glucose(at(f"00:{minute:02}", day=5), 100 + 100 * (minute % 2))
        ordinary.chart(CREATININE, f"00:{minute:02}", 1 + minute % 2)
        ordinary.insulin(f"05:{minute:02}", at(f"05:{minute:02}") + timedelta(minutes=1), 8 / 60)


def test_the_split_is_stratified_by_sex_and_death(marts):
    groups = marts.query(
        "select count(*), count_if(split = 'validation'), count_if(split = 'test') from cohort "
        "group by is_female, death_time is null"
    )
    assert len(groups) == 4
    assert all(abs(held_out - patients / 10) < 1 for patients, *splits in groups for held_out in splits)


def test_the_seed_chooses_the_split(marts, published):
    held_out = "select subject_id from cohort where split != 'train'"
    assert set(marts.query(held_out)) != set(published.query(held_out))


duplicated = HOSPITAL.admit_on_insulin()
HOSPITAL.add("icu/inputevents", **duplicated.push(FENTANYL, "09:00", 50, "mcg"))
duplicated.push(FENTANYL, "09:00", 50, "mcg")
duplicated.chart(SODIUM, "08:00", 140, storetime=at("09:00"))
duplicated.chart(WHOLE_BLOOD_SODIUM, "08:00", 140, storetime=at("08:10"))


def test_a_duplicate_counts_once_but_a_second_order_counts(marts):
    assert marts.events(duplicated, "Fentanyl bolus") == [50, 50]
    assert marts.events(duplicated, "Sodium", "visible_at") == [at("08:10")]
    assert (marts.counted("inputevents", "duplicate"), marts.counted("chartevents", "duplicate")) == (1, 1)


odd_inputs = HOSPITAL.admit_on_insulin()
odd_inputs.infuse(BICARBONATE, "08:00", "10:00", 100, "mEq")
odd_inputs.infuse(DEXTROSE, "08:00", "10:00", 100, "mEq")
odd_inputs.infuse(CEFEPIME, "08:00", "07:00", -1, "dose")
odd_inputs.infuse(NEPRO, "08:00", "10:00", 100, "ml", ordercategoryname="15-Supplements")
odd_inputs.push(NORADRENALINE, "08:00", 1, "mg")
odd_inputs.chart(PROPOFOL_CHARTED, "08:00", 100)
odd_inputs.insulin("10:00", "11:00", 1e300)
odd_inputs.insulin("10:00", "11:00", 4, ordercategoryname="12-Parenteral Nutrition")


def test_only_bicarbonate_converts_from_milliequivalents(marts):
    assert marts.events(odd_inputs, "Sodium Bicarbonate 8.4% rate") == [50, 0]
    assert marts.events(odd_inputs, "Dextrose 5% rate") == []


def test_an_antibiotic_was_given_whatever_its_amount_or_length(marts):
    assert marts.events(odd_inputs, "Cefepime bolus", "event_time, raw_value") == [(at("08:00"), 1)]


def test_rows_without_a_feature_are_counted_once(marts):
    assert marts.counted("inputevents", "oral supplement") == 1
    assert marts.counted("inputevents", "no feature of this kind") == 1
    assert marts.counted("chartevents", "no feature of this kind") == 1


def test_neither_an_absurd_amount_nor_parenteral_insulin_reaches_a_label(marts):
    assert marts.decisions(odd_inputs, "old_rate, new_rate") == [(2, 2), (2, 2)]
    assert marts.events(odd_inputs, "Insulin (TPN) rate") == [4, 0]
    assert marts.counted("inputevents", "amount is not a finite number") == 1


def test_every_chart_row_is_an_event_or_is_counted(marts):
    [events] = marts.query("select count(*) from events join feature_rules using (feature) where kind = 'measurement'")
    [left_out] = marts.query(
        "select sum(rows) from data_quality where source_table = 'chartevents' and effect = 'left out'"
    )
    assert events + left_out == len(HOSPITAL.rows["icu/chartevents"])


steroids = HOSPITAL.admit_on_insulin()
steroids.administer(steroids.prescribe("Dexamethasone", "PO/NG"), "07:00", [("1.1", 4), ("1.2", "___")])
steroids.administer(steroids.prescribe("Dexamethasone", "PO"), "08:00", [("1.1", 6)], event_txt="Not Given")
steroids.administer(steroids.prescribe("Dexamethasone", "OU"), "09:00", [("1.1", 8)])


def test_a_steroid_must_be_given_by_vein_or_gut(marts):
    assert marts.events(steroids, "Dexamethasone_PO_or_NG bolus") == [4]
    assert (marts.counted("emar", "not administered"), marts.counted("emar", "no feature for this route")) == (1, 1)


bolused = HOSPITAL.admit_on_insulin()
for time, units in [("10:54", 1), ("10:55", 2), ("11:29", 4), ("11:30", 8)]:
    bolused.push(INSULIN, time, units, "units")


def test_a_bolus_in_the_window_is_summed_and_hidden(marts, published):
    assert marts.decisions(bolused, "bolus_in_window_units") == [6, 0]
    assert marts.events(bolused, "Regular Insulin bolus", "visible_at")[:2] == [at("11:00"), at("11:01")]
    assert published.events(bolused, "Regular Insulin bolus", "visible_at")[:2] == [at("10:54"), at("10:55")]


started = HOSPITAL.admit()
started.insulin("10:00", "11:00", 1)
started.insulin("11:00", "12:00", 6.5)
started.insulin("12:00", "13:00", 0.5)
for time in ["09:00", "10:05", "10:30", "11:00", "12:00", "12:30"]:
    started.glucose(time, 150)


def test_the_presets_keep_different_checks(marts, published):
    columns = "decision_time, rate_change, is_evaluation_start"
    on_insulin, last = (at("10:30"), 0, True), (at("12:30"), 0, False)
    before_insulin = [(at("09:00"), 0, False), (at("10:05"), 1, False)]
    assert marts.decisions(started, columns) == [*before_insulin, on_insulin, (at("11:00"), 5.5, False), last]
    assert published.decisions(started, columns) == [on_insulin, last]


outlier = HOSPITAL.admit()
outlier.insulin("10:00", "14:00", 4 * 60)
outlier.chart(CREATININE, "08:00", 30, storetime=at("09:00"))
outlier.glucose("11:00", 150)
outlier.glucose("12:00", 40)


def test_outlier_limits_touch_states_but_no_label(marts):
    assert marts.events(outlier, "Creatinine", "value") == [None]
    assert marts.events(outlier, "Regular Insulin rate", "value") == pytest.approx([8, 0])
    assert marts.decisions(outlier, "glucose_mg_dl, old_rate") == [(150, 60), (40, 60)]


def test_published_limits_drop_checks_and_clip_labels(published):
    assert published.decisions(outlier, "glucose_mg_dl, old_rate") == [(150, 8)]


def test_published_results_are_visible_when_charted(published):
    assert published.events(outlier, "Creatinine", "visible_at") == [at("08:00")]


def test_an_implausible_rate_is_stored_and_does_not_stop_the_build(marts):
    assert marts.query("select old_rate from main_plausibility.implausible_insulin_rate") == [60, 60]


def test_a_var_given_by_the_user_wins_over_the_preset(published):
    settings = dict(published.query("from rule_settings"))
    assert (settings["top_rank_glucose_readings"], settings["hide_insulin_bolus"]) == ("3", "false")
    assert published.query("select top_rank_count from feature_rules where feature = 'Bedside Glucose'") == [3]


def test_the_table_of_rewards_agrees_with_the_decisions(marts):
    [(compared, different)] = marts.query(
        "select count(*), count_if(decisions.reward != glucose_rewards.reward) from decisions "
        "join glucose_rewards on next_glucose_mg_dl = glucose_rewards.glucose_mg_dl"
    )
    assert (compared > 0, different) == (True, 0)
    assert marts.query("select glucose_mg_dl from glucose_rewards order by all") == list(range(10, 2001))


reweighed = HOSPITAL.admit()
reweighed.insulin("10:00", "14:00", 8, patientweight=70)
reweighed.infuse(SALINE, "10:55", "14:00", 100, "ml", patientweight=75)
for time in ["09:00", "11:00", "12:00"]:
    reweighed.glucose(time, 150)
unweighed = [HOSPITAL.admit(gender=gender) for gender in "FM"]
for patient in unweighed:
    patient.insulin("10:00", "14:00", 8, patientweight="")
    patient.glucose("11:00", 150)


def test_weight_is_the_latest_then_the_admission_weight_then_typical(marts):
    assert marts.decisions(reweighed, "weight_kg") == [70, 70, 75]
    assert [marts.decisions(patient, "weight_kg") for patient in unweighed] == [[74], [86]]


died = HOSPITAL.admit_on_insulin(admission={"deathtime": at("15:00")}, stay={"outtime": at("16:00")})
HOSPITAL.add(
    "hosp/admissions",
    subject_id=died.subject_id,
    hadm_id=HOSPITAL.new_id(),
    admittime=at("16:00"),
    deathtime=at("20:00"),
)
transferred = HOSPITAL.admit_on_insulin(stay={"outtime": at("16:00")})


def test_an_episode_says_why_it_ended(marts):
    reasons = [marts.of(patient, "episodes", "end_reason") for patient in (died, transferred, bolused)]
    assert reasons == [["death"], ["left the ICU"], ["off insulin"]]


def test_published_death_is_the_latest(published):
    assert published.of(died, "cohort", "death_time") == [at("20:00")]


diagnosed = HOSPITAL.admit_on_insulin(admission={"admission_type": "ELECTIVE", "race": "ASIAN - CHINESE"})
for code, version in [("E1110", 10), ("40491", 9), ("0930", 9), ("E66", 9)]:
    diagnosed.diagnose(code, version)


def test_diagnoses_are_read_by_version_and_may_count_twice(marts):
    assert marts.of(diagnosed, "comorbidities", "comorbidity") == [
        "congestive_heart_failure",
        "diabetes_uncomplicated",
        "hypertension_complicated",
        "peripheral_vascular_disorders",
    ]
    columns = "has_diabetes, has_ketoacidosis_or_hyperosmolar_state, is_elective, ethnicity"
    assert marts.of(diagnosed, "episodes", columns) == [(True, True, True, "Asian")]
    assert marts.of(died, "episodes", columns) == [(False, False, False, "White")]


unchecked = HOSPITAL.admit()
unchecked.insulin("10:00", "14:00", 8)
unregistered = HOSPITAL.admit_on_insulin()
HOSPITAL.rows["hosp/patients"].pop()


def test_episodes_without_a_decision_are_dropped_and_counted(marts):
    assert marts.of(unchecked, "cohort", "split") == marts.of(unregistered, "cohort", "split") == []
    assert marts.counted("inputevents", "episode has no decision") == 2
    *_, infused, checked, aged, _, last = marts.query(
        "select patients, episodes, decisions from attrition order by step"
    )
    assert (infused[0] - checked[0], checked[0] - aged[0]) == (1, 1)
    assert [last] == marts.query(
        "select count(distinct subject_id), count(distinct episode_id), count(*) from decisions"
    )


large_id = HOSPITAL.admit_on_insulin(subject_id=60_019_999_999)


def test_ids_sort_by_patient_then_time(marts):
    by_id = marts.query("select subject_id, decision_time from decisions order by decision_id")
    assert by_id == sorted(by_id)
    assert by_id[-1][0] == large_id.subject_id
