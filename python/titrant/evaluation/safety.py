"""What a policy would do at the test patients' decisions, in clinical terms. The warehouse defines each concern."""

from typing import Any

import numpy as np

from titrant.evaluation.groups import GLUCOSE_BAND, split_by, subgroups
from titrant.tensors.dataset import Dataset

_COULD_ARISE, _CLINICIANS_DID = 1, 2


def audit(dataset: Dataset, probabilities: np.ndarray | None, rows: np.ndarray | None = None) -> dict[str, Any]:
    """Audit a policy or, with None, the clinicians. A policy that acts by chance is given its expected counts."""
    decisions, test = dataset.decisions, dataset.rows("test") if rows is None else rows
    if probabilities is None:
        cases = {concern: decisions[concern] == _CLINICIANS_DID for concern in dataset.rules.concerns}
        new_rate = decisions["new_rate"]
    else:
        cases = {concern: probabilities[:, actions].sum(axis=1) for concern, actions in dataset.rules.concerns.items()}
        new_rate = (probabilities * dataset.rules.intended_rates(decisions["old_rate"])).sum(axis=1)

    def concern_counts(concern: str, rows: np.ndarray) -> dict[str, Any]:
        occasions = rows[decisions[concern][rows] >= _COULD_ARISE]
        count = float(cases[concern][occasions].sum())
        share = count / len(occasions) if len(occasions) else None
        return {"concern": concern, "occasions": len(occasions), "cases": count, "share": share}

    def dose(band: str, rows: np.ndarray) -> dict[str, Any]:
        rate = float(new_rate[rows].mean())
        change = rate - float(decisions["old_rate"][rows].mean())
        return {"glucose_mg_dl": band, "decisions": len(rows), "mean_rate": rate, "mean_change": change}

    def findings(rows: np.ndarray) -> dict[str, Any]:
        return {
            "decisions": len(rows),
            "concerns": [concern_counts(concern, rows) for concern in dataset.rules.concerns],
            "doses": [dose(*band) for band in split_by(dataset, GLUCOSE_BAND, rows)],
        }

    return {**findings(test), "subgroups": [{**group, **findings(rows)} for group, rows in subgroups(dataset, test)]}
