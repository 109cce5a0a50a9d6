"""Which patients a model has met. The list is patient data, so it lies beside the weights and never in them."""

from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet

from titrant.core.errors import TitrantError
from titrant.core.files import replacing
from titrant.tensors.dataset import Dataset

PATIENTS_FILE = "training_patients.parquet"
_MINUTES_PER_YEAR = 365.25 * 24 * 60
_SAME_BIRTH_YEARS = 1.5


def write_training_patients(folder: Path, dataset: Dataset) -> None:
    """Validation patients count, since they chose the epoch."""
    with replacing(folder / PATIENTS_FILE) as scratch:
        pyarrow.parquet.write_table(pyarrow.table(_patients(dataset, ~dataset.in_split("test"))), scratch)


def seen_test_patients(folder: Path, dataset: Dataset) -> int | None:
    """Return how many of this dataset's test patients the model in `folder` has met, or None if it has no list."""
    if not (file := folder / PATIENTS_FILE).exists():
        return None
    try:
        table = pyarrow.parquet.read_table(file)
        ids, born = (table[name].to_numpy() for name in ("subject_id", "born"))
    except (pyarrow.ArrowException, KeyError):
        raise TitrantError(f"{file} is damaged. Put it back, or delete it to leave the overlap unchecked.") from None
    return _in_common(_patients(dataset, dataset.in_split("test")), ids, born)


def met_patients(trained: Dataset, other: Dataset) -> int:
    """Return how many of another run's patients were among this one's training or validation patients."""
    return _in_common(
        _patients(other, np.ones(len(other), bool)), *_patients(trained, ~trained.in_split("test")).values()
    )


def _in_common(ours: dict[str, np.ndarray], ids: np.ndarray, born: np.ndarray) -> int:
    _, here, there = np.intersect1d(ours["subject_id"], ids, return_indices=True)
    # Another hospital may use the same numbers for other people. Then most of the years of birth differ.
    is_same_person = np.abs(ours["born"][here] - born[there]) < _SAME_BIRTH_YEARS
    return len(here) if 2 * is_same_person.sum() >= len(here) else 0


def _patients(dataset: Dataset, is_wanted: np.ndarray) -> dict[str, np.ndarray]:
    subject_id, minute, age = (dataset.decisions[name][is_wanted] for name in ("subject_id", "minute", "age_years"))
    ids, first = np.unique(subject_id, return_index=True)
    return {"subject_id": ids, "born": np.rint(1970 + minute[first] / _MINUTES_PER_YEAR - age[first])}
