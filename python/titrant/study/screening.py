"""Judges policies before any test patient is met, by estimators' networks that know the training patients alone."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from titrant.core.config import StudyConfig
from titrant.core.outcomes import TRADE_OFF, Totals, pooled
from titrant.evaluation.critic import LinearCritic
from titrant.evaluation.dynamics import StepDynamics, widen
from titrant.evaluation.features import Features
from titrant.evaluation.results import Screened
from titrant.evaluation.trial import run_arms
from titrant.study.nuisance_models import NuisanceModels
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy

# Lows are rare, so each validation episode is copied until there are about this many.
_COPIES_WANTED, _MOST_COPIES = 3000, 16


class Screening:
    def __init__(self, models: NuisanceModels, dataset: Dataset, config: StudyConfig) -> None:
        self._models, self._dataset, self._config = models, dataset, config

    def episodes(self, split: str) -> np.ndarray:
        """Return the places of a split's episodes among the start states."""
        return np.flatnonzero(self._dataset.in_split(split)[self._dataset.decisions["is_evaluation_start"]])

    def trial(self, arms: Sequence[Policy], episodes: np.ndarray, *luck: int) -> np.ndarray:
        """Return (arms, 3): the outcomes of `TRADE_OFF`. With no arms there is one, of the clinicians."""
        return self.shares(run_arms([self._dynamics], arms, episodes, self._config, *luck))

    def shares(self, totals: Totals) -> np.ndarray:
        parts = [self._dataset.outcomes[name].parts(totals) for name in TRADE_OFF]
        return np.nan_to_num(np.stack([pooled(each, np.ones(each.shape[-1])) for each in parts], axis=-1))

    def coverage(self, probabilities: np.ndarray) -> tuple[float, float]:
        """Foresee the effective sample size and the extrapolation that the verdict will find in all patients."""
        records, discounts = self._models.records, self._config.discounts
        discount = self._dataset.step_discounts(self._config.evaluation.discount, discounts)
        solution = self._critic.solve(probabilities, self._dataset.decisions["reward"][:, None], discount)
        return solution.coverage(np.isin(self._before_test, records.rows), len(records.starts))

    def screen(self, policy: Policy, probabilities: np.ndarray) -> Screened | None:
        """Return a policy's figures in the validation patients, or None if they can have no trial."""
        if not (self._models.trial_key and len(self._copies)):
            return None
        size, extrapolation = self.coverage(probabilities)
        return Screened(
            outcomes=dict(zip(TRADE_OFF, self.trial([policy], self._copies)[0].tolist(), strict=True)),
            clinicians=dict(zip(TRADE_OFF, self._clinicians.tolist(), strict=True)),
            effective_episodes=size,
            extrapolation=extrapolation,
        )

    @cached_property
    def _copies(self) -> np.ndarray:
        episodes = self.episodes("validation")
        return np.tile(episodes, np.clip(_COPIES_WANTED // max(len(episodes), 1), 1, _MOST_COPIES))

    @cached_property
    def _clinicians(self) -> np.ndarray:
        """The few lows that validation patients happened to have would set a limit by chance, so the trial sets it."""
        return self.trial([], np.tile(self._copies, 2))[0]

    @cached_property
    def _dynamics(self) -> StepDynamics:
        rows = self._models.records.rows
        widen([network := self._models.network(StepDynamics, 0)], [rows[self._dataset.in_split("validation")[rows]]])
        return network

    @cached_property
    def _before_test(self) -> np.ndarray:
        return np.flatnonzero(~self._dataset.in_split("test"))

    @cached_property
    def _critic(self) -> LinearCritic:
        return LinearCritic(self._models.network(Features, 0), self._models.records.fitted(0), self._before_test)
