"""Every estimator's value of a policy on test patients, with its interval and its verdict."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from titrant.algorithms.fqe import expected_basis
from titrant.core.config import StudyConfig
from titrant.core.rules import MAINTAIN
from titrant.evaluation import importance
from titrant.evaluation.groups import subgroups
from titrant.evaluation.intervals import Bootstrap, Estimate, effective_count, weighted_mean
from titrant.evaluation.linear import LinearCritic, Solution
from titrant.evaluation.returns import start_rows
from titrant.evaluation.verdict import Evidence, objections
from titrant.networks.network import Network
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import certain

LOGGED = "dataset"
"""The name under which the logged behaviour stands among the policies."""
ESTIMATORS = ("fqe", "wis", "pdis", "wdr")
RECOMMENDED = "fqe"


class Evaluator:
    """The critic is fitted to training and validation patients, and every value is that of test patients."""

    def __init__(self, dataset: Dataset, config: StudyConfig, critic: Network, behaviour: np.ndarray) -> None:
        discount = dataset.step_discounts(config.evaluation.discount, config.discounts)
        self._dataset, self._support, self._behaviour = dataset, config.evaluation.support, behaviour
        self._widening = config.evaluation.fqe_widening
        self._starts = start_rows(dataset, "test")
        self._bootstrap = Bootstrap(dataset, config.evaluation.resamples, config.seed)
        self._trajectories = importance.Trajectories(
            dataset, discount, self._starts, self._bootstrap.copies(self._starts)
        )
        self._critic = LinearCritic(critic, dataset, discount, np.flatnonzero(~dataset.in_split("test")))
        self.state_values: dict[str, np.ndarray] = {}
        """Each policy's FQE value at every decision, filled in as `entries` reaches it."""
        self._fitted_episodes = dataset.states.is_first[self._critic.fitted_rows].sum()

    def entries(self, policies: Mapping[str, np.ndarray]) -> Iterator[dict[str, Any]]:
        """Yield an entry per policy and estimator. `policies` are in the order of the critic's later heads."""
        decisions, test = self._dataset.decisions, self._dataset.rows("test")
        row, action = np.arange(len(self._dataset)), decisions["action_id"]
        is_step = ~decisions["is_terminal"][test]
        unlabelled = float(decisions["unlabelled_change"][test].sum() / max(is_step.sum(), 1))
        risks = self._dataset.rules.risks_hypoglycaemia(decisions["glucose_mg_dl"][test], decisions["old_rate"][test])
        must_stop = risks[:, MAINTAIN]
        for head, (name, probabilities) in enumerate({LOGGED: certain(action), **policies}.items()):
            solution = self._critic.solve(expected_basis(self._dataset, probabilities), head)
            ratio = (
                probabilities[row, action] / np.maximum(self._behaviour[row, action], 1e-12)
                if head
                else np.ones(len(row))
            )
            self.state_values[name] = solution.value
            estimates = self._estimates(solution, ratio)
            if name == LOGGED:
                logged = estimates
            rare = probabilities[test] * (self._behaviour[test] < self._support.rare_below)
            rare_at_lows = float((rare * risks)[must_stop].sum() / max(must_stop.sum(), 1))
            evidence = Evidence(estimates, logged, float(rare.sum() / len(test)), unlabelled, rare_at_lows)
            for estimator, estimate in estimates.items():
                entry = {
                    "policy": name,
                    "estimator": estimator,
                    **self._judged(estimate, objections(estimator, estimate, evidence, self._support)),
                    "difference_from_logged": (estimate - logged[estimator]).summary(),
                    "rare_action_share": evidence.rare_action_share,
                    "unlabelled_change_share": unlabelled,
                }
                if estimator == RECOMMENDED:
                    entry["subgroups"] = list(self._by_subgroup(solution, evidence))
                yield entry

    def _estimates(self, solution: Solution, ratio: np.ndarray) -> dict[str, Estimate]:
        if not len(self._starts):
            return dict.fromkeys(ESTIMATORS, Estimate(np.nan, np.array([np.nan]), 0))
        trajectories, reward = self._trajectories, self._dataset.decisions["reward"]
        return {
            "fqe": self._fitted_value(solution, self._starts),
            "wis": importance.weighted_importance_sampling(trajectories, ratio, reward),
            "pdis": importance.per_decision_importance_sampling(trajectories, ratio, reward),
            "wdr": importance.weighted_doubly_robust(
                trajectories, ratio, solution.value[self._starts], solution.bellman_error
            ),
        }

    def _fitted_value(self, solution: Solution, starts: np.ndarray) -> Estimate:
        """A resample changes the start states, and to first order the head that its other patients would give."""
        rows, weights = self._critic.fitted_rows, self._critic.weights(solution, starts)
        mean = weighted_mean(self._bootstrap.copies(starts), np.ones(len(starts)), solution.value[starts])
        shifts = mean[1:] - mean[0] + self._bootstrap.shifts(rows, weights * solution.bellman_error[rows])
        draws = mean[0] + self._widening * shifts
        extrapolation = float(-weights[weights < 0].sum() / max(weights.sum(), 1e-9))
        effective = float(effective_count(weights)) * self._fitted_episodes / len(rows)
        return Estimate(float(mean[0]), draws, min(float(effective), len(starts)), extrapolation)

    def _by_subgroup(self, solution: Solution, evidence: Evidence) -> Iterator[dict[str, Any]]:
        for group, starts in subgroups(self._dataset, self._starts):
            estimate = self._fitted_value(solution, starts)
            yield {
                **group,
                "episodes": len(starts),
                **self._judged(estimate, objections(RECOMMENDED, estimate, evidence, self._support)),
            }

    @staticmethod
    def _judged(estimate: Estimate, reasons: list[str]) -> dict[str, Any]:
        return {
            **estimate.summary(),
            "supported": not reasons,
            "objections": reasons,
            "effective_episodes": estimate.effective_episodes,
            "extrapolation": estimate.extrapolation,
        }
