"""Whether the records can support an estimate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from titrant.core.config import Support
from titrant.evaluation.intervals import Estimate


@dataclass(frozen=True)
class Evidence:
    """What is known about one policy's evaluation."""

    estimates: Mapping[str, Estimate]
    logged: Mapping[str, Estimate]
    """The same estimators on the logged behaviour, for which importance sampling is the observed return."""
    rare_action_share: float
    unlabelled_change_share: float
    rare_at_lows_share: float
    """Of the decisions at which insulin should stop for low glucose: how often it does something rare instead."""


def objections(estimator: str, estimate: Estimate, evidence: Evidence, limits: Support) -> list[str]:
    """Return every reason not to believe the estimate. With none it is supported."""
    if not np.isfinite(estimate.value):
        return ["no test episode can define it"]
    reasons = []
    if estimate.effective_episodes < limits.least_effective_episodes:
        reasons.append(f"its effective sample size is {estimate.effective_episodes:.0f}")
    if estimate.extrapolation > limits.most_extrapolation:
        reasons.append("it extrapolates beyond the records")
    if evidence.rare_action_share > limits.most_rare_actions:
        reasons.append(f"{evidence.rare_action_share:.0%} of its actions are rare in the records")
    # These decisions are too few to move the share above, and yet what follows them decides a policy's value.
    if evidence.rare_at_lows_share > limits.most_rare_actions:
        reasons.append("it leaves insulin running at low glucose, and the records rarely show what follows")
    if evidence.unlabelled_change_share > limits.most_unlabelled_changes:
        reasons.append(f"{evidence.unlabelled_change_share:.0%} of steps have an unlabelled change")
    misses_observed = (
        evidence.logged["fqe"] - evidence.logged["wis"]
    ).standard_errors_from_zero > limits.most_disagreement
    if misses_observed and estimator in ("fqe", "wdr"):
        reasons.append("FQE misses the observed return")
    for name, other in evidence.estimates.items():
        # An estimator with too few effective episodes has no trustworthy error, and so no vote.
        has_a_vote = name != estimator and other.effective_episodes >= limits.least_effective_episodes
        if has_a_vote and (evidence.estimates[estimator] - other).standard_errors_from_zero > limits.most_disagreement:
            reasons.append(f"{name} disagrees")
    return reasons


def best_supported(entries: Iterable[Mapping[str, Any]]) -> str | None:
    """Return the policy with the highest supported value, among those whose gain over the clinicians is clear of 0."""
    winners = [entry for entry in entries if entry["supported"] and (entry["difference_from_logged"]["low"] or 0) > 0]
    return max(winners, key=lambda entry: entry["value"])["policy"] if winners else None
