"""Copies the models in models/export/tensors into RUN/tensors. Nothing is derived here."""

import atexit
import shutil
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.run import Run
from titrant.tensors.dataset import Dataset
from titrant.tensors.store import DECISIONS_FILE, NewerFormatError, content_digest, read_arrays, write_arrays
from titrant.warehouse.project import digest_files

if TYPE_CHECKING:
    from titrant.warehouse.reader import Warehouse

_EXPORTED_SQL = ("models/export/tensors/*.sql", "models/marts/*outcome*.sql", "models/marts/deliveries.sql")
_LEARNED_SETTINGS = ("state_max_events", "state_max_days", "reward_is_discounted")


def load(run: Run) -> Dataset:
    """Return the run's dataset, exporting it first if the warehouse has changed, so that it is never stale."""
    return Dataset.read(with_tensors(run).tensors)


def describe(run: Run) -> dict[str, Any]:
    """Return what the up-to-date tensors say of themselves, without reading their rows."""
    return read_arrays(with_tensors(run).tensors / DECISIONS_FILE, description_only=True)[1]


def with_tensors(run: Run) -> Run:
    """Return the run with its tensors up to date. If it is read-only and they are not, return a temporary twin."""
    if run.is_read_only and run.warehouse.exists() and not is_current(run):
        run = _temporary_twin(run.warehouse.resolve())
    export(run)
    return run


@cache
def _temporary_twin(warehouse: Path) -> Run:
    twin = Run(Path(tempfile.mkdtemp(prefix="titrant-")))
    atexit.register(shutil.rmtree, twin.folder)
    twin.warehouse.symlink_to(warehouse)
    return twin


def export(run: Run) -> bool:
    """Bring the tensors up to date with the warehouse. Return whether there was anything to do."""
    if is_current(run):
        return False
    run.require_warehouse()
    # Tensors can be carried to a machine that has no DuckDB, so it is loaded only when there is work for it.
    from titrant.warehouse.reader import open_warehouse

    with run.locked(), open_warehouse(run) as warehouse:
        _write(warehouse, run)
    return True


def is_current(run: Run) -> bool:
    """Say whether the tensors are whole and were made from the warehouse as it is now, if there is one."""
    stored = _stored_description(run)
    return stored is not None and (not run.warehouse.exists() or stored["warehouse"] == _stamp(run))


def _stored_description(run: Run) -> dict[str, Any] | None:
    try:
        _, description = read_arrays(run.tensors / DECISIONS_FILE, description_only=True)
        read_arrays(run.tensors / description["events_file"], description_only=True)
    except NewerFormatError:
        raise
    except TitrantError:
        if run.tensors.exists() and not run.warehouse.exists():
            raise
        return None
    return description


def _stamp(run: Run) -> list[Any]:
    status = run.warehouse.stat()
    return [status.st_size, status.st_mtime_ns, fingerprint(digest_files(_EXPORTED_SQL))]


def _write(warehouse: "Warehouse", run: Run) -> None:
    from titrant.warehouse.outcomes import outcome_definitions
    from titrant.warehouse.rules import read_rules

    rules, decisions = read_rules(warehouse.database), _columns(warehouse, "export_decisions")
    if not len(decisions["split"]):
        raise TitrantError("The warehouse has no decisions.")
    if not decisions["is_truncated"].any():  # Without it, the digest and so the models of an earlier release hold.
        del decisions["is_truncated"]
    if len(np.unique(decisions["decision_id"])) < len(decisions["decision_id"]):
        raise TitrantError("The warehouse repeats a row of `decisions`. Build it again.")
    earlier = _stored_description(run)
    events_file, events_checksum = _write_events(warehouse, run, patients=int(decisions["patient"][-1]) + 1)
    groups: dict[str, list[str]] = {}
    for row in warehouse.rows("export_groups"):
        groups.setdefault(row["grouped_by"], []).append(row["name"])
    # Only what a model learns from, so that a change of anything else leaves the models current.
    learned_from = [
        content_digest({name: decisions[name] for name in decisions.keys() - groups.keys()}),
        *(rules.features, rules.actions, rules.safety, *map(rules.settings.get, _LEARNED_SETTINGS)),
        *([content_digest({"sex": decisions["sex"]})] if "unknown" in groups["sex"] else []),
    ]
    occasions = _columns(warehouse, "export_occasions")
    for concern in rules.concerns:
        decisions[concern], is_of_concern = np.zeros_like(decisions["split"]), occasions["concern"] == concern
        decisions[concern][occasions["place"][is_of_concern]] = occasions["mark"][is_of_concern]
    steps = warehouse.database.execute(f"from {warehouse.ref('export_steps')}").fetchnumpy()
    steps = {name: np.ma.filled(column, 0).astype(np.float32) for name, column in steps.items()}
    description = {
        "steps": list(steps),
        "outcomes": outcome_definitions(),
        "events_file": events_file.name,
        "events_checksum": events_checksum,
        "digest": fingerprint(events_file.name, learned_from),
        "warehouse": _stamp(run),
        "simulated": warehouse.simulated,
        "synthetic": "synthetic" in warehouse.build_info,
        "rules": asdict(rules),
        "groups": {grouping: groups[grouping] for grouping in decisions if grouping in groups},
    }
    write_arrays(run.tensors / DECISIONS_FILE, decisions | steps, description)
    if earlier and earlier["events_file"] != events_file.name:
        (run.tensors / earlier["events_file"]).unlink()


def _write_events(warehouse: "Warehouse", run: Run, patients: int) -> tuple[Path, str]:
    """Return the events' file and checksum. A change of labels or rewards alone leaves that file as it is."""
    sums = f"select count(*), sum(hash(events)) from {warehouse.ref('export_events')} as events"
    checksum = fingerprint(warehouse.database.execute(sums).fetchall(), str(patients))
    if (stored := _stored_description(run)) and stored["events_checksum"] == checksum:
        return run.tensors / stored["events_file"], checksum
    events = _columns(warehouse, "export_events", "order by patient, minute, feature, value, visible")
    events["count"] = np.bincount(events.pop("patient"), minlength=patients)
    write_arrays(file := run.tensors / f"events-{content_digest(events)}.safetensors", events, {})
    return file, checksum


def _columns(warehouse: "Warehouse", model: str, order: str = "") -> dict[str, np.ndarray]:
    columns = warehouse.database.execute(f"from {warehouse.ref(model)} {order}").fetchnumpy()
    for name in (name for name, column in columns.items() if np.ma.is_masked(column)):
        raise TitrantError(f"The warehouse has rows with no {name}, which a model needs.")
    return {name: np.asarray(column) for name, column in columns.items()}
