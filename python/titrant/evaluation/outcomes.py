"""Each policy's clinical outcomes, by the virtual trial and by FQE. The warehouse defines them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from titrant.core.config import Evaluation
from titrant.core.outcomes import EPISODES, Ratio, Totals, pooled
from titrant.evaluation.confounding import sensitivity
from titrant.evaluation.critic import Critic
from titrant.evaluation.intervals import Estimate
from titrant.evaluation.results import LOGGED, TRIAL, Objection, Outcome, TrialCheck
from titrant.evaluation.trial import RETURN

_VALUE = Ratio(RETURN, "", 1, is_share=False)
# A policy that steers to a target makes up for a model's error about insulin's effect, so that error shows in the dose.
_MORE_DOUBT = {"insulin_units_per_day": 3}


class Outcomes(NamedTuple):
    """One policy's."""

    estimates: dict[str, Estimate]
    entries: list[Outcome]
    by_fqe: list[Outcome]


class OutcomeEvaluator:
    """`weights` is (1 + resamples, episodes), and `natural_course` the totals of the clinicians' own trial, if any."""

    def __init__(
        self, critic: Critic, weights: np.ndarray, returns: np.ndarray, natural_course: Totals, settings: Evaluation
    ) -> None:
        self._critic, self._weights, self._settings, records = critic, weights, settings, critic.records
        self._ratios = records.dataset.outcomes if len(records.starts) else {}
        self._columns = sorted({name for ratio in self._ratios.values() for name in ratio[:2]} - {EPISODES})
        totals = {name: records.by_episode(records.dataset.steps[name][records.rows]) for name in self._columns}
        self._totals = totals
        self._observed, self._natural = self._pooled(totals | {RETURN: returns}), self._pooled(natural_course)
        self.checks = [
            TrialCheck(
                outcome=name,
                observed=self._observed[name].summary()["value"],
                in_trial=natural.summary()["value"],
                difference=(natural - self._observed[name]).summary(),
                passes=not self._disagree(name, natural, self._observed[name]),
            )
            for name, natural in self._natural.items()
        ]

    def of_clinicians(self) -> Outcomes:
        is_small = self._weights.shape[1] < self._settings.support.least_effective_episodes
        estimates = {name: self._observed[name] for name in self._ratios}
        entries = [
            self._entry(LOGGED, name, "observed", each, [Objection.SMALL_SAMPLE] * is_small)
            for name, each in estimates.items()
        ]
        return Outcomes(estimates, entries, [])

    def in_trial(self, totals: Totals, random: np.random.Generator) -> dict[str, Estimate]:
        """Resampling the copies shows only the error of the start states, so two more are added.

        The dynamics inherit the chance in the records, and they are wrong by more the further a policy leads them.
        """
        estimates = {}
        for name, ours in self._pooled(totals).items():
            to_scale, from_scale = _scale_of(self._ratios.get(name, _VALUE))
            (value, draws), (observed, resampled), (natural, copied) = (
                (to_scale(np.array(each.value)), to_scale(each.draws))
                for each in (ours, self._observed[name], self._natural[name])
            )
            share = self._settings.trial_doubt * _MORE_DOUBT.get(name, 1)
            doubt = np.hypot(share * (value - observed), natural - observed)
            draws = draws + (resampled - observed) - (copied - natural) + doubt * random.standard_normal(len(draws))
            estimates[name] = replace(ours, draws=from_scale(draws))
        return estimates

    def observed_among(self, is_counted: np.ndarray) -> dict[str, Estimate]:
        return self._pooled(self._totals, is_counted)

    def gains_among(self, is_counted: np.ndarray, totals: Totals, random: np.random.Generator) -> dict[str, Estimate]:
        """Return a trial's outcomes less the observed ones in some episodes, with the dynamics' own error added."""
        ours, theirs = self._pooled(totals, is_counted), self.observed_among(is_counted)
        gains, luck = (
            {name: ours[name] - each for name, each in theirs.items()},
            random.standard_normal(len(self._weights) - 1),
        )
        return {
            name: replace(each, draws=each.draws + self._settings.trial_doubt * each.value * luck)
            for name, each in gains.items()
        }

    def trial_objections(self, name: str) -> list[Objection]:
        """A model that misses the time in any band is wrong about glucose, and so about everything."""
        misses = any(
            not each.passes and (each.outcome == name or each.outcome.startswith("time_")) for each in self.checks
        )
        return [Objection.TRIAL_MISSES] * misses

    def of_policy(
        self,
        policy: str,
        probabilities: np.ndarray,
        other_action: np.ndarray,
        trial: dict[str, Estimate],
        objections: Mapping[str, list[Objection]],
    ) -> Outcomes:
        """`objections` are those to its value, by estimator. `other_action` is 1 less the propensity."""
        found, records = Outcomes({}, [], []), self._critic.records
        if not self._ratios:
            return found
        amounts = np.column_stack([records.dataset.steps[name] for name in self._columns])
        solution = self._critic.solve(probabilities, amounts, ~records.dataset.is_last, while_observed=True)
        totals, errors = (
            dict(zip(self._columns, each.T, strict=True))
            for each in (self._critic.totals(solution), solution.bellman_error[records.rows])
        )
        confoundable = (solution.influence * other_action)[records.rows]
        disputed = set()
        for name, ratio in self._ratios.items():
            fqe = confounding = None
            if ratio.per != EPISODES:
                fqe = Estimate.of(pooled(ratio.parts(totals), self._weights), len(records.starts)).widened(
                    self._settings.fqe_widening
                )
                (amount, per), gain = ratio.parts(errors), trial.get(name, fqe).value - self._observed[name].value
                confounding = sensitivity(confoundable, amount - fqe.value * per, totals[ratio.per].sum(), gain)
            if fqe and trial and self._disagree(name, trial[name], fqe):
                disputed.add(ratio.amount)  # This also reaches the share of episodes with any of that amount.
            shared = [Objection.METHODS_DISAGREE] * (ratio.amount in disputed)
            if fqe:
                highest = 1 if ratio.is_share else np.inf
                fqe = replace(fqe, value=float(np.clip(fqe.value, 0, highest)), draws=np.clip(fqe.draws, 0, highest))
                # Alone, FQE has been seen to miss rare lows by several times their size.
                found.by_fqe.append(
                    self._entry(
                        policy, name, "fqe", fqe, objections["fqe"] + shared + [Objection.NO_TRIAL] * (not trial)
                    )
                )
            if trial:
                against = [*objections.get(TRIAL, objections["fqe"]), *shared, *self.trial_objections(name)]
                entry = self._entry(policy, name, "trial", trial[name], against)
            if estimate := trial.get(name, fqe):
                found.estimates[name] = estimate
                found.entries.append(
                    (entry if trial else found.by_fqe[-1]).model_copy(update={"confounding": confounding})
                )
        return found

    def _pooled(self, totals: Totals, is_counted: np.ndarray | None = None) -> dict[str, Estimate]:
        """Each of `totals` is (episodes,), or (copies, episodes). Episodes with none of an amount are not effective."""

        def parts() -> Iterator[tuple[str, np.ndarray]]:
            yield from ((name, ratio.parts(totals)) for name, ratio in self._ratios.items() if totals)
            if RETURN in totals:
                yield RETURN, np.stack([totals[RETURN], np.ones(totals[RETURN].shape)])

        count, kept = self._weights.shape[1], slice(None) if is_counted is None else is_counted
        weights = self._weights[:, kept]
        return {
            name: Estimate.of(pooled(each.mean(axis=1), weights), np.count_nonzero(each[0]))
            for name, each in ((name, each.reshape(2, -1, count)[..., kept]) for name, each in parts() if count)
        }

    def _disagree(self, name: str, first: Estimate, second: Estimate) -> bool:
        """With many patients, a miss that is too small to matter is still more than chance."""
        size, limits = abs(self._observed[name].value), self._settings.support
        size = min(size, 1 - size) if self._ratios.get(name, _VALUE).is_share else size
        difference = first - second
        return (
            difference.standard_errors_from_zero > limits.most_disagreement
            and abs(difference.value) > limits.most_trial_miss * size
        )

    def _entry(self, policy: str, name: str, method: str, estimate: Estimate, objections: list[Objection]) -> Outcome:
        is_rare = self._observed[name].effective_episodes < self._settings.support.least_episodes_with_outcome
        objections = [*dict.fromkeys(objections), *[Objection.RARE_OUTCOME] * is_rare]
        objections = objections if np.isfinite(estimate.value) else [Objection.UNDEFINED]
        return Outcome(
            policy=policy,
            outcome=name,
            method=method,
            **estimate.summary(),
            supported=not objections,
            objections=objections,
            difference_from_logged=(estimate - self._observed[name]).summary(),
            confounding=None,
        )


def _scale_of(ratio: Ratio) -> tuple[Callable[[np.ndarray], np.ndarray], ...]:
    """Return maps to and from a scale on which chance is as large for a rare outcome as for a common one."""
    if ratio is _VALUE:
        return np.positive, np.positive
    if ratio.is_share:
        return (lambda share: np.arcsin(np.sqrt(share.clip(0, 1)))), (
            lambda angle: np.sin(angle.clip(0, np.pi / 2)) ** 2
        )
    return (lambda amount: np.sqrt(amount.clip(0))), (lambda root: root.clip(0) ** 2)
