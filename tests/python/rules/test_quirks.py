"""The odd records that MIMIC-IV holds. Each has its own patient in one hospital, which is built once."""

import math

import pytest

from hospital import INSULIN, WHOLE_BLOOD_GLUCOSE, Hospital, at
from rules.reading import Marts
from same_tables import differences
from titrant.core.run import Run
from titrant.warehouse.build import build
from titrant.warehouse.spark import Spark

FENTANYL, VANCOMYCIN, NEPRO, CREATININE, ALBUMIN = 221744, 225798, 228351, 220615, 227456

HOSPITAL = Hospital()


@pytest.fixture(scope="module")
def marts(shared_run, tmp_path_factory):
    return Marts(shared_run("quirks_run", HOSPITAL.write(tmp_path_factory.mktemp("quirks"))))


paused = HOSPITAL.admit()
paused.insulin("10:00", "11:00", 2, statusdescription="ChangeDose/Rate")
paused.insulin("11:00", "12:00", 3, statusdescription="Paused")
paused.insulin("12:20", "13:20", 3)
paused.glucose("11:58", 150)


def test_01_changed_and_paused_rows_were_delivered(marts):
    times = map(at, ["10:00", "11:00", "12:00", "12:20", "13:20"])
    assert marts.events(paused, "Regular Insulin rate", "event_time, raw_value") == list(
        zip(times, [2, 3, 0, 3, 0], strict=True)
    )
    assert len(marts.of(paused, "episodes", "episode_id")) == 1


def test_02_a_pause_that_ends_inside_the_window_is_maintain(marts):
    assert marts.decisions(paused, "decision_time, action, old_rate, new_rate") == [(at("12:00"), "maintain", 3, 3)]


rewritten = HOSPITAL.admit_on_insulin()
rewritten.insulin("10:00", "14:00", 80, statusdescription="Rewritten")


def test_03_only_the_replacement_of_a_rewritten_row_counts(marts):
    assert marts.events(rewritten, "Regular Insulin rate") == [2, 0]
    assert marts.counted("inputevents", "order was rewritten") == 1


backwards = HOSPITAL.admit_on_insulin()
backwards.insulin("12:00", "11:00", 3)
backwards.insulin("11:00", "12:00", -3)


def test_04_a_backwards_or_negative_infusion_is_left_out_and_counted(marts):
    assert marts.events(backwards, "Regular Insulin rate") == [2, 0]
    assert marts.counted("inputevents", "does not end after it starts") == 1
    assert marts.counted("inputevents", "amount is missing or not above 0") == 1


overlapping = HOSPITAL.admit()
overlapping.insulin("10:00", "11:00", 0.1)
overlapping.insulin("10:00", "12:00", 0.4)
overlapping.insulin("10:00", "13:00", 2.1)
overlapping.glucose("10:30", 150)
overlapping.glucose(at("13:05", day=1), 150)


def test_05_overlapping_infusions_end_at_exactly_zero(marts):
    assert marts.events(overlapping, "Regular Insulin rate") == [
        pytest.approx(1),
        pytest.approx(0.9),
        pytest.approx(0.7),
        0,
    ]
    assert marts.of(overlapping, "episodes", "ends_at, decisions") == [(at("13:00", day=1), 1)]


one_minute = HOSPITAL.admit()
one_minute.insulin("10:00", "10:01", 0.05)
one_minute.push(INSULIN, "11:02", 5, "units")
one_minute.glucose("11:00", 250)


def test_06_the_order_category_tells_a_rate_from_a_bolus(marts):
    assert marts.events(one_minute, "Regular Insulin rate") == [3, 0]
    assert marts.events(one_minute, "Regular Insulin bolus") == [5]
    assert marts.decisions(one_minute, "action, new_rate, bolus_in_window_units") == [("maintain", 0, 5)]


parenteral = HOSPITAL.admit()
parenteral.insulin("10:00", "14:00", 8, ordercategoryname="12-Parenteral Nutrition")
parenteral.glucose("11:00", 150)


def test_07_insulin_in_parenteral_nutrition_makes_no_episode(marts):
    assert marts.of(parenteral, "episodes", "episode_id") == []
    assert marts.counted("inputevents", "patient has no decision") == 1


mixed_units = HOSPITAL.admit_on_insulin()
mixed_units.push(FENTANYL, "09:00", 0.1, "mg")
mixed_units.push(FENTANYL, "09:10", 100, "mcg")
mixed_units.push(FENTANYL, "09:20", 1, "dose")
mixed_units.push(VANCOMYCIN, "09:30", 1, "dose")


def test_08_amounts_are_converted_or_left_out(marts):
    assert marts.events(mixed_units, "Fentanyl bolus") == [100, 100]
    assert marts.counted("inputevents", "unit cannot be converted") == 1
    assert marts.events(mixed_units, "Vancomycin bolus") == [1]


fed = HOSPITAL.admit_on_insulin()
fed.infuse(NEPRO, "06:00", "07:00", 50, "ml")
fed.infuse(NEPRO, "07:00", "08:00", 100, "mL")
fed.infuse(NEPRO, "08:00", "09:00", 0.2, "L")


def test_09_a_feed_counts_in_any_unit_of_volume(marts):
    assert marts.events(fed, "carbs_enteral rate") == pytest.approx([8, 16, 32, 0])
    assert marts.events(fed, "protein_enteral rate") == pytest.approx([4, 8, 16, 0])


no_value = HOSPITAL.admit_on_insulin()
for minute, value in enumerate([999999, 0, -1, "nan", ""]):
    no_value.glucose(f"13:{minute}0", value)


def test_10_a_glucose_that_is_no_value_is_no_check_and_no_event(marts):
    assert marts.decisions(no_value, "glucose_mg_dl") == [180, 150]
    assert marts.events(no_value, "Bedside Glucose", "event_time") == [at("11:00"), at("12:00")]
    assert marts.counted("chartevents", "value is the marker for no result") == 1
    assert marts.counted("chartevents", "glucose outside the valid range") == 2
    assert marts.counted("chartevents", "value is missing or not a finite number") == 2


extreme = HOSPITAL.admit_on_insulin()
extreme.glucose("12:30", 28)
extreme.glucose("13:00", 900)
# With this many ordinary readings, both extremes lie beyond the percentiles, whoever is held out.
for _ in range(4):
    ordinary = HOSPITAL.admit_on_insulin()
    for reading in range(1100):
        ordinary.glucose(at(f"{reading // 60:02}:{reading % 60:02}", day=5), 100 + reading % 50)


def paper_reward(mg_dl):
    risk = (1.509 * (math.log(mg_dl) ** 1.084 - 5.381)) ** 2
    return max(0.051 - 0.1 * risk, 0.51 - risk)


def test_11_extreme_glucose_is_a_decision_and_sets_a_reward(marts):
    assert marts.decisions(extreme, "glucose_mg_dl") == [180, 150, 28, 900]
    assert marts.decisions(extreme, "reward")[1:3] == pytest.approx([paper_reward(28), paper_reward(900)])
    assert marts.events(extreme, "Bedside Glucose", "value * 18")[2:] == pytest.approx([28, 900])


two_samples = HOSPITAL.admit_on_insulin()
two_samples.glucose("20:55", 115)
two_samples.chart(WHOLE_BLOOD_GLUCOSE, "20:55", 107)
two_samples.glucose("21:55", 107)
two_samples.chart(WHOLE_BLOOD_GLUCOSE, "21:55", 115)


def test_12_whole_blood_wins_over_a_simultaneous_finger_stick(marts):
    assert marts.decisions(two_samples, "decision_time, glucose_mg_dl")[2:] == [(at("20:55"), 107), (at("21:55"), 115)]


slotted = []
for times in (["10:01", "10:04"], ["10:05"], ["10:05:30"]):
    slotted.append(HOSPITAL.admit())
    slotted[-1].insulin("08:00", "12:00", 8)
    for place, time in enumerate(times):
        slotted[-1].glucose(time, 100 + place)


def test_13_checks_are_cut_to_the_minute_and_rounded_up(marts):
    found = [marts.decisions(patient, "decision_time, glucose_mg_dl") for patient in slotted]
    assert found == [[(at("10:05"), 101)], [(at("10:05"), 100)], [(at("10:05"), 100)]]


rechecked = HOSPITAL.admit()
rechecked.insulin("09:12", "10:12", 2)
rechecked.insulin("10:12", "11:12", 3)
rechecked.glucose("10:00", 200)
rechecked.glucose("10:15", 210)


def test_14_no_action_counts_twice(marts):
    assert marts.decisions(rechecked, "action, rate_change") == [("maintain", 0), ("change", 1)]


stored_late, never_stored = HOSPITAL.admit_on_insulin(), HOSPITAL.admit_on_insulin()
stored_late.chart(CREATININE, "04:00", 1, storetime=at("05:30"))
never_stored.chart(CREATININE, "04:00", 1, storetime="")
for patient in (stored_late, never_stored):
    patient.glucose("05:00", 150)
    patient.glucose("06:00", 150)


def ages_when_seen(marts, patient, feature):
    """Return, for each decision, the age in minutes of the newest visible event of a feature."""
    return marts.query(
        "select min(date_diff('minute', event_time, decision_time)) from decisions left join events "
        "on decisions.subject_id = events.subject_id and feature = ? and visible_at <= decision_time "
        "where decisions.subject_id = ? group by decision_id order by decision_id",
        feature,
        patient.subject_id,
    )


def test_15_a_laboratory_result_is_seen_once_stored(marts):
    assert ages_when_seen(marts, stored_late, "Creatinine")[:2] == [None, 120]
    assert ages_when_seen(marts, never_stored, "Creatinine")[:2] == [60, 120]
    assert marts.counted("chartevents", "laboratory result has no storetime, so is visible at charttime") == 1


typed_late = HOSPITAL.admit_on_insulin()
typed_late.glucose("05:00", 150, storetime=at("07:10"))


def test_16_a_finger_stick_is_seen_at_once(marts):
    assert marts.decisions(typed_late, "decision_time")[0] == at("05:00")
    assert ages_when_seen(marts, typed_late, "Bedside Glucose")[0] == 0


relabelled = HOSPITAL.admit_on_insulin()
next(item for item in HOSPITAL.rows["icu/d_items"] if item["itemid"] == str(ALBUMIN))["label"] = "Albumin (serum)"
HOSPITAL.add("icu/d_items", itemid=1, label="Albumin", linksto="chartevents")
relabelled.chart(ALBUMIN, "08:00", 3)
relabelled.chart(1, "09:00", 4)


def test_17_labels_have_no_effect(marts):
    assert marts.events(relabelled, "Albumin") == [30]


two_tablets = HOSPITAL.admit_on_insulin()
two_tablets.administer(two_tablets.prescribe("PredniSONE", "PO"), "08:00", [("1.1", 20), ("1.2", 20), ("1.2", 20)])


def test_18_a_steroid_dose_sums_its_distinct_parts(marts):
    assert marts.events(two_tablets, "Prednisolone_PO_or_NG bolus") == [40]


text_dose = HOSPITAL.admit_on_insulin()
for hour, dose in enumerate(["___", "1-2", "nan"]):
    text_dose.administer(text_dose.prescribe("Dexamethasone", "IV"), f"0{hour}:00", [("1.1", dose)])


def test_19_a_dose_written_as_text_is_no_event(marts):
    assert marts.events(text_dose, "Dexamethasone_IV bolus") == []
    assert marts.counted("emar", "no numeric dose above 0") == 3


diluted = HOSPITAL.admit_on_insulin()
order = diluted.prescribe("MethylPREDNISolone Sodium Succ", "IV")
diluted.prescribe("MethylPREDNISolone Sodium Succ", "IV", pharmacy_id=order, drug_type="BASE")
diluted.administer(order, "08:00", [("1.1", 125)])


def test_20_two_prescription_rows_give_one_dose(marts):
    assert marts.events(diluted, "Methylprednisolone_IV bolus") == [125]


donor = HOSPITAL.admit_on_insulin(admission={"deathtime": at("11:30", day=1)}, dod=at("00:00", day=1).date())
HOSPITAL.add(
    "hosp/admissions",
    subject_id=donor.subject_id,
    hadm_id=HOSPITAL.new_id(),
    admittime=at("12:00", day=1),
    deathtime=at("20:00", day=2),
)
died_at_home = HOSPITAL.admit_on_insulin(dod=at("00:00", day=14).date())


def test_21_death_is_the_earliest_time_or_the_end_of_its_day(marts):
    assert marts.of(donor, "cohort", "death_time") == [at("11:30", day=1)]
    assert marts.decisions(donor, "alive_1d, alive_1d_after_episode") == [(True, False), (False, False)]
    assert marts.of(died_at_home, "cohort", "death_time") == [at("23:59", day=14)]
    assert marts.decisions(died_at_home, "alive_14d, alive_28d") == [(True, False)] * 2


mistyped_weight = HOSPITAL.admit()
for hour, weight in [(10, 80), (11, 1), (12, 800)]:
    mistyped_weight.insulin(f"{hour}:00", f"{hour + 1}:00", 2, patientweight=weight)
    mistyped_weight.glucose(f"{hour}:30", 150)


def test_22_an_impossible_weight_is_passed_over(marts):
    assert marts.decisions(mistyped_weight, "weight_kg") == [80, 80, 80]


off_48_hours, off_longer = HOSPITAL.admit_on_insulin(), HOSPITAL.admit_on_insulin()
for patient, restart in [(off_48_hours, "14:00"), (off_longer, "14:01")]:
    patient.insulin(at(restart, day=2), at("16:00", day=2), 4)
    patient.glucose(at("14:00", day=1), 150)
    patient.glucose(at("14:01", day=1), 150)


def test_23_an_episode_ends_after_more_than_48_hours_off_insulin(marts):
    assert marts.decisions(off_48_hours, "step") == [1, 2, 3, 4]
    assert marts.decisions(off_longer, "step") == [1, 2, 3, 1]


older = HOSPITAL.admit_on_insulin(anchor_age=60, anchor_year=at("00:00").year - 3)


def test_24_age_advances_from_the_anchor_year(marts):
    assert marts.decisions(older, "age_years") == [63, 63]


@pytest.mark.slow
def test_spark_makes_the_same_of_every_quirk(java, shared_run, tmp_path):
    build(mimic := HOSPITAL.write(tmp_path / "mimic"), on_spark := Run(tmp_path / "run"), spark=Spark())
    assert differences(shared_run("quirks_run", mimic), on_spark) == []
