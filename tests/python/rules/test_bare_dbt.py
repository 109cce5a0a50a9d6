"""The dbt project on its own, with none of titrant's Python around it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from hospital import Hospital
from rules.reading import Marts
from titrant.core.run import Run
from titrant.warehouse.project import PROJECT_DIR


def dbt_build(folder, hospital, variables="{}"):
    paths = {"MIMIC_DIR": hospital.write(folder / "mimic"), "TITRANT_WAREHOUSE": Run(folder).warehouse}
    paths |= {"DBT_TARGET_PATH": folder / "target", "DBT_LOG_PATH": folder / "logs"}
    return subprocess.run(
        [Path(sys.executable).with_name("dbt"), "build", "--profiles-dir", "profiles", "--vars", variables],
        cwd=PROJECT_DIR,
        env=os.environ | {name: str(path) for name, path in paths.items()},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_an_empty_cohort_builds(tmp_path):
    hospital = Hospital()
    hospital.admit().glucose("10:00", 150)
    result = dbt_build(tmp_path, hospital)
    assert result.returncode == 0, result.stdout
    assert Marts(Run(tmp_path)).query("select patients from attrition order by step")[:3] == [1, 1, 0]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("{rules: publish}", "rules must be default or published, not publish"),
        ("{min_rate_change: 9}", "min_rate_change must be under max_rate_change"),
    ],
)
def test_a_bad_var_is_named(tmp_path, variables, message):
    result = dbt_build(tmp_path, Hospital(), variables)
    assert result.returncode != 0
    assert message in result.stdout
