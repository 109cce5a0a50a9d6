"""A policy's time in range and lows in each group of patients."""

from collections.abc import Iterator

import numpy as np

from titrant.core.config import StudyConfig
from titrant.core.outcomes import TRADE_OFF, Totals
from titrant.evaluation.estimates import Assessment, Evaluator
from titrant.evaluation.groups import subgroups
from titrant.evaluation.results import GroupOutcome
from titrant.tensors.dataset import Dataset


def outcomes_by_group(
    found: Assessment, trial: Totals, evaluator: Evaluator, dataset: Dataset, config: StudyConfig, only: str = ""
) -> Iterator[GroupOutcome]:
    """A group's figure needs the verdict on the whole, and enough effective episodes of its own."""
    starts = np.flatnonzero(dataset.decisions["is_evaluation_start"])
    is_covered = {(each.by, each.group): each.supported for each in found.values["fqe"].subgroups}
    is_supported = {each.outcome: each.supported for each in found.outcomes.entries}
    for group, rows in subgroups(dataset, starts) if trial else ():
        if only not in ("", group["by"]) or len(rows) == len(starts):
            continue
        is_here = np.isin(starts, rows)
        gains = evaluator.outcomes.gains_among(is_here, trial, np.random.default_rng(config.seed))
        observed = evaluator.outcomes.observed_among(is_here)
        for outcome in TRADE_OFF:
            has_enough = observed[outcome].effective_episodes >= config.evaluation.support.least_episodes_with_outcome
            yield GroupOutcome(
                **group,
                policy=found.value.policy,
                outcome=outcome,
                **gains[outcome].summary(),
                observed=observed[outcome].summary()["value"],
                patients=len(np.unique(dataset.decisions["patient"][rows])),
                supported=is_supported[outcome] and is_covered[group["by"], group["group"]] and has_enough,
            )
