"""Copies the finished marts into RUN/tensors. Nothing is derived here."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.rules import SPLITS, Rules
from titrant.core.run import Run
from titrant.tensors.dataset import Dataset
from titrant.tensors.store import DECISIONS_FILE, NewerFormatError, content_digest, read_arrays, write_arrays

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DECISIONS = """
    select
        decision_id,
        subject_id,
        episode_id,
        (dense_rank() over (order by subject_id) - 1)::int as patient,
        step::int as step,
        (epoch(decision_time) / 60)::int as minute,
        glucose_mg_dl::double as glucose_mg_dl,
        old_rate::double as old_rate,
        new_rate::double as new_rate,
        rate_change::double as rate_change,
        action_id::utinyint as action_id,
        reward::double as reward,
        coalesce(sojourn_minutes, 0)::int as sojourn_minutes,
        is_terminal,
        unlabelled_change,
        is_evaluation_start,
        age_years::float as age_years,
        is_female,
        weight_kg::float as weight_kg,
        (list_position($splits, split) - 1)::utinyint as split
    from decisions
    order by subject_id, decision_time
"""

# Only what some state can hold. A rate is kept however old, since it may still be running.
_EVENTS = """
    with patients as (
        select
            subject_id,
            (row_number() over (order by subject_id) - 1)::int as patient,
            min(decision_time) - to_minutes($history_minutes) as earliest,
            max(decision_time) as latest
        from decisions
        group by subject_id
    )
    select
        patient,
        (epoch(event_time) / 60)::int as minute,
        (epoch(visible_at) / 60)::int as visible,
        feature_code::smallint as feature,
        greatest(-3e38, least(events.value, 3e38))::float as value
    from events
    inner join patients using (subject_id)
    where events.value is not null and visible_at <= latest
        and (event_time >= earliest or feature_code in (select code from feature_rules where kind = 'rate'))
"""
_STATE_ORDER = "order by patient, minute, feature, value, visible"
_LEARNED_SETTINGS = ("state_max_events", "state_max_days", "reward_is_discounted")
GROUPINGS = ("sex", "age", "diabetes", "ethnicity", "glucose_band")


def load(run: Run) -> Dataset:
    """Return the run's dataset, exporting it first if the warehouse has changed, so that it is never stale."""
    export(run)
    return Dataset.read(run.tensors)


def export(run: Run) -> bool:
    """Bring the tensors up to date with the warehouse. Return whether there was anything to do."""
    if is_current(run):
        return False
    if not run.warehouse.exists():
        raise TitrantError(f"There is no warehouse in {run.folder}. Make one with `titrant build`.")
    # Tensors can be carried to a machine that has no DuckDB, so it is loaded only when there is work for it.
    from titrant.warehouse.build_info import read_build_info
    from titrant.warehouse.marts import open_warehouse

    with run.locked():
        info = read_build_info(run.warehouse)
        with open_warehouse(run) as database:
            _write(database, run, info)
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


def _stamp(run: Run) -> list[int]:
    status = run.warehouse.stat()
    return [status.st_size, status.st_mtime_ns]


def _write(database: "DuckDBPyConnection", run: Run, info: dict[str, str]) -> None:
    from titrant.warehouse.rules import read_rules

    rules = read_rules(database)
    decisions = _columns(database, _DECISIONS, {"splits": list(SPLITS)})
    if len(np.unique(decisions["split"])) < len(SPLITS):
        raise TitrantError("There are too few patients with a decision to fill the train, validation and test splits.")
    events_file, events_checksum = _write_events(database, run, rules, decisions["patient"][-1] + 1)
    learned_from = [
        content_digest(decisions),
        rules.features,
        rules.actions,
        rules.safety,
        *map(rules.settings.get, _LEARNED_SETTINGS),
    ]
    description = {
        "events_file": events_file.name,
        "events_checksum": events_checksum,
        "digest": fingerprint(events_file.name, learned_from),
        "warehouse": _stamp(run),
        "simulated": json.loads(info.get("simulated", "null")),
        "synthetic": "synthetic" in info,
        "rules": asdict(rules),
        "groups": {grouping: _add_group(database, decisions, grouping) for grouping in GROUPINGS},
    }
    _add_concerns(database, decisions, rules)
    write_arrays(run.tensors / DECISIONS_FILE, decisions, description)
    for outdated in set(run.tensors.glob("events-*.safetensors")) - {events_file}:
        outdated.unlink()


def _write_events(database: "DuckDBPyConnection", run: Run, rules: Rules, patients: int) -> tuple[Path, str]:
    """Return the events' file and checksum. A change of labels or rewards alone leaves that file as it is."""
    parameters: dict[str, object] = {"history_minutes": rules.history_minutes}
    sums = database.execute(f"select count(*), sum(hash(events)) from ({_EVENTS}) as events", parameters).fetchall()
    checksum = fingerprint(sums, patients)
    if (stored := _stored_description(run)) and stored["events_checksum"] == checksum:
        return run.tensors / stored["events_file"], checksum
    events = _columns(database, _EVENTS + _STATE_ORDER, parameters)
    events["count"] = np.bincount(events.pop("patient"), minlength=patients)
    write_arrays(file := run.tensors / f"events-{content_digest(events)}.safetensors", events, {})
    return file, checksum


def _add_group(database: "DuckDBPyConnection", decisions: dict[str, np.ndarray], grouping: str) -> list[str]:
    """Add a column of each decision's group as a number, and return the groups' names, bands in rising order."""
    in_order = "order by not starts_with(name, 'under'), try_cast(split_part(name, ' ', 1) as double), name"
    names = _columns(database, f"from (select distinct {grouping} as name from decision_groups) {in_order}", {})[
        "name"
    ].tolist()
    query = (
        f"select (list_position($names, {grouping}) - 1)::smallint as code from decision_groups order by decision_id"
    )
    decisions[grouping] = _columns(database, query, {"names": names})["code"]
    return names


def _add_concerns(database: "DuckDBPyConnection", decisions: dict[str, np.ndarray], rules: Rules) -> None:
    """Add a column per safety concern: 1 where it could arise, and 2 where the clinicians did it."""
    for concern in rules.concerns:
        query = "select decision_id, clinicians_did from safety_occasions where concern = $concern"
        occasions = _columns(database, query, {"concern": concern})
        decisions[concern] = np.zeros(len(decisions["decision_id"]), np.uint8)
        decisions[concern][np.searchsorted(decisions["decision_id"], occasions["decision_id"])] = (
            1 + occasions["clinicians_did"]
        )


def _columns(database: "DuckDBPyConnection", query: str, parameters: dict[str, object]) -> dict[str, np.ndarray]:
    columns = database.execute(query, parameters).fetchnumpy()
    for name, column in columns.items():
        if np.ma.is_masked(column):
            raise TitrantError(f"The warehouse has rows with no {name}, which a model needs.")
    return {name: np.asarray(column) for name, column in columns.items()}
