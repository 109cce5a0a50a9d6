import pytest

from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital


@pytest.fixture(scope="session")
def simulated(tmp_path_factory, shared_run):
    """A hospital of 1,000 patients, its settings, and its run."""
    folder, config = tmp_path_factory.mktemp("hospital"), SimulatorConfig(seed=20)
    write_hospital(folder, 1000, config)
    return folder, config, shared_run("simulated", folder)
