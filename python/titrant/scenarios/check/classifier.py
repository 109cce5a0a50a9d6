"""Real or synthetic: whether gradient boosting can tell whole stays apart. An AUROC of 0.5 says that it cannot."""

from dataclasses import replace
from typing import Any

import numpy as np

from titrant.scenarios.check.boosting import auroc, scores
from titrant.scenarios.check.cells import patient_count
from titrant.scenarios.check.features import stay_features
from titrant.scenarios.check.series import some_stays
from titrant.scenarios.records import Records

FEWEST_PATIENTS_A_SIDE = 30
"""With fewer, the classifier learns so little that any sample would pass."""
MOST_STAYS_A_SIDE = 4000
_FOLDS, _TREES, _CLUES = 4, 100, 8


def real_or_synthetic(real: Records, synthetic: Records, seed: int) -> dict[str, Any]:
    """Return the cross-validated AUROC on equally many stays of each, and the features that tell most on their own."""
    random = np.random.default_rng(seed)
    count = min(len(real.length), len(synthetic.length), MOST_STAYS_A_SIDE)
    sides = [some_stays(side, count, random) for side in (real, synthetic)]
    if min(patient_count(side.patient) for side in sides) < FEWEST_PATIENTS_A_SIDE:
        return {"auroc": None, "stays_a_side": None, "clues": []}
    names, features = stay_features(Records.joined(sides))
    is_synthetic = np.arange(2 * count) >= count
    fold = np.concatenate([_groups(side, _FOLDS, random) for side in sides])
    # Scores of different folds are not on one scale, so each fold has its own AUROC.
    aurocs = [
        auroc(is_synthetic[test], scores(features[~test], is_synthetic[~test], features[test], _TREES, seed))
        for test in fold == np.arange(_FOLDS)[:, None]
    ]
    return {"auroc": float(np.mean(aurocs)), "stays_a_side": count, "clues": _clues(names, features, is_synthetic)}


def controls(real: Records, seed: int, stays_a_side: int = MOST_STAYS_A_SIDE) -> dict[str, float | None]:
    """Return the AUROC of some real patients against others, as they are and with their steps shuffled in time."""
    random = np.random.default_rng(seed)
    half = _groups(real, 2, random)
    one, other = (some_stays(real.of_stays(np.flatnonzero(half == side)), stays_a_side, random) for side in (0, 1))
    return {
        "real_against_real": real_or_synthetic(one, other, seed)["auroc"],
        "real_against_shuffled": real_or_synthetic(one, shuffled_in_time(other, random), seed)["auroc"],
    }


def shuffled_in_time(records: Records, random: np.random.Generator) -> Records:
    """A step keeps its action and its gap. The missing gap stays last, or it alone would give the shuffle away."""
    order = np.lexsort((random.random(len(records.action)), records.stay))
    gaps, last = records.minutes_to_next[order], records.start + records.length - 1
    was_last = np.argsort(order)[last]
    gaps[was_last], gaps[last] = gaps[last], gaps[was_last]
    return replace(
        records, observations=records.observations[order], action=records.action[order], minutes_to_next=gaps
    )


def _groups(records: Records, count: int, random: np.random.Generator) -> np.ndarray:
    """Deal the patients into groups, and return each stay's."""
    return random.permutation(records.patient.max(initial=-1) + 1)[records.patient] % count


def _clues(names: list[str], features: np.ndarray, is_synthetic: np.ndarray) -> list[dict[str, Any]]:
    """A feature's AUROC is above 0.5 where it is higher in the sample. An undefined value counts as the lowest."""
    from scipy.stats import rankdata

    ranks = rankdata(np.nan_to_num(features, nan=-np.inf), axis=0)
    alone = 0.5 + (ranks[is_synthetic].mean(axis=0) - ranks[~is_synthetic].mean(axis=0)) / len(ranks)
    strongest = np.argsort(-np.abs(alone - 0.5), kind="stable")[:_CLUES]
    return [{"feature": names[column], "auroc": float(alone[column])} for column in strongest]
