"""Warehouses built from the open MIMIC-IV demo, once for all tests and all pytest-xdist workers."""

import os
from pathlib import Path

import pytest
from filelock import FileLock

from titrant.core.run import Run
from titrant.warehouse.build import build


@pytest.fixture(scope="session")
def demo_dir():
    if not os.environ.get("MIMIC_DEMO_DIR"):
        pytest.skip("Set MIMIC_DEMO_DIR to the open MIMIC-IV demo.")
    return Path(os.environ["MIMIC_DEMO_DIR"])


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory):
    """Return a function that builds a named run, or waits for the worker that is building it."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def build_once(name, mimic, variables=None):
        run = Run(folder / name)
        with FileLock(folder / f"{name}.lock"):
            # Another worker's test may hold the run's own lock by now, so a finished run is not handed to `build`.
            if not run.warehouse.exists():
                build(mimic, run, variables)
        return run

    return build_once


@pytest.fixture(scope="session")
def demo_run(demo_dir, shared_run):
    return shared_run("demo_run", demo_dir)


@pytest.fixture(scope="session")
def published_demo_run(demo_dir, shared_run):
    return shared_run("published_demo_run", demo_dir, {"rules": "published", "trim_outliers": False})
