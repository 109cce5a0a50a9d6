"""How the same care happens to be written down must not change the dataset."""

import copy
import random
from datetime import timedelta

import pytest

from hospital import INSULIN, LAB_GLUCOSE, LAB_POTASSIUM, WHOLE_BLOOD_GLUCOSE, Hospital, at
from rules.reading import Marts

CREATININE = 220615


def random_hospital(chance):
    hospital, patients = Hospital(), []

    def some_time():
        # Few distinct times, so that ties and window edges are common.
        return at(
            f"{chance.randrange(8, 14):02}:{chance.choice([0, 1, 5, 25, 30, 55]):02}", day=chance.choice([0, 0, 3])
        )

    for _ in range(10):
        patient = hospital.admit(gender=chance.choice("FM"), dod=chance.choice(["", "2150-03-06"]))
        weight = chance.randrange(50, 120)
        for _ in range(12):
            start, minutes, rate = some_time(), chance.randrange(2, 200), chance.choice([0.1, 0.25, 0.7, 0.75, 3, 5.5])
            patient.insulin(start, start + timedelta(minutes=minutes), rate * minutes / 60, patientweight=weight)
            patient.push(INSULIN, some_time(), chance.choice([0.1, 0.2, 0.7]), "units", patientweight=weight)
            patient.chart(CREATININE, some_time(), chance.choice([1, 2]), storetime=some_time())
        for _ in range(30):
            patient.glucose(some_time(), chance.randrange(40, 400))
            patient.chart(WHOLE_BLOOD_GLUCOSE, some_time(), chance.randrange(40, 400))
        patient.administer(patient.prescribe("Dexamethasone", "IV"), some_time(), [("1.1", 0.1), ("1.2", 0.2)])
        patient.diagnose("E119", 10)
        patients.append(patient)
    for patient in patients:
        patient.transfer("Medicine", "07:00", at("13:00", day=3))
        for _ in range(8):
            patient.transfer(chance.choice(["Medicine", "Neurology", "PACU"]), some_time(), some_time())
            patient.lab(LAB_GLUCOSE, some_time(), some_time(), chance.randrange(40, 400))
            patient.lab(LAB_POTASSIUM, some_time(), some_time(), chance.choice([3, 4, 5]))
            patient.give(chance.choice(["Insulin", "Furosemide"]), some_time())
    return hospital


def written_differently(original, chance):
    hospital = copy.copy(original)
    hospital.rows = copy.deepcopy(original.rows)
    inputs = hospital.rows["icu/inputevents"]
    for row in [row for row in inputs if row["ordercategorydescription"] == "Continuous Med"][::2]:
        minutes = (row["endtime"] - row["starttime"]) // timedelta(minutes=1)
        first_minutes = chance.randrange(1, minutes)
        cut, first_amount = row["starttime"] + timedelta(minutes=first_minutes), row["amount"] * first_minutes / minutes
        inputs.append(row | {"starttime": cut, "amount": row["amount"] - first_amount})
        row.update(endtime=cut, amount=first_amount)
    for rows in hospital.rows.values():
        rows.extend(chance.sample(rows, len(rows) // 2))
        chance.shuffle(rows)
    return hospital


@pytest.fixture(scope="module")
def both(shared_run, tmp_path_factory):
    chance = random.Random(0)
    original = random_hospital(chance)
    hospitals = {"original_run": original, "reordered_run": written_differently(original, chance)}
    return [
        Marts(shared_run(name, hospital.write(tmp_path_factory.mktemp(name)), {"wards": True}))
        for name, hospital in hospitals.items()
    ]


@pytest.mark.parametrize(
    "rows",
    [
        "decisions",
        "episodes",
        "cohort",
        "comorbidities",
        "attrition",
        "events where not ends_with(feature, ' rate')",
        "domain_icu",
        "domain_wards",
    ],
)
def test_shuffled_duplicated_and_split_rows_change_nothing(both, rows):
    original, reordered = (marts.query(f"from {rows} order by all") for marts in both)
    assert original
    assert original == reordered


def test_the_hospital_has_every_kind_of_action(both):
    assert both[0].query("select distinct action from decisions order by all") == ["change", "maintain", "stop"]


def test_ten_patients_fill_every_split(both):
    splits = both[0].query("select split, count(*) from cohort group by all order by all")
    assert splits == [("test", 1), ("train", 8), ("validation", 1)]
