"""The commands as a user types them."""

import json
import shutil
import subprocess
import sys

import pytest

POLICIES = {"dataset", "bc", "iql-mdp", "iql-smdp", "cql-mdp", "cql-smdp"}


def test_the_whole_study_on_the_real_demo(titrant, demo_dir, demo_run, tmp_path, out_of_view):
    shutil.copy(demo_run.warehouse, tmp_path)
    command = ("run", "--mimic", demo_dir, "--out", tmp_path, "--epochs", 3)
    status, printed, _ = titrant(*command)
    assert status == 0
    assert "too few" in (tmp_path / "report.html").read_text()
    assert out_of_view((tmp_path / "report.html").read_text()) == []
    assert "27 patients are too few to conclude anything" in printed
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["recommended_policy"] is None
    assert "No policy is recommended" in printed
    values = {entry["policy"]: entry for entry in results["values"] if entry["estimator"] == "fqe"}
    for policy in POLICIES:
        assert policy in printed
        assert values[policy]["low"] <= values[policy]["value"] <= values[policy]["high"]

    written = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.safetensors")}
    assert titrant(*command)[0] == titrant("evaluate", tmp_path, "--epochs", 3)[0] == 0
    assert {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.safetensors")} == written
    assert json.loads((tmp_path / "results.json").read_text()) == results


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("training: {epochs: 0}", "training.epochs: Input should be greater than or equal to 1"),
        ("evaluation: {resample: 3}", "evaluation.resample: Extra inputs are not permitted"),
        ("training: 3", "training: Input should be a valid dictionary"),
        ("seed: [", "is not valid YAML"),
        ("just words", "must hold `name: value` pairs"),
    ],
)
def test_a_bad_setting_is_named(titrant, tmp_path, settings, cause):
    (tmp_path / "study.yml").write_text(settings)
    assert cause in titrant("train", tmp_path, "--algo", "bc", "--config", tmp_path / "study.yml")[0]


@pytest.mark.parametrize("command", [["export"], ["evaluate"], ["train", "--algo", "bc"]])
def test_a_missing_run_says_how_to_make_one(titrant, tmp_path, command):
    assert "Make one with `titrant build`" in titrant(*command, tmp_path / "absent")[0]


def test_help_loads_nothing_heavy():
    script = "import sys, titrant.cli; print({'torch', 'duckdb', 'dbt', 'pydantic', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
