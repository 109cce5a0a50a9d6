"""Scores estimates against the truth, in units of the gap: the controller's true value less the nurse's."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.stats import spearmanr

Entry = dict[str, Any]


def scores(entries: list[Entry], truths: dict[str, Any]) -> dict[str, float | None]:
    """Score one estimator under one condition, over the policies that truly beat never treating."""
    gap = truths["controller"]["value"] - truths["nurse"]["value"]
    entries = [entry for entry in entries if entry["truth"] > truths["never"]["value"]]
    defined = [entry for entry in entries if entry["value"] is not None]
    supported = [entry for entry in defined if entry["supported"] and entry["low"] is not None]

    def error(entry: Entry) -> float:
        return abs(entry["value"] - entry["truth"]) / gap

    correlations = [
        spearmanr([entry["value"] for entry in dataset], [entry["truth"] for entry in dataset]).statistic
        for dataset in grouped(defined, "seed").values()
        if len({entry["value"] for entry in dataset}) > 2
    ]
    return {
        "gap": gap,
        "spearman": _over(np.mean, correlations),
        "error_of_all": _over(np.mean, map(error, defined)),
        "share_supported": _over(np.mean, (entry["supported"] for entry in entries)),
        "error": _over(np.mean, map(error, supported)),
        "share_off_by_half_the_gap": _over(np.mean, (error(entry) > 0.5 for entry in supported)),
        "coverage": _over(np.mean, (entry["low"] <= entry["truth"] <= entry["high"] for entry in supported)),
        "median_width": _over(np.median, ((entry["high"] - entry["low"]) / gap for entry in supported)),
    }


def by_policy(entries: list[Entry], performances: list[dict[str, Any]]) -> dict[str, dict[str, float | None]]:
    """Return each policy's mean estimate and its mean true performance over the datasets."""
    return {
        policy: {
            "estimate": _over(np.mean, (entry["value"] for entry in own if entry["value"] is not None)),
            "share_supported": _over(np.mean, (entry["supported"] for entry in own)),
            **{
                measure: _over(np.mean, (truths[policy][measure] for truths in performances))
                for measure in ("value", "time_weighted_reward", "time_in_70_to_180", "time_below_54", "mortality")
            },
        }
        for policy, own in grouped(entries, "policy").items()
    }


def grouped(entries: Iterable[Entry], key: str) -> dict[Any, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry[key]].append(entry)
    return groups


def _over(statistic: Callable[[list[float]], Any], values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(statistic(listed)) if listed else None
