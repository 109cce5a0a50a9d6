"""The safety audit, from the SQL that defines it to the counts in results.json."""

from dataclasses import replace

import numpy as np
import pytest

import titrant
from hospital import Hospital
from titrant.evaluation.safety import audit
from titrant.policies import Always
from titrant.tensors.states import action_probabilities


@pytest.fixture(scope="module")
def dataset(shared_run, tmp_path_factory):
    hospital = Hospital()
    for _ in range(4):
        hospital.admit_on_insulin()
    # The glucose at 10:00, and the rates from 09:00, from 10:10 (in the window) and from 10:45 (after it).
    for sex, mg_dl, rates in [
        ("F", 69, (2, 0, 0)),
        ("F", 69, (2, 2, 0)),
        ("M", 69, (2, 3, 3)),
        ("M", 69, (0, 1, 1)),
        ("M", 70, (2, 3, 3)),
        ("M", 100, (2, 3, 3)),
        ("F", 250, (0, 0, 0)),
        ("F", 251, (0, 0, 0)),
        ("F", 251, (0, 0, 2)),
    ]:
        patient = hospital.admit(gender=sex)
        patient.insulin("05:00", "06:00", 1)
        patient.glucose("10:00", mg_dl)
        patient.glucose("11:00", 150)
        for (start, end, minutes), rate in zip(
            [("09:00", "10:10", 70), ("10:10", "10:45", 35), ("10:45", "12:45", 120)], rates, strict=True
        ):
            if rate:
                patient.insulin(start, end, rate * minutes / 60)
    loaded = titrant.load(shared_run("safety", hospital.write(tmp_path_factory.mktemp("safety"))).folder)
    return replace(loaded, decisions=loaded.decisions | {"split": np.full(len(loaded), 2)})


def counts(findings):
    return {concern["concern"]: (concern["cases"], concern["occasions"]) for concern in findings["concerns"]}


def test_clinicians_are_not_blamed_for_a_stop_or_start_after_the_window(dataset):
    findings = audit(dataset, None)
    assert counts(findings) == {
        "starts insulin below 70 mg/dL": (1, 1),
        "raises insulin below 70 mg/dL": (1, 3),
        "fails to stop insulin below 70 mg/dL": (1, 3),
        "starts insulin below 100 mg/dL": (1, 1),
        "raises insulin below 100 mg/dL": (2, 4),
        "leaves insulin off above 250 mg/dL": (1, 2),
    }
    by_group = {(group["by"], group["group"]): group for group in findings["subgroups"]}
    assert set(by_group) == {
        ("sex", "female"),
        ("sex", "male"),
        ("age", "50 to under 65"),
        ("diabetes", "no diabetes"),
        ("ethnicity", "White"),
    }
    assert counts(by_group["sex", "female"])["fails to stop insulin below 70 mg/dL"] == (0, 2)
    assert findings["doses"][0] == {"glucose_mg_dl": "under 70", "decisions": 4, "mean_rate": 1.5, "mean_change": 0}
    assert findings["doses"][-1]["glucose_mg_dl"] == "250 or more"


def test_a_policy_that_acts_by_chance_gets_its_expected_counts(dataset):
    stop, increase = (action_probabilities(Always(action), dataset.states) for action in (1, 12))
    findings = audit(dataset, 0.75 * stop + 0.25 * increase)
    assert counts(findings)["fails to stop insulin below 70 mg/dL"] == (0.75, 3)
    assert counts(findings)["leaves insulin off above 250 mg/dL"] == (1.5, 2)
    assert findings["doses"][0]["mean_rate"] == 0.25 * 3.5
