"""One small run whose first patient's course is known by heart, with markup and a formula in its text."""

import shutil

import duckdb
import numpy as np
import pytest
from filelock import FileLock

from hospital import INSULIN, WHOLE_BLOOD_GLUCOSE, Hospital
from titrant.core.run import Run
from titrant.evaluation.per_decision import write_recommendations
from titrant.policies import never_treat, protocol
from titrant.tensors.export import load
from titrant.tensors.states import action_probabilities

SUBJECT_ID = 500
POTASSIUM, DEXTROSE_5 = 227442, 220949


def _hospital():
    hospital = Hospital()
    for subject_id in (*range(100, 106), *range(900, 906)):
        other = hospital.admit_on_insulin(subject_id=subject_id)
        other.glucose("13:00", 62)
        other.glucose("06:00", 320)
        other.glucose("07:00", 310)
    patient = hospital.admit(subject_id=SUBJECT_ID, stay={"first_careunit": '=1+1<script>alert("unit")</script>'})
    patient.glucose("08:00", 300)
    patient.insulin("09:00", "10:10", 2 * 70 / 60, statusdescription="Changed\x1b[2J")
    patient.glucose("09:57", 999999)
    patient.chart(WHOLE_BLOOD_GLUCOSE, "09:58", 240)  # Answered by 2 to 4 units/h.
    patient.insulin("10:10", "12:10", 8)
    patient.insulin("10:10", "12:10", 77, statusdescription="Rewritten")
    patient.push(INSULIN, "10:12", 3, "units")
    patient.chart(POTASSIUM, "09:30", 4.4, storetime=patient.glucose("11:00", 65)["charttime"])
    patient.glucose("12:00", 55)  # Stopped.
    patient.infuse(DEXTROSE_5, "12:00", "14:00", 200, "mL")
    patient.insulin("13:00", "14:05", 65 / 60)  # Started outside every window.
    patient.glucose("14:00", 280)  # Answered by a change too large for a decision.
    patient.insulin("14:05", "16:05", 20)
    patient.glucose("15:00", 200)
    return hospital


@pytest.fixture(scope="session")
def audited(shared_run, tmp_path_factory):
    """The run, exported, with two rule policies' recommendations. Tests that change it take `copied`."""
    run = shared_run("audited", _hospital().write(tmp_path_factory.mktemp("audited_mimic")))
    with FileLock(f"{run.folder}.lock"):
        if not run.recommendations.exists():
            dataset = load(run)
            policies = {"never": never_treat, "<b>$protocol$</b>": protocol}
            probabilities = {name: action_probabilities(policy, dataset.states) for name, policy in policies.items()}
            values = dict.fromkeys(policies, np.arange(len(dataset)) / 4)
            write_recommendations(run.recommendations, dataset, probabilities, values)
    return run


@pytest.fixture
def copied(audited, tmp_path):
    return Run(shutil.copytree(audited.folder, tmp_path / "it's [moved]"))


@pytest.fixture
def marts_only(copied):
    """A run like an imported one: no staging or intermediate tables, and no windows or results."""
    with duckdb.connect(copied.warehouse) as database:
        for name, kind in database.sql(
            "select table_name, table_type from information_schema.tables "
            "where regexp_matches(table_name, '^(stg_|int_|decision_windows|merged_rates)')"
        ).fetchall():
            database.execute(f"drop {kind.removeprefix('BASE ')} {name}")
    copied.recommendations.unlink()
    return copied


@pytest.fixture(scope="session")
def ids(audited):
    """The patient's decision_id by time of day, and the episode_id under `episode`."""
    with duckdb.connect(audited.warehouse, read_only=True) as database:
        rows = database.sql(
            "select strftime(decision_time, '%H:%M'), decision_id, episode_id "
            f"from decision_windows where subject_id = {SUBJECT_ID}"
        ).fetchall()
    return {time: decision_id for time, decision_id, _ in rows} | {"episode": rows[0][2]}
