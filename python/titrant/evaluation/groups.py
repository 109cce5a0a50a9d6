"""Breaking decisions down by the warehouse's groups."""

from collections.abc import Iterator

import numpy as np

from titrant.tensors.dataset import Dataset

GLUCOSE_BAND = "glucose_band"


def split_by(dataset: Dataset, grouping: str, rows: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and rows of each group that has any."""
    for code, name in enumerate(dataset.groups.get(grouping, [])):
        if len(members := rows[dataset.decisions[grouping][rows] == code]):
            yield name, members


def subgroups(dataset: Dataset, rows: np.ndarray) -> Iterator[tuple[dict[str, str], np.ndarray]]:
    """The same for every grouping of patients: sex, age, diabetes and ethnicity."""
    for grouping in dataset.groups:
        if grouping != GLUCOSE_BAND:
            yield from (
                ({"by": grouping, "group": name}, members) for name, members in split_by(dataset, grouping, rows)
            )
