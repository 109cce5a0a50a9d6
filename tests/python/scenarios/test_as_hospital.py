"""Made-up `icu` records, written as MIMIC-IV files, against what the ordinary warehouse makes of them."""

import json
from dataclasses import replace

import duckdb
import numpy as np
import pytest

import titrant
from titrant.scenarios import hospital
from titrant.scenarios.domain import Domain, Variable
from titrant.scenarios.domains import built_in
from titrant.scenarios.hospital import write_as_hospital
from titrant.scenarios.records import Records
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital
from titrant.warehouse.build_info import read_build_info

FIRST_SUBJECT = 700_000_000
LABEL = {"scenario": "made up"}
ICU = built_in("icu")
RATE = list(ICU.observed).index("insulin_rate")


def anywhere(random, variables, count):
    """Values on each variable's grid, from bound to bound."""
    return np.column_stack(
        [
            each.lower
            + each.resolution * random.integers(round((each.upper - each.lower) / each.resolution) + 1, size=count)
            for each in variables.values()
        ]
    )


def made_up(seed, patients, steps=20):
    """Stays with gaps and changes of every kind, in single precision. Each has insulin at its first step or from it."""
    random = np.random.default_rng(seed)
    gaps = random.choice([5, 10, 30, 35, 40, 45, 60, 120], (patients, steps))
    now = anywhere(random, ICU.observed, patients)
    now[:, RATE] = random.choice([0, 2, 4.3], patients)
    now[:, 3:][random.random((patients, 4)) < 0.5] = np.nan
    observations, actions = [], []
    for step in range(steps):
        wanted = random.integers(16, size=patients) if step else np.where(now[:, RATE] > 0, 0, 10)
        action, after = ICU.carried_out(now, wanted)
        observations.append(now)
        actions.append(action)
        now = np.where(random.random(now.shape) < 0.3, anywhere(random, ICU.observed, patients), after)
        changes_unseen = (gaps[:, step] > 35) & ((random.random(patients) < 0.3) | (after[:, RATE] > 15))
        now[:, RATE] = np.where(changes_unseen, random.integers(12, size=patients) / 2, after[:, RATE])
    length = random.integers(1, steps + 1, patients)
    is_kept = np.arange(steps) < length[:, None]
    return Records(
        ICU,
        np.arange(patients),
        length,
        anywhere(random, ICU.static, patients).astype(np.float32),
        np.stack(observations, 1)[is_kept].astype(np.float32),
        np.stack(actions, 1)[is_kept],
        np.where(np.arange(steps) + 1 < length[:, None], gaps, np.nan)[is_kept].astype(np.float32),
    )


def one_stay(rates, actions, gaps):
    observations = np.array([[150, rate, 0, 4, 12, 1, np.nan] for rate in rates], float)
    static = np.array([[60, 1, 70, 0]], float)
    return Records(
        ICU, np.arange(1), np.array([len(rates)]), static, observations, np.array(actions), np.array([*gaps, np.nan])
    )


# name: (a stay, and the (step, minute, rate, action) of each decision that comes back)
AWKWARD = {
    "no insulin": (one_stay([0, 0], [0, 0], [60]), []),
    "a step long before insulin": (one_stay([0, 0, 1], [0, 10, 0], [2880, 60]), [(0, 0, 0, 10), (1, 60, 1, 0)]),
    "the longest gap": (one_stay([2, 3], [0, 1], [2880]), [(0, 0, 2, 0), (1, 2880, 3, 1)]),
    "a long pause": (one_stay([2, 0, 0], [1, 0, 10], [60, 2880]), [(0, 0, 2, 1), (1, 60, 0, 0), (0, 0, 0, 10)]),
    "a change with no room": (one_stay([2, 3, 3], [0, 0, 0], [35, 5]), [(0, 0, 2, 10), (1, 35, 3, 0), (2, 40, 3, 0)]),
    "a large change with no room": (one_stay([2, 9], [0, 0], [30]), [(0, 0, 9, 0)]),
    "an impossible stop": (one_stay([2, 0], [1, 1], [60]), [(0, 0, 2, 1), (1, 60, 0, 0)]),
    "the pump's limit": (one_stay([29, 30], [15, 0], [60]), [(0, 0, 29, 10), (1, 60, 30, 0)]),
}
ORDINARY = [made_up(0, 70), made_up(1, 50)]
SAMPLED = Records.joined(ORDINARY)


@pytest.fixture(scope="module")
def run(tmp_path_factory, shared_run):
    folder = tmp_path_factory.mktemp("synthetic")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hospital, "PATIENTS_AT_ONCE", 32)
        write_as_hospital(folder, iter([*ORDINARY, *(stay for stay, _ in AWKWARD.values())]), LABEL, seed=0)
    return shared_run("synthetic_hospital", folder)


@pytest.fixture(scope="module")
def rebuilt(run):
    with duckdb.connect(run.warehouse, read_only=True) as database:
        columns = database.sql("from domain_icu order by patient, step_time").fetchnumpy()
    columns["patient"] -= FIRST_SUBJECT
    return {
        name: np.ma.filled(columns[name].astype(float), np.nan)
        for name in ("patient", "step", "minute", "action", *ICU.variables)
    }


def test_the_warehouse_gives_back_every_step(rebuilt):
    expected = {"patient": SAMPLED.stay, "step": SAMPLED.step, "minute": SAMPLED.minute, "action": SAMPLED.action}
    for name, values in (expected | {name: SAMPLED[name] for name in ICU.variables}).items():
        ordinary = rebuilt[name][rebuilt["patient"] < len(SAMPLED.length)]
        np.testing.assert_allclose(ordinary, values, rtol=0, atol=1e-4, err_msg=name)
    assert set(SAMPLED.action) == set(range(16))


def test_what_the_rules_cannot_give_back(rebuilt):
    decisions = np.column_stack([rebuilt[name] for name in ("step", "minute", "insulin_rate", "action")])
    for patient, (name, (_, expected)) in enumerate(AWKWARD.items(), len(SAMPLED.length)):
        assert list(map(tuple, decisions[rebuilt["patient"] == patient])) == expected, name


def test_the_run_loads_as_any_other_and_claims_no_simulator(run, rebuilt):
    dataset = titrant.load(run.folder)
    assert len(dataset) == len(rebuilt["action"])
    assert dataset.simulated is None
    assert repr(dataset).endswith("synthetic patients)")
    info = read_build_info(run.warehouse)
    assert json.loads(info["synthetic"]) == LABEL
    assert "simulated" not in info


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_seed_repeats_the_files_and_a_failed_rerun_leaves_them(tmp_path):
    write_as_hospital(tmp_path, ORDINARY, LABEL, seed=1)
    written = contents(tmp_path)
    assert [name for name in written if not name.endswith(".csv.gz")] == ["synthetic.json"]
    assert json.loads(written["synthetic.json"]) == LABEL
    with pytest.raises(titrant.TitrantError, match="multiple of 5"):
        write_as_hospital(tmp_path, [ORDINARY[1], one_stay([1, 1], [0, 0], [7])], {"scenario": "another"}, seed=2)
    assert contents(tmp_path) == written
    write_as_hospital(tmp_path, ORDINARY, LABEL, seed=1)
    assert contents(tmp_path) == written


def test_a_simulated_and_a_synthetic_hospital_never_replace_one_another(tmp_path):
    write_hospital(tmp_path / "simulated", 2, SimulatorConfig())
    write_as_hospital(tmp_path / "synthetic", ORDINARY, LABEL, seed=0)
    written = contents(tmp_path)
    with pytest.raises(titrant.TitrantError, match="not a synthetic hospital"):
        write_as_hospital(tmp_path / "simulated", ORDINARY, LABEL, seed=0)
    with pytest.raises(titrant.TitrantError, match="not a simulated hospital"):
        write_hospital(tmp_path / "synthetic", 2, SimulatorConfig())
    assert contents(tmp_path) == written


@pytest.mark.parametrize(
    ("batches", "message"),
    [
        (
            [replace(SAMPLED, domain=Domain(name="icu", actions=("no", "yes"), observed={"fever": Variable()}))],
            "with fever",
        ),
        ([replace(SAMPLED, patient=SAMPLED.patient // 2)], "one stay"),
        ([one_stay([np.nan], [0], [])], "insulin_rate at every step"),
        ([], "no patients"),
    ],
)
def test_records_that_cannot_be_a_hospital_are_refused_and_nothing_is_written(tmp_path, batches, message):
    with pytest.raises(titrant.TitrantError, match=message):
        write_as_hospital(tmp_path / "hospital", batches, LABEL, seed=0)
    assert not (tmp_path / "hospital").exists()
