"""Writes a sample as Parquet or as MIMIC-IV files, with its ground truth beside it."""

import json
from contextlib import ExitStack
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetWriter, read_schema

from titrant.core.errors import TitrantError
from titrant.core.files import replacing, write_json
from titrant.scenarios.hospital import write_as_hospital
from titrant.scenarios.scenario import Recording
from titrant.scenarios.simulation import Simulation

_MARK = b"titrant_scenario"


def truth_files(file: Path) -> tuple[Path, Path]:
    return file.with_suffix(".truth.parquet"), file.with_suffix(".truth.json")


def refuse_to_replace(file: Path) -> None:
    """Only an earlier sample or an empty file may be written over."""
    for each in (file, truth_files(file)[0]):
        try:
            is_free = not each.exists() or not each.stat().st_size or _MARK in (read_schema(each).metadata or {})
        except (pyarrow.ArrowException, OSError):
            is_free = False
        if not is_free:
            raise TitrantError(f"{each} is not an earlier sample, so it is left as it is. Choose another name.")


def write_sample(simulation: Simulation, patients: int, file: Path) -> None:
    refuse_to_replace(file)
    label = {"actions": simulation.domain.actions, **simulation.model.terms}
    truth_file, settings_file = truth_files(file)
    writers: dict[Path, ParquetWriter] = {}
    with ExitStack() as renames, ExitStack() as handles:
        for batch in simulation.batches(patients):
            for path, table in {file: batch.table(), truth_file: batch.truth_table()}.items():
                if path not in writers:
                    schema = table.schema.with_metadata({_MARK: json.dumps(label)})
                    writers[path] = handles.enter_context(ParquetWriter(renames.enter_context(replacing(path)), schema))
                writers[path].write_table(table)
        write_json(settings_file, simulation.describe())


def write_sample_as_hospital(simulation: Simulation, patients: int, folder: Path) -> None:
    if simulation.scenario.recording != Recording():
        raise TitrantError("MIMIC-IV files hold the true values, so they cannot be written with `recording` settings.")
    batches = (batch.truth for batch in simulation.batches(patients))
    write_as_hospital(folder, batches, simulation.describe(), simulation.scenario.seed)
