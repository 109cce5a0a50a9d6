"""Scores estimates against the truth. Each error is a share of a `unit` that its own hospital sets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from titrant.calibration.plan import TABLE, YARDSTICKS
from titrant.core.outcomes import TRADE_OFF
from titrant.evaluation.results import LOGGED, TRIAL, Sensitivity

Entry = dict[str, Any]
_IN_POINTS = ("time_in_70_to_180", "time_above_180")
_CLEAR_CHANGE = 0.25


def findings(hospitals: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    """Summarise the hospitals of one condition, which are given by seed."""
    values, outcomes, by_fqe = (
        [_with_truth(entry, seed, hospital) for seed, hospital in hospitals.items() for entry in hospital[key]]
        for key in ("values", "outcomes", "outcomes_by_fqe")
    )
    by_estimator = grouped(values, "estimator")
    return {
        "datasets": len(hospitals),
        "confounding_strengths": [each["confounding_strength"] for each in hospitals.values()],
        "trial_checks_passed": _over(
            np.mean, (all(check["passes"] for check in each["trial_check"]) for each in hospitals.values())
        ),
        "scores": {name: scores(own) for name, own in by_estimator.items()},
        "outcome_scores": {name: scores(own) for name, own in grouped(outcomes, "outcome").items()},
        "outcome_scores_by_fqe": {name: scores(own) for name, own in grouped(by_fqe, "outcome").items()},
        "policies": by_policy(by_estimator.get(TRIAL) or by_estimator["fqe"], outcomes),
        "estimates": values,
        "outcomes": outcomes,
    }


def recommendations(hospitals: list[dict[str, Any]]) -> dict[str, Any]:
    """Score the recommended policies, and their tables, by the truth."""
    named = [each for each in hospitals if each["recommended_policy"]]

    def truth(hospital: dict[str, Any], policy: str) -> list[float]:
        """Return its gain as a share of the controller's, and its lows as shares of the clinicians'."""
        ours, theirs, controller = (
            np.array([hospital["truth"][name]["outcomes"][outcome] for outcome in TRADE_OFF])
            for name in (policy, LOGGED, "controller")
        )
        return [(ours - theirs)[0] / (controller - theirs)[0], *(ours[1:] / theirs[1:].clip(1e-9))]

    def scored(shares: list[list[float]]) -> dict[str, float | None]:
        gain, lows, severe = np.reshape(shares, (-1, 3)).T
        means = {"gain": gain, "below_70": lows, "below_54": severe, "no_more_lows": lows <= 1}
        return {name: _over(np.mean, each) for name, each in means.items()}

    return {
        "hospitals": len(hospitals),
        "recommended": len(named),
        "policy": scored([truth(each, each["recommended_policy"]) for each in named]),
        "table": scored([truth(each, TABLE) for each in named]),
    }


def _with_truth(entry: Entry, seed: int, hospital: Mapping[str, Any]) -> Entry:
    """A value's unit is the gap from the clinicians to the controller. An outcome's is the clinicians' own figure."""
    outcome = entry.get("outcome")

    def truth(policy: str) -> float:
        return hospital["truth"][policy]["outcomes"].get(outcome, 0) if outcome else hospital["truth"][policy]["value"]

    unit = 1 if outcome in _IN_POINTS else truth(LOGGED) if outcome else abs(truth("controller") - truth(LOGGED))
    known = {"truth": truth(entry["policy"]), "clinicians_truth": truth(LOGGED), "unit": unit}
    return {"seed": seed, **entry, **known, "true_strength": hospital["confounding_strength"]}


def scores(entries: list[Entry]) -> dict[str, float | None]:
    """Score one estimator or outcome. Errors are those of supported estimates, a yardstick's included."""
    defined = [entry for entry in entries if entry["value"] is not None and entry["unit"]]
    supported = [entry for entry in defined if entry["supported"] and entry["low"] is not None]
    changed = [
        each
        for each in supported
        if abs(each["truth"] - each["clinicians_truth"]) >= _CLEAR_CHANGE * abs(each["clinicians_truth"])
    ]

    def error(entry: Entry) -> float:
        return abs(entry["value"] - entry["truth"]) / entry["unit"]

    def margin(entry: Entry) -> float:
        return Sensitivity(**entry["confounding"]).margin(entry["true_strength"])

    correlations = [
        spearmanr([entry["value"] for entry in hospital], [entry["truth"] for entry in hospital]).statistic
        for hospital in grouped((entry for entry in defined if entry["policy"] not in YARDSTICKS), "seed").values()
        if len({entry["value"] for entry in hospital}) > 2 and len({entry["truth"] for entry in hospital}) > 1
    ]
    return {
        "spearman": _over(np.mean, correlations),
        "error_of_all": _over(np.mean, (error(entry) for entry in defined if entry["policy"] not in YARDSTICKS)),
        "share_supported": _over(
            np.mean, (entry["supported"] for entry in entries if entry["policy"] not in YARDSTICKS)
        ),
        "supported": len(supported),
        "error": _over(np.mean, map(error, supported)),
        "error_at_95_percent": _over(partial(np.quantile, q=0.95), map(error, supported)),
        "share_off_by_half_the_gap": _over(np.mean, (error(entry) > 0.5 for entry in supported)),
        "coverage": _over(np.mean, (entry["low"] <= entry["truth"] <= entry["high"] for entry in supported)),
        "median_width": _over(np.median, ((entry["high"] - entry["low"]) / entry["unit"] for entry in supported)),
        "right_direction": _over(
            np.mean,
            (
                each["difference_from_logged"]["value"] * (each["truth"] - each["clinicians_truth"]) > 0
                for each in changed
            ),
        ),
        "coverage_of_bounds": _over(
            np.mean,
            (
                each["low"] - margin(each) <= each["truth"] <= each["high"] + margin(each)
                for each in supported
                if each.get("confounding")
            ),
        ),
    }


def by_policy(values: list[Entry], outcomes: list[Entry]) -> dict[str, dict[str, Any]]:
    """Return each policy's mean estimates and mean truths over the hospitals."""

    def means(entries: list[Entry]) -> dict[str, float | None]:
        return {
            "estimate": _over(np.mean, (entry["value"] for entry in entries if entry["value"] is not None)),
            "value": _over(np.mean, (entry["truth"] for entry in entries)),
            "share_supported": _over(np.mean, (entry["supported"] for entry in entries)),
        }

    by_name = grouped(outcomes, "policy")
    return {
        policy: means(own)
        | {"outcomes": {name: means(each) for name, each in grouped(by_name[policy], "outcome").items()}}
        for policy, own in grouped(values, "policy").items()
    }


def grouped(entries: Iterable[Entry], key: str) -> dict[Any, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry[key]].append(entry)
    return groups


def _over(statistic: Callable[[list[float]], Any], values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(statistic(listed)) if listed else None
