"""Each policy's recommendation and value at every decision, as Parquet that SQL can join to `decisions`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet

from titrant.core.files import replacing
from titrant.tensors.dataset import Dataset


def write_recommendations(
    path: Path, dataset: Dataset, probabilities: Mapping[str, np.ndarray], state_values: Mapping[str, np.ndarray]
) -> None:
    """The action is the likeliest. The rate and its change, in units/h, are averaged over what the policy might do."""
    old_rate = dataset.decisions["old_rate"]
    intended = dataset.rules.intended_rates(old_rate)

    def table(policy: str) -> pyarrow.Table:
        new_rate = (probabilities[policy] * intended).sum(axis=1)
        columns = {
            "decision_id": dataset.decisions["decision_id"],
            "policy": pyarrow.repeat(policy, len(dataset)),
            "action_id": probabilities[policy].argmax(axis=1).astype(np.int32),
            "probability": probabilities[policy].max(axis=1).astype(np.float32),
            "dose_change": (new_rate - old_rate).round(6),
            "new_rate": new_rate.round(6),
            "value": state_values[policy].astype(np.float32),
            "dataset": pyarrow.repeat(dataset.digest, len(dataset)),
        }
        return pyarrow.table(columns)

    with replacing(path) as scratch:
        pyarrow.parquet.write_table(pyarrow.concat_tables(map(table, probabilities)), scratch, compression="zstd")
