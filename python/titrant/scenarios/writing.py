"""Writes a sample as Parquet or as MIMIC-IV files, with its ground truth beside it."""

import json
from contextlib import ExitStack
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetWriter, read_schema

from titrant.core.choices import DomainName
from titrant.core.errors import TitrantError
from titrant.core.files import replacing, write_json
from titrant.scenarios.hospital import write_as_hospital
from titrant.scenarios.scenario import Recording, Scenario
from titrant.scenarios.simulation import Simulation

_MARK = b"titrant_scenario"


def truth_files(file: Path) -> tuple[Path, Path]:
    stem = file.name.removesuffix(".parquet")  # Any other ending may be all that tells two samples apart.
    return file.with_name(f"{stem}.truth.parquet"), file.with_name(f"{stem}.truth.json")


def refuse_to_replace(file: Path) -> None:
    """Only an earlier sample or an empty file may be written over."""
    if file.is_dir():
        raise TitrantError(f"{file} is a folder. Name a file, or add --format mimic.")
    if file.name.endswith((".truth.parquet", ".truth.json")):
        raise TitrantError(f"A name like {file.name} is kept for a sample's ground truth. Choose another.")
    truth_file, settings_file = truth_files(file)
    for each in (file, truth_file):
        try:
            is_free = not each.exists() or not each.stat().st_size or _MARK in (read_schema(each).metadata or {})
        except (pyarrow.ArrowException, OSError):
            is_free = False
        if not is_free:
            raise TitrantError(f"{each} is not an earlier sample, so it is left as it is. Choose another name.")
    refuse_to_replace_json(settings_file, "sample", key="scenario")


def refuse_to_replace_json(file: Path, kind: str, key: str) -> None:
    """An earlier file of this `kind` is known by its `key`."""
    if file.exists() and file.stat().st_size and f'\n  "{key}": '.encode() not in file.read_bytes():
        raise TitrantError(f"{file} is not an earlier {kind}, so it is left as it is. Choose another name.")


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


def refuse_as_hospital(scenario: Scenario) -> None:
    """Needs no model, so it can come before minutes go into fitting one."""
    if scenario.domain == DomainName.WARDS:
        raise TitrantError("Only the icu domain can be written as MIMIC-IV files.")
    if scenario.recording != Recording():
        raise TitrantError("MIMIC-IV files hold the true values, so they cannot be written with `recording` settings.")


def write_sample_as_hospital(simulation: Simulation, patients: int, folder: Path) -> None:
    refuse_as_hospital(simulation.scenario)
    batches = (batch.truth for batch in simulation.batches(patients))
    write_as_hospital(folder, batches, simulation.describe(), simulation.scenario.seed)
