"""Whether a model has met the patients on whom it is valued."""

from dataclasses import replace

import numpy as np
import pytest

from made_up import random_dataset
from titrant import TitrantError
from titrant.core.config import StudyConfig
from titrant.core.run import Run
from titrant.policies.overlap import PATIENTS_FILE, seen_test_patients
from titrant.study.train import Trainer

DATASET = random_dataset(patients=40)


@pytest.fixture
def folder(tmp_path):
    return Trainer(Run(tmp_path), DATASET, StudyConfig().changed(epochs=1, hidden=8)).policy("bc").folder


def with_decisions(**columns):
    return replace(DATASET, decisions=DATASET.decisions | columns)


def test_another_split_of_the_same_patients_is_found(folder):
    patient = DATASET.decisions["patient"]
    assert seen_test_patients(folder, DATASET) == 0
    assert seen_test_patients(folder, with_decisions(split=2 * (patient < 10))) == 9


def test_other_people_with_the_same_numbers_are_no_overlap(folder):
    decisions = DATASET.decisions
    others = with_decisions(split=2 * (decisions["patient"] < 10), age_years=decisions["age_years"] + 7)
    assert seen_test_patients(folder, others) == 0


def test_the_list_is_beside_the_weights_and_without_it_nothing_is_known(folder):
    (folder / PATIENTS_FILE).write_bytes(b"PAR1")
    with pytest.raises(TitrantError, match="damaged"):
        seen_test_patients(folder, DATASET)
    (folder / PATIENTS_FILE).unlink()
    assert seen_test_patients(folder, DATASET) is None
    for file in folder.iterdir():
        assert np.int64([1001, 1002]).tobytes() not in file.read_bytes()
