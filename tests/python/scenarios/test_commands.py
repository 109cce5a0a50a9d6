"""`titrant scenario` and the Gymnasium environment, as a user meets them."""

import json
import shutil

import gymnasium
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import yaml
from gymnasium.utils.env_checker import check_env

from titrant import TitrantError
from titrant.scenarios import Scenario, read_source, simulation
from titrant.warehouse.rules import default_rules

pytestmark = pytest.mark.usefixtures("small_ready_made")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_sample_keeps_its_ground_truth_apart_and_repeats_with_its_seed(titrant, tmp_path, monkeypatch):
    monkeypatch.setattr("titrant.scenarios.world._PATIENTS_AT_ONCE", 20)
    (tmp_path / "s.yml").write_text("environment: css\npolicy: {lag: 3}\nrecording: {hidden: [lactate_mmol_l]}")

    def sample(seed):
        options = ["--config", "s.yml", "--policy", "mlp", "--inverse-temperature", 2, "--seed", seed]
        assert titrant("scenario", "sample", *options, "--patients", 50, "--to", "s.parquet")[::2] == (0, "")
        return pyarrow.parquet.read_table("s.parquet")

    other, table = sample(2), sample(1)
    assert other != table == sample(1)
    truth, parameters = (
        pyarrow.parquet.read_table("s.truth.parquet"),
        json.loads((tmp_path / "s.truth.json").read_text()),
    )
    assert set(truth.column_names) - set(table.column_names) == {"lactate_mmol_l", "probabilities", "latent"}
    assert truth.select(table.column_names) == table
    assert sorted(set(table["patient"].to_pylist())) == list(range(50))
    (member,) = parameters["policy"]
    assert (member["inverse_temperature"], member["lag"], parameters["scenario"]["policy"]["kind"]) == (2, 3, "mlp")
    assert len(member["scorer"]["weights"]["layers.0.0.weight"][0]) == len(member["scorer"]["inputs"])
    glucose, step, reward = (table[name].to_numpy() for name in ("glucose_mg_dl", "step", "reward"))
    np.testing.assert_array_equal(reward, np.roll(default_rules().reward_of(glucose) * (step > 0), -1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--patients", 0], "from 1 to"),
        (["--inverse-temperature", -1], "inverse_temperature"),
        (["--latent-size", 3], "tforce has no latent state"),
        (["--model", "absent"], "no model at absent"),
        (["--model", "notes.txt"], "damaged, or was not written by"),
        (["--to", "notes.txt"], "must end in .parquet"),
        (["--to", "."], "is a folder"),
        (["--to", "s.truth.parquet"], "kept for a sample's ground truth"),
        (["--format", "mimic", "--domain", "wards"], "icu"),
    ],
)
def test_bad_options_name_their_cause_and_lose_nothing(titrant, tmp_path, monkeypatch, options, cause):
    monkeypatch.delattr(simulation, "ready_made_model")  # Each is found before anything is fitted.
    (tmp_path / "notes.txt").write_text("mine")
    assert cause in titrant("scenario", "sample", "--patients", 5, "--to", "out.parquet", *options)[0]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"notes.txt": "mine"}


def test_samples_whose_names_differ_after_a_dot_keep_their_own_truth(titrant, tmp_path):
    for beta in (0.5, 0.7):
        titrant("scenario", "sample", "--patients", 2, "--inverse-temperature", beta, "--to", f"beta{beta}.parquet")
    assert json.loads((tmp_path / "beta0.5.truth.json").read_text())["policy"][0]["inverse_temperature"] == 0.5


def test_no_other_json_file_is_written_over(titrant, tmp_path):
    (tmp_path / "s.truth.json").write_text('{"mine": 1}')
    assert "not an earlier sample" in titrant("scenario", "sample", "--patients", 2, "--to", "s.parquet")[0]
    assert "not an earlier scenario check" in titrant("scenario", "check", "--to", "s.truth.png")[0]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"s.truth.json": '{"mine": 1}'}


def test_a_scenario_file_may_have_blanks_and_bare_names_and_be_completed_by_options(tmp_path):
    (tmp_path / "s.yml").write_text("environment: {latent_size: 3}\npolicy:\nrecording:\n  hidden: age\n  noise:\n")
    expected = Scenario(environment={"kind": "css", "latent_size": 3}, recording={"hidden": ["age"]})
    assert Scenario.read("s.yml", {"environment": {"kind": "css"}}) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recordng:", "recordng: Extra inputs"),
        ("policy: {lag: no}", "true or false"),
        ("policy: {kind: tree, root: yes}", "put it in quotes"),
        ("policy: {kind: tree, root: {yes: 1, stop: 3}}", "put it in quotes"),
        ("policy: {kind: tree, root: {variable: a, below: 1, then: stop}}", "^[^;]*otherwise: Field required.$"),
    ],
)
def test_a_slip_in_a_scenario_file_is_named(tmp_path, text, cause):
    (tmp_path / "s.yml").write_text(text)
    with pytest.raises(TitrantError, match=cause):
        Scenario.read("s.yml")


@pytest.mark.parametrize(("domain", "steps"), [("icu", 736), ("wards", 1044)])
@pytest.mark.slow
def test_both_domains_fit_on_the_demo(titrant, shared_run, demo_dir, tmp_path, domain, steps):
    shutil.copy(shared_run("wards_demo_run", demo_dir, {"wards": True}).warehouse, tmp_path)
    assert sum(len(records.action) for records in read_source(tmp_path, domain)[:2]) == steps
    kinds = [f"--environment={kind}" for kind in ("tforce", "crn", "css", "svae")]
    status, printed, _ = titrant("scenario", "fit", tmp_path, "--domain", domain, *kinds, "--updates", 4)
    assert (status, printed.split(".")[0]) == (0, "Private for each patient at epsilon 8, delta 1e-06")
    sample = ["scenario", "sample", "--run", tmp_path, "--domain", domain, "--patients", 9, "--to", "s.parquet"]
    assert "epsilon 8" in titrant(*sample, "--environment", "svae")[1]
    assert "has no mlp" in titrant(*sample, "--policy", "mlp")[0]

    assert (
        "NOT FOR SHARING" in titrant("scenario", "fit", tmp_path, "--domain", domain, "--no-privacy", "--updates", 4)[1]
    )
    assert "epsilon 8" in titrant(*sample, "--model", tmp_path / f"scenarios/{domain}.1.safetensors")[1]
    assert "NOT FOR SHARING" in titrant(*sample)[1]
    assert b"NOT FOR SHARING" in pyarrow.parquet.read_schema("s.parquet").metadata[b"titrant_scenario"]
    assert "glucose_mg_dl" in titrant("scenario", "check", tmp_path, "--domain", domain)[1]
    assert (tmp_path / "scenario-check.png").read_bytes().startswith(b"\x89PNG")


def test_wards_says_how_to_build_it(demo_run):
    with pytest.raises(TitrantError, match="wards: true"):
        read_source(demo_run.folder, "wards")


DOSE = 'it\'s "dose"'
SCHEMA = {
    "table": "own [1].parquet",
    "actions": ["wait", "doctor's order"],
    "static": {"smoker": {}},
    "observed": {"pain": {"lower": -5, "upper": 10, "required": True}, DOSE: {"upper": 2, "resolution": 0.5}},
}


def own_domain(folder, schema=None, **changes):
    """Three steps of each of 40 patients, in no order."""
    patients = [f"secret {number}" for number in range(40)]
    columns = {
        "Patient": np.repeat(patients, 3),
        "minute": [100, 130.2, 200] * 40,
        "action": ["wait", "doctor's order", "1"] * 40,
        "smoker": [None, True, None] * 40,
        "pain": ["-2.2", "", "99"] * 40,
        DOSE: [np.nan, 0.6, None] * 40,
    } | changes
    table = pyarrow.table({name: values for name, values in columns.items() if values is not None})
    pyarrow.parquet.write_table(table.take(np.random.default_rng(0).permutation(120)), folder / SCHEMA["table"])
    text = yaml.safe_dump(SCHEMA | (schema or {}), sort_keys=False)
    (folder / "own.yml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder / "own.yml"


def test_a_table_of_ones_own_is_a_domain(titrant, tmp_path):
    training, held_out, *_ = read_source(own_domain(tmp_path))
    assert len(training.length) + len(held_out.length) == 40 > len(training.length) > len(held_out.length)
    np.testing.assert_array_equal(held_out.observations[:3], [[-2, np.nan], [-2, 0.5], [10, 0.5]])
    np.testing.assert_array_equal(training.minutes_to_next[-3:], [30, 70, np.nan])
    assert (training.action[:3].tolist(), training.static[0, 0]) == ([0, 1, 1], 1)

    assert titrant("scenario", "fit", "own.yml", "--no-privacy", "--updates", 100)[0] == 0
    sample = ["scenario", "sample", "--model", "own.safetensors", "--patients", 50, "--to", "s.parquet"]
    assert titrant(*sample)[0] == 0
    rows = pyarrow.parquet.read_table("s.parquet").select(["step", "pain", DOSE, "action"]).to_pylist()
    assert rows.count({"step": 2, "pain": 10, DOSE: 0.5, "action": 1}) > 45
    assert "needs a reward" in titrant(*sample, "--policy", "q-learning")[0]
    assert "Autocorrelation" in titrant("scenario", "check", "own.yml")[1]


@pytest.mark.parametrize("origin", [np.datetime64("2150-01-01T23:00:00"), np.timedelta64(0, "s")])
def test_time_may_be_a_timestamp_or_a_duration_and_a_yes_may_be_a_word(tmp_path, origin):
    minute = origin + np.array([0, 30, 100] * 40, "timedelta64[m]")
    schema = own_domain(tmp_path, {"static": {"smoker": None}}, minute=minute, smoker=["Yes"] * 60 + ["no"] * 60)
    training = read_source(schema).training
    np.testing.assert_array_equal(training.minutes_to_next[:3], [30, 70, np.nan])
    assert set(training["smoker"]) == {0, 1}


def test_where_actions_are_named_by_numbers_a_number_is_never_a_place(tmp_path):
    training = read_source(own_domain(tmp_path, {"actions": [1, 2, 0.5]}, action=[1, 2, 0.5] * 40)).training
    assert training.action[:3].tolist() == [0, 1, 2]
    tree = Scenario(policy={"kind": "tree", "root": {1: 1, 2: 1, 0.5: 1}}).policy
    assert [training.domain.action_number(action) for action in tree.root] == [0, 1, 2]
    with pytest.raises(TitrantError, match="no action 0"):
        training.domain.action_number(0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"schema": {"actions": [1, 2, 3]}, "action": [0, 1, 2] * 40}, "40 rows with an action that"),
        ({"schema": {"actions": [True, False]}}, "put it in quotes"),
        ({"schema": {"actions": ["wait", "wait"]}}, "the same name"),
        ({"schema": {"dosing": {"variable": "x", "changes": [], "possible_from": [], "lowest_running": 1}}}, "dosing"),
        ({"smoker": [1] * 60 + [2] * 60}, "60 rows with a smoker that is neither yes"),
        ({"Patient": [np.nan, 1, 1] * 40}, "40 rows with no patient"),
        ({"pain": None}, "no column pain"),
        ({"minute": None}, "no column minute or step"),
        ({"minute": [1, 1, 2] * 40}, "40 rows with the same time"),
        ({"minute": [1, None, 2] * 40}, "40 rows with no number, duration or time .* as its minute"),
        ({"pain": ["1", "secret", "2"] * 40}, "40 rows with a pain that is no number"),
        ({"pain": [None, 1, 2] * 40}, "40 rows with no pain, which is required"),
        ({"action": [0, 2, 0.5] * 40}, "80 rows with an action that the schema does not list"),
        ({"Patient": [None, "secret", "secret"] * 40}, "40 rows with no patient"),
    ],
)
def test_a_faulty_table_is_refused_without_quoting_it(tmp_path, changes, cause):
    with pytest.raises(TitrantError, match=cause) as error:
        read_source(own_domain(tmp_path, **changes))
    assert "secret" not in str(error.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("domain", ["icu", "wards"])
@pytest.mark.slow
def test_gymnasiums_checker_passes(domain):
    scenario = Scenario(domain=domain, environment="svae", recording={"noise": {"glucose_mg_dl": 5}})
    check_env(gymnasium.make("titrant/Scenario-v0", scenario=scenario).unwrapped, skip_render_check=True)


def test_the_live_environment_shows_what_a_batch_would_and_rewards_the_truth():
    recording = {"hidden": ["lactate_mmol_l"], "censoring": {"glucose_mg_dl": 1}}
    env = gymnasium.make("titrant/Scenario-v0", scenario=Scenario(recording=recording, reward="action - glucose_mg_dl"))
    names, lengths = env.unwrapped.names, []
    assert "lactate_mmol_l" not in names
    for _ in range(30):
        env.reset()
        observation, reward, has_ended, _, info = env.step(9)
        lengths.append(1)
        while not has_ended:
            values, is_known = (dict(zip(names, half, strict=True)) for half in np.split(observation, 2))
            assert (values["glucose_mg_dl"], is_known["glucose_mg_dl"], is_known["insulin_rate"]) == (0, 0, 1)
            assert values["insulin_rate"] == pytest.approx(info["truth"]["insulin_rate"])
            assert reward == 9 - info["truth"]["glucose_mg_dl"]
            observation, reward, has_ended, _, info = env.step(9)
            lengths[-1] += 1
        assert reward == 0
    assert len(set(lengths)) > 10
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
