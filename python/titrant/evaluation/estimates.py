"""Every estimator's value of a policy, with its interval and its verdict. No policy has a say in another's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, permutations
from typing import Any, NamedTuple

import numpy as np

from titrant.core.config import StudyConfig
from titrant.core.errors import TitrantError
from titrant.core.outcomes import Totals
from titrant.core.plugins import short_name
from titrant.core.rules import MAINTAIN
from titrant.evaluation.behaviour import calibrated
from titrant.evaluation.confounding import sensitivity
from titrant.evaluation.critic import Critic, Solution
from titrant.evaluation.dynamics import StepDynamics
from titrant.evaluation.episodes import Episodes
from titrant.evaluation.estimators import FQE, PDIS, WDR, WIS, Estimator
from titrant.evaluation.groups import subgroups
from titrant.evaluation.intervals import Bootstrap, Estimate, weighted_mean
from titrant.evaluation.outcomes import OutcomeEvaluator, Outcomes
from titrant.evaluation.results import LOGGED, TRIAL, Difference, Outcome, Value
from titrant.evaluation.returns import completed_rewards, observed_returns
from titrant.evaluation.trial import RETURN
from titrant.evaluation.verdict import Evidence, verdict
from titrant.tensors.store import content_digest

_UNDEFINED = Estimate(np.nan, np.array([np.nan]), 0)


class Assessment(NamedTuple):
    """All that is found about one policy."""

    estimates: dict[str, Estimate]
    values: dict[str, Value]
    """Like `estimates`, by estimator."""
    outcomes: Outcomes
    state_values: np.ndarray
    estimator: str
    """The recommended one, or FQE if that is the virtual trial and this policy had none."""

    @property
    def value(self) -> Value:
        return self.values[self.estimator]


class Evaluator:
    """FQE and the virtual trial are cross-fitted, and value all patients. The other estimators use test patients."""

    def __init__(
        self,
        critic: Critic,
        dynamics: Sequence[StepDynamics],
        natural_course: Totals,
        config: StudyConfig,
        more: Sequence[Estimator] = (),
        *,
        is_external: bool = False,
    ) -> None:
        """In another hospital, which `is_external` says, every patient is a test patient."""
        self._critic, self._records, self._config = critic, critic.records, config
        self._dataset = dataset = critic.records.dataset
        starts, settings = self._records.starts, config.evaluation
        self._discount = dataset.step_discounts(settings.discount, config.discounts)
        self._weights, self._is_test = (
            Bootstrap(dataset, settings.resamples, config.seed).weights(starts),
            dataset.in_split("test")[starts] | is_external,
        )
        logits = np.zeros(dataset.states.possible.shape)
        for fold, network in enumerate(dynamics):
            own = np.flatnonzero(self._records.fold == fold)
            logits[own] = network.logits_at(own).numpy()
        self._behaviour, self.behaviour_calibration = calibrated(
            dataset, logits, self._records.rows if len(starts) else np.arange(len(dataset))
        )
        self._taken = np.arange(len(dataset)), dataset.decisions["action_id"]
        self._voters = [FQE(widening=settings.fqe_widening), WIS(), PDIS(), WDR()]
        self._estimators: dict[str, Estimator] = {}
        for each in (*self._voters, *more):
            names = (short_name(type(each)) + f"-{number}" * (number > 1) for number in count(1))
            self._estimators[next(name for name in names if name not in (TRIAL, *self._estimators))] = each
        self.own = {name: repr(each) for name, each in list(self._estimators.items())[len(self._voters) :]}

        solution = self._solve(None)
        self._returns = returns = observed_returns(dataset, self._discount, solution.value[:, 0])[starts]
        self.outcomes = OutcomeEvaluator(critic, self._weights, returns, natural_course, settings)
        self._critic_miss = self._mean(solution.value[starts, 0] - returns)
        # The clinicians' return is known, so it needs no estimate.
        seen = solution._replace(influence=np.ones(len(dataset)))
        self._logged = self._estimates(seen, returns, np.ones(len(dataset)))
        self._trial_misses = self.outcomes.trial_objections(RETURN)
        self.recommended = TRIAL if RETURN in natural_course and not self._trial_misses else FQE.name
        if RETURN in natural_course:
            self._logged[TRIAL] = self._logged[FQE.name]
        evidence = self._evidence(dataset.states.one_hot(self._taken[1]), self._logged, returns)
        values = self._values(LOGGED, self._logged, evidence, seen, returns)
        self.clinicians = Assessment(
            self._logged, values, self.outcomes.of_clinicians(), solution.value[:, 0], self.recommended
        )

    def assess(
        self, name: str, probabilities: np.ndarray, trial: Totals, *, has_seen_test_patients: bool = False
    ) -> Assessment:
        """`trial` holds the totals of the policy's virtual trial, if it had one."""
        solution, propensity = self._solve(probabilities), np.maximum(self._behaviour[self._taken], 1e-12)
        totals = self._critic.totals(solution)[:, 0]
        estimates = self._estimates(solution, totals, probabilities[self._taken] / propensity)
        # Another policy has other errors, and the same policy under another name the same.
        random = np.random.default_rng([self._config.seed, int(content_digest({"": probabilities.argmax(axis=1)}), 16)])
        if RETURN in (in_trial := self.outcomes.in_trial(trial, random)):
            # The critic's diagnostics say how well the records cover the policy, whichever method then reads them.
            estimates[TRIAL] = replace(estimates[FQE.name], value=in_trial[RETURN].value, draws=in_trial[RETURN].draws)
        evidence = replace(
            self._evidence(probabilities, estimates, totals), has_seen_test_patients=has_seen_test_patients
        )
        values = self._values(name, estimates, evidence, solution, totals)
        confoundable = (solution.influence * (1 - propensity))[self._records.rows]
        for key in {FQE.name, TRIAL} & values.keys():
            gain = (estimates[key] - self._logged[key]).value
            confounding = sensitivity(confoundable, solution.bellman_error[self._records.rows, 0], len(totals), gain)
            values[key] = values[key].model_copy(update={"confounding": confounding})
        chosen = self.recommended if self.recommended in values else FQE.name
        objections = {key: each.objections for key, each in values.items()}
        outcomes = self.outcomes.of_policy(name, probabilities, 1 - propensity, in_trial, objections)
        return Assessment(estimates, values, outcomes, solution.value[:, 0], chosen)

    def on_test_patients(self, trial: Totals) -> dict[str, Estimate]:
        """Return each outcome of a policy's trial less the clinicians', in the test patients alone."""
        return self.outcomes.gains_among(self._is_test, trial, np.random.default_rng(self._config.seed))

    def _solve(self, probabilities: np.ndarray | None) -> Solution:
        return self._critic.solve(probabilities, self._dataset.decisions["reward"][:, None], self._discount)

    def _estimates(self, solution: Solution, totals: np.ndarray, ratio: np.ndarray) -> dict[str, Estimate]:
        fitted = partial(self._fitted_value, solution, totals, np.ones(len(totals), bool))
        if not self._is_test.any():
            fqe = fitted().widened(self._config.evaluation.fqe_widening) if len(totals) else _UNDEFINED
            return dict.fromkeys(self._estimators, _UNDEFINED) | {FQE.name: fqe}
        reward, ratio = (
            completed_rewards(self._dataset, solution.value[:, 0]),
            np.where(self._dataset.is_truncated, 1, ratio),
        )
        episodes = Episodes.of(
            self._records.starts[self._is_test],
            self._dataset.is_last,
            self._discount,
            (reward, ratio, solution.value[:, 0], solution.bellman_error[:, 0]),
            self._weights[:, self._is_test],
            fitted,
        )
        estimates = {name: estimator.estimate(episodes) for name, estimator in self._estimators.items()}
        if not all(isinstance(estimate, Estimate) for estimate in estimates.values()):
            raise TitrantError("An estimator must return an Estimate, such as episodes.mean(amounts, weights).")
        return estimates

    def _mean(self, amounts: np.ndarray, is_counted: np.ndarray | bool = True) -> Estimate:
        weights = np.ones(len(amounts)) * is_counted
        return Estimate.of(weighted_mean(self._weights, weights, amounts), weights.sum())

    def _fitted_value(self, solution: Solution, totals: np.ndarray, is_counted: np.ndarray) -> Estimate:
        size, extrapolation = solution.coverage(self._records.rows[is_counted[self._records.episode]], is_counted.sum())
        return replace(self._mean(totals, is_counted), effective_episodes=size, extrapolation=extrapolation)

    def _evidence(self, probabilities: np.ndarray, estimates: Mapping[str, Estimate], totals: np.ndarray) -> Evidence:
        rows, decisions = self._records.rows, self._dataset.decisions
        risks = self._dataset.rules.risks_hypoglycaemia(decisions["glucose_mg_dl"][rows], decisions["old_rate"][rows])
        rare = probabilities[rows] * (self._behaviour[rows] < self._config.evaluation.support.rare_below)
        # Dynamics that cannot reproduce the records have no vote.
        voters = [*(voter.name for voter in self._voters), *[TRIAL] * (not self._trial_misses)]
        return Evidence(
            {name: estimates[name] for name in voters if name in estimates},
            self._critic_miss,
            rare_action_share=float(rare.sum() / max(len(rows), 1)),
            unlabelled_change_share=float(
                decisions["unlabelled_change"].sum() / max((~self._dataset.is_last).sum(), 1)
            ),
            rare_at_lows_share=float((rare * risks)[risks[:, MAINTAIN]].sum() / max(risks[:, MAINTAIN].sum(), 1)),
            optimism=self._optimism(totals),
            trial_misses=bool(self._trial_misses),
        )

    def _optimism(self, totals: np.ndarray) -> Estimate:
        """Return how much more the policy gains on the patients that it may have learned from than on test patients."""
        gains = totals - self._returns
        return self._mean(gains, ~self._is_test) - self._mean(gains, self._is_test)

    def _values(
        self, name: str, estimates: Mapping[str, Estimate], evidence: Evidence, solution: Solution, totals: np.ndarray
    ) -> dict[str, Value]:
        limits, widening = self._config.evaluation.support, self._config.evaluation.fqe_widening

        def by_subgroup() -> Iterator[dict[str, Any]]:
            for group, starts in subgroups(self._dataset, self._records.starts):
                estimate = self._fitted_value(solution, totals, np.isin(self._records.starts, starts)).widened(widening)
                yield {
                    **group,
                    "episodes": len(starts),
                    **verdict(FQE.name, estimate, evidence, limits, uses_critic=True),
                }

        more = {
            "subgroups": list(by_subgroup()),
            "on_test_patients": self._mean(totals, self._is_test).widened(widening).summary(),
        }
        return {
            key: Value(
                policy=name,
                estimator=key,
                **verdict(
                    key, estimate, evidence, limits, uses_critic=key != TRIAL and self._estimators[key].uses_critic
                ),
                difference_from_logged=(estimate - self._logged[key]).summary(),
                **(more if key == FQE.name else {}),
            )
            for key, estimate in estimates.items()
        }


def differences(assessments: Mapping[str, Assessment]) -> Iterator[Difference]:
    """Yield each policy's value and outcomes less each other's. All share their resamples, so these are paired."""
    for (first, ours), (second, theirs) in permutations(assessments.items(), 2):
        key = ours.estimator if ours.estimator == theirs.estimator else FQE.name
        pairs: list[tuple[str, Estimate, Value | Outcome, Value | Outcome]] = [
            ("value", ours.estimates[key] - theirs.estimates[key], ours.values[key], theirs.values[key])
        ]
        others = {entry.outcome: entry for entry in theirs.outcomes.entries}
        for entry in (each for each in ours.outcomes.entries if each.outcome in others):
            name = entry.outcome
            pairs.append((name, ours.outcomes.estimates[name] - theirs.outcomes.estimates[name], entry, others[name]))
        for name, difference, *entries in pairs:
            is_supported = all(each.supported for each in entries)
            yield Difference(first=first, second=second, outcome=name, **difference.summary(), supported=is_supported)
