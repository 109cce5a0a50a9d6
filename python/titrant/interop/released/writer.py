"""Writing the released layout, a few whole episodes at a time."""

import glob
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.parquet
from safetensors.numpy import save_file

from titrant.core.errors import TitrantError
from titrant.core.progress import log
from titrant.core.ragged import whole_runs
from titrant.core.rules import STATIC_FEATURES, UNKNOWN_SEX
from titrant.interop.released import layout
from titrant.interop.released.layout import ACTION_COLUMNS, SEGMENTS, STATE_PADDING, STATE_TYPES, SURVIVAL_COLUMNS
from titrant.interop.released.metadata import write_metadata
from titrant.tensors.dataset import Dataset
from titrant.warehouse.reader import Warehouse

DECISIONS_PER_BATCH = 1024
_INFO_COLUMNS = (
    *("label_id", "episode_num", "step_num", "steps_per_episode", "steps_remaining", "minutes_remaining"),
    *("current_bm", "prev_bm", "time_since_prev_bm", "time_until_next_bm", "insulin_old_rate", "insulin_new_rate"),
)
_NO_ENTRIES = (1.0, 0.0, 0.0, 1.0, 0.0, 1.0)


def write_released(dataset: Dataset, warehouse: Warehouse, folder: Path) -> None:
    if dataset.rules.history_minutes > np.iinfo(np.int16).max:
        raise TitrantError("The released layout counts minutes in 16 bits, so state_max_days must be 22 or less.")
    if not set(SURVIVAL_COLUMNS.values()) <= set(warehouse.database.sql("from decisions").columns):
        raise TitrantError(f"The released layout needs the var survival_days to hold {list(layout.SURVIVAL_DAYS)}.")
    labels = warehouse.table("export_released_labels")
    labels = labels.set_column(0, "data_segment", labels["data_segment"].cast(pyarrow.large_string()))
    # The tensors hold weight in single precision, and `decisions` should come back as it went.
    query = (
        f"select age_years, coalesce(is_female::double, {UNKNOWN_SEX}), weight_kg from decisions order by decision_id"
    )
    statics = np.stack(list(warehouse.database.execute(query).fetchnumpy().values()), axis=1, dtype=np.float64)
    _write_table(dataset, labels, statics, folder / layout.DATA_FILE)

    warehouse.give(file=glob.escape(str(folder / layout.DATA_FILE)))
    found = {row.pop("code"): tuple(row.values()) for row in warehouse.rows("export_released_statistics")}
    # A row for each feature, and a last one for time. Its columns are those of the model.
    statistics = np.array([found.get(code, _NO_ENTRIES) for code in (*range(len(dataset.rules.feature_names)), None)])
    _write_tensors(dataset, statistics[:, -2:].T, folder)
    write_metadata(dataset, warehouse, labels.column_names, statistics, folder)


def _write_table(dataset: Dataset, labels: pyarrow.Table, statics: np.ndarray, path: Path) -> None:
    lists = [
        (name + suffix, pyarrow.large_list(pyarrow.from_numpy_dtype(kind)))
        for suffix in ("", "_next")
        for name, kind in STATE_TYPES.items()
    ]
    schema = pyarrow.schema([*labels.schema, *lists])
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for rows in whole_runs(dataset.states.is_first, DECISIONS_PER_BATCH):
            log.info("Writing states: %d of %d", rows.start, len(dataset))
            states = _padded_states(dataset, rows)
            states["value"][:, : len(STATIC_FEATURES)] = statics[rows]
            is_last = dataset.is_last[rows, None]
            following = [np.where(is_last, STATE_PADDING[name], np.roll(states[name], -1, 0)) for name in states]
            columns = [*labels[rows].columns, *map(_as_lists, [*states.values(), *following])]
            writer.write_table(pyarrow.table(columns, schema=schema))


def _padded_states(dataset: Dataset, rows: slice) -> dict[str, np.ndarray]:
    feature, minutes_ago, value, _ = (part.numpy() for part in dataset.states_at(rows).events)
    return {
        name: np.where(feature >= 0, part, STATE_PADDING[name]).astype(STATE_TYPES[name])
        for name, part in zip(STATE_TYPES, (feature, minutes_ago, value), strict=True)
    }


def _as_lists(matrix: np.ndarray) -> pyarrow.LargeListArray:
    return pyarrow.LargeListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def _write_tensors(dataset: Dataset, moments: np.ndarray, folder: Path) -> None:
    """Standardising needs every training state first, so the tensors are made from the finished table.

    They are gathered in files mapped to memory, since those of a whole hospital take gigabytes.
    """
    for split, segment in SEGMENTS.items():
        log.info("Writing tensors: %s", split)
        with ExitStack() as stack:
            files: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
            table, done = stack.enter_context(pyarrow.parquet.ParquetFile(folder / layout.DATA_FILE)), 0
            for group in map(table.read_row_group, range(table.num_row_groups)):
                if not len(batch := group.filter(pyarrow.compute.equal(group["data_segment"], segment))):
                    continue
                for name, tensors in _tensors(batch, *moments).items():
                    for key, part in tensors.items():
                        if not done:
                            scratch, shape = (
                                stack.enter_context(TemporaryFile(dir=folder)),
                                (len(dataset.rows(split)), *part.shape[1:]),
                            )
                            files[name][key] = np.memmap(scratch, part.dtype, "w+", shape=shape)
                        files[name][key][done : done + len(batch)] = part
                done += len(batch)
            (folder / segment).mkdir()
            for name, tensors in files.items():
                save_file(tensors, folder / segment / f"{name}.safetensors")


def _tensors(batch: pyarrow.Table, mean: np.ndarray, deviation: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
    """Return the tensors of each file. A null becomes NaN."""

    def numbers(*names: str, suffix: str = "") -> dict[str, np.ndarray]:
        return {name: batch[name + suffix].to_numpy().astype(np.float32)[:, None] for name in names}

    def states(suffix: str) -> dict[str, np.ndarray]:
        lists = (batch[name + suffix].combine_chunks().flatten().to_numpy() for name in STATE_TYPES)
        feature, time, value = (flat.reshape(len(batch), -1, 1) for flat in lists)
        standardised = (
            (np.log1p(np.maximum(time, 0.0)) - mean[-1]) / deviation[-1],
            (np.arcsinh(value) - mean[feature]) / deviation[feature],
        )
        parts = zip(STATE_TYPES, (feature, *standardised), strict=True)
        return {name: np.where(time >= 0, part, np.nan).astype(np.float32) for name, part in parts}

    return {
        "states": states(""),
        "next_states": states("_next"),
        "actions": numbers(*ACTION_COLUMNS),
        "next_actions": numbers(*ACTION_COLUMNS, suffix="_next"),
        "dones": {"is_done": batch["is_done"].to_numpy().astype(bool)[:, None]},
        "reward_markers": numbers("next_bm", *SURVIVAL_COLUMNS),
        "infos": numbers(*_INFO_COLUMNS),
    }
