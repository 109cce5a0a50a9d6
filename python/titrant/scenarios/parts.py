"""The networks that can be fitted to a domain, by name."""

from pydantic import Field
from torch import nn

from titrant.core.choices import EnvironmentName, LearnedPolicy
from titrant.core.config import Settings
from titrant.scenarios.domain import Domain
from titrant.scenarios.environments.admission import Admission
from titrant.scenarios.environments.crn import CRN
from titrant.scenarios.environments.css import CSS
from titrant.scenarios.environments.svae import SVAE
from titrant.scenarios.environments.tforce import TForce
from titrant.scenarios.policies.learned import Feedforward, Lstm

ADMISSION = "admission"


class Shape(Settings):
    width: int = Field(128, ge=8, le=1024, multiple_of=4)
    """Of the hidden layers. The default is halved with privacy, or with few records."""
    latent_size: int = Field(8, ge=1, le=256)
    """CSS's number of stages, and the dimensions of SVAE's state."""
    balancing: float = Field(0.1, ge=0)
    """How hard CRN tries to make its representation say nothing of the action."""


def new_part(name: str, domain: Domain, shape: Shape) -> nn.Module:
    return {
        ADMISSION: lambda: Admission(domain, shape.width // 2),
        EnvironmentName.TFORCE: lambda: TForce(domain, shape.width),
        EnvironmentName.CRN: lambda: CRN(domain, shape.width, shape.balancing),
        EnvironmentName.CSS: lambda: CSS(domain, shape.width, shape.latent_size),
        EnvironmentName.SVAE: lambda: SVAE(domain, shape.width, shape.latent_size),
        LearnedPolicy.LINEAR: lambda: Feedforward(domain, None),
        LearnedPolicy.MLP: lambda: Feedforward(domain, shape.width),
        LearnedPolicy.LSTM: lambda: Lstm(domain, shape.width),
    }[name]()
