import pytest

from titrant.scenarios import Scenario, Simulation


@pytest.fixture(scope="session")
def simulate(small_ready_made):
    return lambda **settings: Simulation(Scenario(**settings))
