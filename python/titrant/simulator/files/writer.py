"""Simulates one group of patients at a time and appends it to the files, so memory does not grow with their number."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv
import pyarrow.parquet
from isal import igzip

from titrant.core.errors import TitrantError
from titrant.core.files import replacing, write_json
from titrant.core.progress import log
from titrant.core.rules import ACTION_COUNT
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.entries import Entries
from titrant.simulator.files.hosp import hospital_tables
from titrant.simulator.files.icu import icu_tables, item_table
from titrant.simulator.files.layout import COLUMNS, Rows
from titrant.simulator.files.register import Register
from titrant.simulator.files.wards import ward_tables
from titrant.simulator.rollout import treat
from titrant.simulator.stays import Stays, Stream, stay_groups
from titrant.simulator.steps import Steps

LABEL_FILE, TRUTH_FILE = "simulated.json", "truth.parquet"
MOST_PATIENTS = 10_000_000
_TRUTH = pyarrow.schema(
    [
        *((name, pyarrow.int64()) for name in ("subject_id", "stay_id", "action_id", "sojourn_minutes")),
        ("decision_time", pyarrow.timestamp("s")),
        *((name, pyarrow.float64()) for name in ("glucose_mg_dl", "old_rate", "new_rate", "reward")),
        ("unlabelled_change", pyarrow.bool_()),
        ("probabilities", pyarrow.list_(pyarrow.float64(), ACTION_COUNT)),
    ]
)


def write_hospital(folder: Path, patients: int, config: SimulatorConfig) -> None:
    """Write the nurse's records of simulated patients, and beside them the simulator's own log of every check."""
    if not 1 <= patients <= MOST_PATIENTS:
        raise TitrantError(f"The number of patients must be from 1 to {MOST_PATIENTS:,}.")
    if folder.exists() and any(folder.iterdir()) and not (folder / LABEL_FILE).exists():
        raise TitrantError(f"{folder} holds files that are not a simulated hospital. Choose an empty or new folder.")
    label = {"simulated": True, "patients": patients, "config": config.model_dump(mode="json")}
    if not (folder / LABEL_FILE).exists():
        write_json(folder / LABEL_FILE, label)  # So that a rerun after a kill knows the folder for its own.

    with ExitStack() as renames, ExitStack() as handles:
        files = {}
        for table, columns in COLUMNS.items():
            raw = handles.enter_context(renames.enter_context(replacing(folder / f"{table}.csv.gz")).open("wb"))
            files[table] = handles.enter_context(igzip.IGzipFile("", "wb", compresslevel=1, fileobj=raw, mtime=0))
            files[table].write(",".join(columns.split()).encode() + b"\n")
        truth = handles.enter_context(
            pyarrow.parquet.ParquetWriter(renames.enter_context(replacing(folder / TRUTH_FILE)), _TRUTH)
        )
        files["icu/d_items"].write(_as_csv("icu/d_items", item_table()))
        for stays in stay_groups(config, patients):
            log.info("Simulating: group %d of patients", stays.group + 1)
            for table, rows in _tables(stays):
                if table == TRUTH_FILE:
                    truth.write_table(pyarrow.table({name: rows[name] for name in _TRUTH.names}).cast(_TRUTH))
                else:
                    files[table].write(_as_csv(table, rows))
    write_json(folder / LABEL_FILE, label)


def _tables(stays: Stays) -> Iterator[tuple[str, Rows]]:
    choices: list[np.ndarray] = []
    ward, _ = treat(stays, stays.config.nurse, on_choice=choices.append)
    random = stays.random(Stream.PAPERWORK)
    register = Register.of(ward, random)
    entries = Entries.joined([ward.charts.background, *ward.charts.bedside_entries(np.arange(len(stays)))])
    entries = entries.where(register.is_during(entries.stay, entries.minute))
    latest = {}
    for table, rows in chain(hospital_tables(register, entries, random), icu_tables(register, entries, random)):
        latest[table] = rows
        yield table, rows
    yield from ward_tables(stays, register, latest["hosp/admissions"], latest["icu/icustays"])
    yield TRUTH_FILE, _truth(register, ward.charts.steps, np.concatenate(choices))


def _truth(register: Register, steps: Steps, probabilities: np.ndarray) -> Rows:
    order = np.argsort(register.stay_id[steps.stay], kind="stable")
    order = order[register.took_place[steps.stay[order]]]
    steps = steps.where(order)
    return {
        **steps._asdict(),
        **register.ids(steps.stay),
        "decision_time": register.time(steps.stay, steps.minute),
        "unlabelled_change": (steps.later_rate != steps.new_rate) & ~steps.is_terminal,
        "probabilities": pyarrow.FixedSizeListArray.from_arrays(probabilities[order].ravel(), ACTION_COUNT),
    }


def _as_csv(table: str, rows: Rows) -> pyarrow.Buffer:
    count = len(next(iter(rows.values())))
    columns = {name: rows.get(name) for name in COLUMNS[table].split()}
    filled = {
        name: cells if hasattr(cells, "__len__") and not isinstance(cells, str) else pyarrow.repeat(cells, count)
        for name, cells in columns.items()
    }
    text = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(
        pyarrow.table(filled), text, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    )
    return text.getvalue()
