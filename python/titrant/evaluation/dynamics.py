"""A model of one step: what the clinicians do, whether the episode ends, when the next check comes, and its reading."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import ndtri
from torch import Tensor, nn
from torch.nn import functional

from titrant.core.outcomes import INJECTIONS
from titrant.core.ragged import choose
from titrant.evaluation.episode_so_far import Delivery, EpisodeSoFar
from titrant.evaluation.nuisance import WIDTH, Nuisance
from titrant.evaluation.records import FoldedRecords
from titrant.networks.heads import BASIS_WIDTH, basis_of, only_possible
from titrant.networks.knots import knots_of

LUCK = 13
"""How many uniform numbers one step takes."""
_COMPONENTS, _GAP_CLASSES, _HABIT_CLASSES = 3, 16, 6
# The reading matters most, and the other losses are several times its size.
_OTHER_WEIGHT = 0.3
_METER_MG_DL = 20, 600
_STOPPED = -1e3
"""Stands for a change between checks that takes the rate to 0."""


class Classes:
    """A quantity of any distribution: a network picks a class, and a recorded step of that class gives the value."""

    def __init__(self, values: np.ndarray, count: int, train: np.ndarray) -> None:
        self._sorted = known = np.sort(values[train])
        others = known[(known != 0) & (known != _STOPPED)]
        quantiles = knots_of(others, count + 2)[1:-1] if len(others) else ()
        edges = np.unique([*quantiles, _STOPPED, -1e-9, 0])
        classes, self.sizes = np.unique(np.searchsorted(edges, known), return_counts=True)
        self.of_row = np.searchsorted(classes[:-1], np.searchsorted(edges, values))

    def draw(self, logits: Tensor, luck: np.ndarray) -> np.ndarray:
        """`luck` has two uniform numbers for each row."""
        chosen = choose(logits.softmax(dim=1).numpy(), luck[:, 0])
        return self._sorted[
            (np.cumsum(self.sizes) - self.sizes)[chosen] + (luck[:, 1] * self.sizes[chosen]).astype(int)
        ]


class NormalMixture(NamedTuple):
    """Normal components of the move in log glucose, in standard deviations of all moves."""

    log_share: Tensor
    mean: Tensor
    log_spread: Tensor

    def loss(self, move: Tensor, widening: float = 0) -> Tensor:
        log_spread = self.log_spread + widening
        return -(self.log_share - log_spread - ((move[:, None] - self.mean) / log_spread.exp()).square() / 2).logsumexp(
            dim=1
        )


class StepDynamics(Nuisance):
    def __init__(self, records: FoldedRecords) -> None:
        super().__init__(records)
        decisions, delivery, glucose = records.dataset.decisions, records.delivery, records.so_far.glucose_mg_dl
        train = records.dataset.rows("train")  # Fold 0's network must know nothing of the others.
        is_stopped = (delivery.last_rate == 0) & (delivery.new_rate > 0)
        change = np.where(is_stopped, _STOPPED, delivery.last_rate - delivery.new_rate)
        self._gaps = Classes(delivery.minutes, _GAP_CLASSES, train)  # A gap of 0 is an episode's end.
        self._habits = [Classes(each, _HABIT_CLASSES, train) for each in (*delivery.injected.T, change)]
        labels = [decisions["action_id"], *(each.of_row for each in (self._gaps, *self._habits))]
        self._labels, self._goes_on = torch.tensor(np.column_stack(labels)), torch.tensor(delivery.minutes > 0)
        move = np.log(np.roll(glucose, -1) / glucose) * (delivery.minutes > 0)
        self._spread = max(float(move[train].std()), 0.01)
        self._glucose_range = min(glucose[train].min(), _METER_MG_DL[0]), max(glucose[train].max(), _METER_MG_DL[1])
        self._move, self._highest_rate = torch.tensor(move / self._spread).float(), delivery.new_rate[train].max()
        self._taken, self._delivered = torch.tensor(records.taken), _delivered(delivery, records.so_far.rate)
        self.widening = 0.0
        """What is added to the log of each spread."""

        delivered = self._delivered.shape[1]
        self.clinicians = _layers(WIDTH + records.bedside.shape[1], records.dataset.rules.action_count)
        self.timing = _layers(WIDTH + BASIS_WIDTH, len(self._gaps.sizes))
        self.habits = _layers(WIDTH + BASIS_WIDTH + 1, sum(len(each.sizes) for each in self._habits))
        self.reading = nn.Sequential(
            nn.Linear(WIDTH + delivered, WIDTH), nn.SiLU(), _layers(WIDTH, 3 * _COMPONENTS + delivered)
        )
        self._is_cut = torch.from_numpy(records.dataset.is_truncated)
        self.censoring = _layers(WIDTH + BASIS_WIDTH, 1) if self._is_cut.any() else None
        """Whether the records break off after a step. It is apart from `timing`, being no end of the episode."""

    def action_logits(self, hidden: Tensor, bedside: Tensor, rate: np.ndarray) -> Tensor:
        possible = torch.from_numpy(self.records.dataset.rules.possible(rate))
        return only_possible(self.clinicians(torch.cat([hidden, bedside], dim=1)), possible)

    def logits_at(self, rows: np.ndarray) -> Tensor:
        return self.action_logits(self.hidden_at(rows), self.records.bedside[rows], self.records.so_far.rate[rows])

    def loss(self, rows: Tensor) -> Tensor:
        hidden, delivered = self.hidden_at(rows), self._delivered[rows]
        acted = torch.cat([hidden, self._taken[rows]], dim=1)
        logits = [
            self.action_logits(hidden, self.records.bedside[rows], self.records.so_far.rate[rows.numpy()]),
            self.timing(acted),
            *self._habit_logits(acted, delivered),
        ]
        pairs = zip(logits, self._labels[rows].unbind(1), strict=True)
        action, gap, *habits = (_OTHER_WEIGHT * functional.cross_entropy(*pair, reduction="none") for pair in pairs)
        reading = self._mixture(hidden, delivered).loss(self._move[rows])
        if self.censoring:
            is_cut = self._is_cut[rows]
            breaks_off = functional.binary_cross_entropy_with_logits(
                self.censoring(acted)[:, 0], is_cut.float(), reduction="none"
            )
            gap = gap * ~is_cut + _OTHER_WEIGHT * breaks_off
        return (action + gap + self._goes_on[rows] * sum(habits, reading)).mean()

    def step(
        self, so_far: EpisodeSoFar, care: Tensor, probabilities: np.ndarray | None, luck: np.ndarray
    ) -> tuple[Delivery, np.ndarray, np.ndarray]:
        """Draw a step, its next reading, and the chance that the records would have broken off instead.

        With no `probabilities` the clinicians act, and keep their other habits.
        """
        rules, bedside = self.records.dataset.rules, self.records.read(so_far)
        hidden, is_clinicians = self.hidden(bedside, care), probabilities is None
        if probabilities is None:
            probabilities = self.action_logits(hidden, bedside, so_far.rate).softmax(dim=1).numpy()
        action, rate = rules.carried_out(choose(probabilities, luck[:, 0]), so_far.rate, self._highest_rate)
        acted = torch.cat([hidden, torch.from_numpy(basis_of(so_far.rate, rate, action, rules.doses[action]))], dim=1)
        minutes = self._gaps.draw(self.timing(acted), luck[:, 1:3])
        delivery = Delivery(rate, minutes, np.zeros((len(rate), len(INJECTIONS))), rate, rate)
        if is_clinicians:
            logits = self._habit_logits(acted, _delivered(delivery, so_far.rate))
            *injected, change = map(Classes.draw, self._habits, logits, np.hsplit(luck[:, 5:], len(logits)))
            last_rate = np.maximum(rate + change, 0).round(6)
            delivery = Delivery(rate, minutes, np.column_stack(injected), (rate + last_rate) / 2, last_rate)
        log_share, mean, log_spread = (
            each.numpy() for each in self._mixture(hidden, _delivered(delivery, so_far.rate))
        )
        chosen = np.arange(len(rate)), choose(np.exp(log_share), luck[:, 3])
        move = self._spread * (mean[chosen] + np.exp(log_spread[chosen] + self.widening) * ndtri(luck[:, 4]))
        lost = self.censoring(acted)[:, 0].sigmoid().numpy() if self.censoring else np.zeros(len(rate))
        return delivery, np.clip(np.rint(so_far.glucose_mg_dl * np.exp(move)), *self._glucose_range), lost

    def foreseen(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        """Return the moves that followed these decisions, and the parts of the mixtures that foresaw them."""
        rows = rows[self._goes_on.numpy()[rows]]
        return self._move[rows], *self._mixture(self.hidden_at(rows), self._delivered[rows])

    def _habit_logits(self, acted: Tensor, delivered: Tensor) -> tuple[Tensor, ...]:
        """A long step has more room for a change between checks, so these are given its length."""
        return self.habits(torch.cat([acted, delivered[:, :1]], dim=1)).split(
            [len(each.sizes) for each in self._habits], dim=1
        )

    def _mixture(self, hidden: Tensor, delivered: Tensor) -> NormalMixture:
        """Each thing delivered also moves the means by a slope of its own, which is learned sooner than a curve."""
        output = self.reading(torch.cat([hidden, delivered], dim=1))
        share, mean, log_spread = output[:, : 3 * _COMPONENTS].chunk(3, dim=1)
        shift = (output[:, 3 * _COMPONENTS :] * delivered).sum(dim=1, keepdim=True)
        return NormalMixture(share.log_softmax(dim=1), mean + shift, 4 * torch.tanh(log_spread / 4) - 0.5)


def widen(networks: Sequence[StepDynamics], held_out: Iterable[np.ndarray]) -> None:
    """A network is too sure about new patients, and would miss lows. One factor on every spread corrects that."""
    parts = map(StepDynamics.foreseen, networks, held_out)
    move, *mixture = map(torch.cat, zip(*parts, strict=True))
    best = minimize_scalar(lambda widening: float(NormalMixture(*mixture).loss(move, widening).sum()), bounds=(0, 1))
    for network in networks:
        network.widening = float(best.x)


def _delivered(delivery: Delivery, old_rate: np.ndarray) -> Tensor:
    """Return the step's length and its insulin, each scaled to be about 1 in size."""
    length, rate = np.log1p(delivery.minutes / 60), np.log1p(delivery.mean_rate)
    shift = 2 * (rate - np.log1p(old_rate))
    columns = [2 * length - 1.5, rate - 1, shift, shift * length, np.log1p(delivery.injected) / 2]
    return torch.from_numpy(np.column_stack(columns).astype(np.float32))


def _layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, outputs))
