"""An installed titrant needs no checkout, and writes nothing into its own package."""

import json
import os
import subprocess
import sys

import pytest

from titrant.warehouse.project import PROJECT_DIR


def files_under(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.mark.slow
def test_the_wheel_runs_a_study_from_another_directory(tmp_path):
    installed, elsewhere = tmp_path / "installed", tmp_path / "elsewhere"
    elsewhere.mkdir()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        command = [sys.executable, *map(str, arguments)]
        finished = subprocess.run(command, cwd=elsewhere, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT_DIR)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", installed, *tmp_path.glob("*.whl"))
    before = files_under(installed)
    project = python("-c", "from titrant.warehouse.project import PROJECT_DIR; print(PROJECT_DIR)")
    assert project.startswith(str(installed))

    titrant = installed / "bin" / "titrant"
    (elsewhere / "tiny.yml").write_text("{training: {hidden: 8}, evaluation: {truth_patients: 0, resamples: 100}}")
    python(titrant, "simulate", "--patients", 24, "--out", "hospital")
    python(titrant, "run", "--mimic", "hospital", "--out", "run", "--epochs", 1, "--config", "tiny.yml")

    assert json.loads((elsewhere / "run/results.json").read_text())["values"]
    assert {path.name for path in elsewhere.iterdir()} == {"tiny.yml", "hospital", "run"}
    assert files_under(installed) == before
