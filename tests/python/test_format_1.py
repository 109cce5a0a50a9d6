"""What users stored with the first release opens whole."""

import json
import re

import duckdb
import numpy as np
import pytest

import titrant as package
from titrant.scenarios import Scenario, Simulation
from titrant.scenarios.model import ScenarioModel
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital


@pytest.fixture
def answers(format_1):
    return json.loads((format_1 / "answers.json").read_text())


@pytest.mark.parametrize("carried", [False, True], ids=["from_the_warehouse", "from_the_tensors"])
def test_the_data_and_the_models_give_the_same_answers(format_1, answers, carried):
    run = format_1 / "run"
    if carried:
        (run / "warehouse.duckdb").unlink()
    dataset = package.load(run)
    assert dataset.digest == json.loads((run / "results.json").read_text())["dataset"]
    assert len(answers["probabilities"]) == 7
    for folder, expected in answers["probabilities"].items():
        np.testing.assert_allclose(
            package.load_model(run / "models" / folder)(dataset.states)[:12], expected, atol=1e-4
        )


def test_the_results_are_reported_explained_and_evaluated_again(format_1, titrant):
    run = format_1 / "run"
    decisions, before = package.load(run).decisions, json.loads((run / "results.json").read_text())
    assert titrant("report", run, "--smallest-count", 1)[0] == 0
    page = (run / "report.html").read_text()
    lacking = re.findall(r'<section id="(\w+)">(?:(?!</section>).)*Not shown', page, re.S)
    assert lacking == ["outcomes", "groups", "control"]
    assert f"{before['truth']['rql-smdp']['value']:.2f}".lstrip("-") in page
    assert "rql-smdp" in titrant("explain", run, decisions["decision_id"][3])[1]
    assert titrant("timeline", run, decisions["episode_id"][0])[0] == 0
    assert titrant("sql", run, "largest_disagreements")[0] == 0
    assert titrant("export", run, "--format", "insulin4rl", "--to", format_1 / "export")[0] == 0
    (quick := format_1 / "quick.yml").write_text(json.dumps(before["settings"]))
    assert titrant("evaluate", run, "--config", quick)[0] == 0
    assert set(json.loads((run / "results.json").read_text())["models"].values()) == set(before["models"].values())


def test_an_imported_run_opens(format_1, titrant):
    assert len(package.load(format_1 / "imported")) == 513
    assert titrant("report", format_1 / "imported")[0] == 0


def test_a_rebuild_tells_the_users_tables_from_its_own(format_1, titrant):
    with duckdb.connect(warehouse := format_1 / "run/warehouse.duckdb") as database:
        database.execute("create table stg_notes as select 'mine' as note")
    write_hospital(format_1 / "hospital", 12, SimulatorConfig())
    assert titrant("build", "--mimic", format_1 / "hospital", "--out", format_1 / "run")[0] == 0
    with duckdb.connect(warehouse) as database:
        assert database.sql("select note, (select count(*) from stg_patients) from stg_notes").fetchall() == [
            ("mine", 12)
        ]


def test_a_scenario_model_gives_the_same_sample(format_1, answers):
    sample = Simulation(Scenario(model=format_1 / "run")).sample(3).truth
    assert sample.action.tolist() == answers["sample"]["action"]
    assert sample["glucose_mg_dl"].tolist() == answers["sample"]["glucose_mg_dl"]


def test_a1_a_private_model_opens_and_is_not_for_sharing(format_1, titrant):
    file = format_1 / "run/scenarios/private.safetensors"
    assert ScenarioModel.read(file).terms | {"privacy": None, "not_for_sharing": True} == ScenarioModel.read(file).terms
    printed = titrant("scenario", "sample", "--model", file, "--patients", 2, "--to", format_1 / "s.parquet")[1]
    assert "NOT FOR SHARING" in printed
    assert "epsilon" not in printed
