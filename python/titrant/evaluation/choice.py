"""Chooses one policy on validation patients, and then tests it. A failed test never leads to another choice."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import isotonic_regression

from titrant.core.config import StudyConfig
from titrant.core.outcomes import BELOW_54, BELOW_70, IN_RANGE, TRADE_OFF, Totals
from titrant.core.rules import STOP
from titrant.evaluation.estimates import Assessment, Evaluator
from titrant.evaluation.results import Interval, Recommendation, Refusal, Screened
from titrant.tensors.states import States

_AS_GOOD = 0.005
"""Of policies this close in time in range, the one with the fewest lows is the best."""
_STEADY_MG_DL_PER_HOUR, _FEWEST_STEADY = 10, 50


def best_within_limit(candidates: Mapping[str, Screened], config: StudyConfig) -> str | None:
    """Return the most time in range within the limit on lows. Those that the records cover go before any other."""
    support = config.evaluation.support
    within = {name: each for name, each in candidates.items() if each.is_within(config.choice.most_lows)}
    covered = {
        name: each
        for name, each in within.items()
        if each.effective_episodes >= support.least_effective_episodes
        and each.extrapolation <= support.most_extrapolation
    }
    outcomes = {name: each.outcomes for name, each in (covered or within).items()}
    most = max((each[IN_RANGE] for each in outcomes.values()), default=0)
    tied = (name for name, each in outcomes.items() if each[IN_RANGE] >= most - _AS_GOOD)
    return min(tied, key=lambda name: outcomes[name][BELOW_70], default=None)


def chosen_among(candidates: Mapping[str, Screened], config: StudyConfig) -> str | None:
    """Return the one that is worth a test, if any."""
    better = {name: each for name, each in candidates.items() if each.outcomes[IN_RANGE] > each.clinicians[IN_RANGE]}
    return best_within_limit(better, config)


def refusals(found: Assessment, on_test: Mapping[str, Interval], config: StudyConfig) -> list[Refusal]:
    """Test patients are too few to show that rare lows are no worse, so the estimate in all patients must show that."""
    entries = {each.outcome: each for each in found.outcomes.entries}
    if not (entries[IN_RANGE].supported and entries[BELOW_70].supported):
        return [Refusal.UNSUPPORTED]
    gain, lows, severe = (entries[name].difference_from_logged for name in TRADE_OFF)
    checks = {
        Refusal.GAIN_UNCLEAR: any((each.low or 0) <= config.choice.least_gain for each in (gain, on_test[IN_RANGE])),
        Refusal.MORE_LOWS: lows.high is None
        or lows.high > 0
        or (entries[BELOW_54].supported and (severe.value or 0) > 0)
        or any((each.low or 0) > 0 for each in (severe, on_test[BELOW_70], on_test[BELOW_54])),
    }
    return [reason for reason, fails in checks.items() if fails]


def tested(
    candidates: dict[str, Screened],
    chosen: str,
    evaluator: Evaluator,
    found: Assessment,
    trial: Totals,
    config: StudyConfig,
) -> Recommendation:
    differences = evaluator.on_test_patients(trial)
    on_test = {name: Interval(**differences[name].summary()) for name in TRADE_OFF}
    return Recommendation(
        candidates=candidates, chosen=chosen, on_test_patients=on_test, refusals=refusals(found, on_test, config)
    )


def steers_to(states: States, probabilities: np.ndarray) -> tuple[float, float] | None:
    """Return the steady readings at which a policy's mean change to a running infusion is under half its least dose."""
    rules, is_steady = states.rules, np.abs(states.trend_mg_dl_per_hour) <= _STEADY_MG_DL_PER_HOUR
    rows = np.flatnonzero(is_steady & ~states.is_first & states.possible[:, STOP])
    if len(rows) < _FEWEST_STEADY:
        return None
    rows = rows[np.argsort(states.glucose_mg_dl[rows], kind="stable")]
    change = (probabilities[rows] * rules.intended_rates(states.rate[rows])).sum(axis=1) - states.rate[rows]
    half = rules.doses[rules.doses > 0].min() / 2
    ends = np.searchsorted(isotonic_regression(change).x, [-half, half]).clip(max=len(rows) - 1)
    lowest, highest = (5 * np.rint(states.glucose_mg_dl[rows[ends]] / 5)).tolist()
    return lowest, highest
