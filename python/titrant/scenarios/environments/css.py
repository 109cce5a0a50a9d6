"""CSS, after the attentive state space of Alaa and van der Schaar (2019): a few discrete stages, and attention."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from titrant.scenarios.domain import Domain
from titrant.scenarios.environments.base import Environment, Recalled, Situation, one_step_later
from titrant.scenarios.history import History, Memory
from titrant.scenarios.layers.chance import Chance, draw_index
from titrant.scenarios.layers.dense import dense, output

REACH = 12
"""How many steps the attention spans, the latest included."""
# At the full cost of its information the inferred stage says nothing, since the values can be fitted without it.
_COST_OF_INFORMATION = 0.5


class CSS(Environment):
    """One set of weights over recent steps is its only way to the past, for stages and observations alike."""

    def __init__(self, domain: Domain, width: int, latent_size: int) -> None:
        super().__init__(domain, width)
        self.latent_size, size = latent_size, width // 2
        self.fixed_attention: Sequence[float] | None = None
        self.embedding = dense(self.inputs.step_width, size)
        self.focus = output(size, REACH)
        self.transition = nn.Linear(latent_size, latent_size)
        self.tilt = nn.Sequential(dense(width + 2, size), output(size, latent_size))
        self.staging = nn.Sequential(dense(2 * len(domain.observed), size), nn.Linear(size, latent_size))
        self.add_heads(self.inputs.step_width + size, width + latent_size)

    def recall(self, history: History, steps: int, memory: Memory) -> Recalled:
        features = self.inputs.steps(history.last(steps + REACH - 1))
        embedded, place = self.embedding(features), torch.arange(features.shape[1])
        by_lag = self.focus(embedded[:, -steps:])
        if self.fixed_attention is not None:
            weights = functional.pad(torch.tensor(self.fixed_attention), (0, REACH - len(self.fixed_attention)))
            by_lag = weights.log().clamp(min=-1e4).expand_as(by_lag)
        lag = place[-steps:, None] - place
        scores = by_lag.gather(2, lag.clamp(0, REACH - 1).expand(len(history), -1, -1))
        attention = scores.masked_fill((lag < 0) | (lag >= REACH), -torch.inf).softmax(-1)
        return Recalled(features[:, -steps:], attention @ embedded, attention)

    def cause(
        self, situation: Situation, latents: torch.Tensor | None, chance: Chance, arrival: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if arrival is not None:
            posterior = self.staging(arrival).log_softmax(-1)
            soft = posterior.exp()
            stage = self._draw(posterior, chance) + soft - soft.detach()
            latents = one_step_later(stage.detach())
        attention = situation.recalled.attention
        assert attention is not None
        assert latents is not None
        from_stages = attention @ self.transition(latents[:, -attention.shape[2] :]).softmax(-1)
        tilt = self.tilt(torch.cat([situation.hidden, situation.gap], dim=-1))
        prior = ((from_stages + 1e-9).log() + tilt).log_softmax(-1)
        if arrival is None:
            stage = self._draw(prior, chance)
        else:
            chance.add(-_divergence(posterior.detach(), prior))
            chance.add(-_COST_OF_INFORMATION * _divergence(posterior, prior.detach()))
        return torch.cat([situation.hidden, stage], dim=-1), stage

    def _draw(self, log_probabilities: torch.Tensor, chance: Chance) -> torch.Tensor:
        return functional.one_hot(draw_index(log_probabilities.detach().exp(), chance.random), self.latent_size).float()


def _divergence(posterior: torch.Tensor, prior: torch.Tensor) -> torch.Tensor:
    return (posterior.exp() * (posterior - prior)).sum(-1)
