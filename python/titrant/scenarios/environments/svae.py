"""SVAE: a sequential variational autoencoder. The past reaches the next observation only through a continuous state."""

import torch
from torch import nn

from titrant.scenarios.domain import Domain
from titrant.scenarios.environments.base import Situation, one_step_later
from titrant.scenarios.environments.tforce import TForce
from titrant.scenarios.layers.chance import Chance, Gaussian
from titrant.scenarios.layers.dense import dense, output


class SVAE(TForce):
    def __init__(self, domain: Domain, width: int, latent_size: int) -> None:
        super().__init__(domain, width)
        self.latent_size = latent_size
        self.add_values(latent_size + self.inputs.step_width + self.inputs.action_width)
        self.drift = nn.Linear(width + 2, 2 * latent_size)
        self.persistence = output(latent_size, 2 * latent_size)
        self.correction = nn.Sequential(
            dense(width + 2 + 2 * len(domain.observed), width // 2), output(width // 2, 2 * latent_size)
        )

    def cause(
        self, situation: Situation, latents: torch.Tensor | None, chance: Chance, arrival: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        context = torch.cat([situation.hidden, situation.gap], dim=-1)
        expected = self.drift(context)
        if arrival is not None:
            posterior = Gaussian(expected + self.correction(torch.cat([context, arrival], dim=-1)))
            state = posterior.draw(chance.random)
            latents = one_step_later(state)
        assert latents is not None
        prior = Gaussian(expected + self.persistence(latents[:, -context.shape[1] :]))
        if arrival is None:
            state = prior.draw(chance.random)
        else:
            chance.add(-posterior.divergence(prior))
        return torch.cat([state, situation.recalled.step, situation.action], dim=-1), state
