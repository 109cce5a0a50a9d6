"""How the patients and treatment of two hospitals, or of the splits, differ."""

import numpy as np

from titrant.core.outcomes import INJECTIONS
from titrant.core.rules import FIRST_CHANGE, STOP, action_kinds
from titrant.evaluation.results import Spread, Trait
from titrant.tensors.dataset import Dataset


def compare_traits(trained: Dataset, validated: Dataset) -> list[Trait]:
    ours, traits = _values(validated), []
    for name, theirs in _values(trained).items():
        first, second = _spread(theirs), _spread(ours[name])
        pooled = np.hypot(first.deviation or 0, second.deviation or 0) / np.sqrt(2)
        difference = (
            ((second.mean or 0) - (first.mean or 0)) / pooled if pooled and first.count and second.count else None
        )
        traits.append(
            Trait(
                name=name,
                trained=first,
                validated=second,
                standardised_difference=difference,
            )
        )
    return traits


def patient_traits(dataset: Dataset, split: str) -> dict[str, Spread]:
    return {name: _spread(values) for name, values in _of_patients(dataset, dataset.in_split(split)).items()}


def _of_patients(dataset: Dataset, is_counted: np.ndarray) -> dict[str, np.ndarray]:
    """A patient counts once, as at the first decision."""
    decisions, first = dataset.decisions, np.unique(dataset.decisions["patient"], return_index=True)[1]
    first = first[is_counted[first]]

    def members(grouping: str, group: str) -> np.ndarray:
        names = np.take(dataset.groups[grouping], decisions[grouping][first])
        return names[names != "unknown"] == group

    return {
        "Age, years": decisions["age_years"][first],
        "Female": members("sex", "female"),
        "Weight, kg": decisions["weight_kg"][first],
        "Diabetes": members("diabetes", "diabetes"),
    }


def _values(dataset: Dataset) -> dict[str, np.ndarray]:
    """Treatment is of the decisions with insulin running."""
    decisions, starts = dataset.decisions, dataset.decisions["is_evaluation_start"]
    running = dataset.states.possible[:, STOP]
    steps, action = running & ~dataset.is_last, decisions["action_id"][running]
    injected = sum((dataset.steps[name] for name in INJECTIONS if name in dataset.steps), np.zeros(len(dataset)))
    return {
        **_of_patients(dataset, np.ones(len(dataset), bool)),
        "Glucose at the first check on insulin": decisions["glucose_mg_dl"][starts],
        "Decisions in an episode": dataset.episode_bounds[1],
        "Episodes that are cut short": dataset.is_truncated[dataset.is_last],
        "Glucose at checks on insulin": decisions["glucose_mg_dl"][running],
        "Running rate, units/h": decisions["old_rate"][running],
        "Minutes to the next check": decisions["sojourn_minutes"][steps],
        **{
            f"Decisions to {kind}": is_of_kind[action] for kind, is_of_kind in action_kinds(dataset.rules.doses).items()
        },
        "Size of a change, units/h": np.abs(decisions["rate_change"][running][action >= FIRST_CHANGE]),
        "Steps with a change between checks": decisions["unlabelled_change"][steps],
        "Steps with an injection on record": injected[steps] > 0,
    }


def _spread(values: np.ndarray) -> Spread:
    mean, deviation = (float(each(values.astype(float))) if len(values) else None for each in (np.mean, np.std))
    return Spread(mean=mean, deviation=deviation, count=len(values), is_share=values.dtype == bool)
