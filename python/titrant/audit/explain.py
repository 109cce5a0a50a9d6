"""One decision, from its source rows to what a model saw."""

from functools import partial

import numpy as np
from safetensors import safe_open

from titrant.audit.case import Case
from titrant.audit.reasons import Reasons, reasons
from titrant.audit.results import add_views
from titrant.core.errors import TitrantError
from titrant.core.rules import Rules
from titrant.core.run import Run
from titrant.evaluation.stored import read_results
from titrant.presentation.render import as_text
from titrant.presentation.text import text_table
from titrant.study.names import policy_named
from titrant.tensors.dataset import Dataset
from titrant.tensors.events import Events
from titrant.tensors.export import describe, with_tensors
from titrant.tensors.store import DECISIONS_FILE, read_arrays
from titrant.warehouse.reader import Row, open_warehouse


def explain(run: Run, decision_id: int, policy: str | None = None) -> str:
    """Return the account of a decision, or of a check that a rule kept from being one."""
    with open_warehouse(run) as warehouse:
        find = partial(warehouse.find, decision_id=decision_id)
        if not (found := find("decisions") or find("int_action_labels")):
            raise TitrantError("This run has no decision with that decision_id.")
        check = next(iter(find("decision_windows")), {}) | found[0]
        warehouse.give(**{name: check.get(name) for name in ("subject_id", "decision_time", "opens_at", "closes_at")})
        seen, caveat = partial(seen_at, run, decision_id), add_views(warehouse, run)
        return as_text(
            "patients/explain.txt",
            warehouse=warehouse,
            check=check,
            caveat=caveat,
            seen=seen,
            why=partial(_why, run, decision_id, policy),
            listed=_listed,
        )


def _why(run: Run, decision_id: int, name: str | None) -> tuple[str, Reasons] | None:
    """Return the reasons of the named policy, or else of the one that the evaluation chose if the run keeps it."""
    dataset, digest = _patient_of(run := with_tensors(run), decision_id), describe(run)["digest"]
    try:
        advice = None if name else read_results(run.results).recommendation
        policy = policy_named(run, digest, chosen := name or (advice and advice.chosen) or "")
    except TitrantError:
        if name:
            raise
        return None
    [row] = np.flatnonzero(dataset.decisions["decision_id"] == decision_id)
    return chosen, reasons(
        policy, Case.recorded(dataset, int(row)), dataset.rules, Dataset.read(run.tensors, with_events=False)
    )


def seen_at(run: Run, decision_id: int) -> tuple[list[Row], list[Row]]:
    """Return what the paper's encoder reads, and what the episode encoder adds to its memory."""
    dataset = _patient_of(with_tensors(run), decision_id)
    [row], rules = np.flatnonzero(dataset.decisions["decision_id"] == decision_id), dataset.rules
    news = dataset.states.chart.news(rules, slice(row, row + 1)).in_state_order()
    names, minutes_ago = np.take(rules.feature_names, news.feature), dataset.decisions["minute"][row] - news.minute
    units = dict(zip(rules.feature_names, rules.features["unit"], strict=True))
    state, added = (
        [
            {"minutes ago": minutes, "feature": name, "value": value, "unit": units[name]}
            for name, minutes, value in each
        ]
        for each in (
            dataset.state(decision_id),
            zip(names.tolist(), minutes_ago.tolist(), news.value.tolist(), strict=True),
        )
    )
    return state, added


def _patient_of(run: Run, decision_id: int) -> Dataset:
    """Return a dataset of this decision's patient alone. The other patients' events are never read."""
    decisions, description = read_arrays(run.tensors / DECISIONS_FILE)
    [patient] = decisions["patient"][decisions["decision_id"] == decision_id]
    with safe_open(run.tensors / description["events_file"], framework="numpy") as file:
        counts = file.get_tensor("count")
        start, count = int(counts[:patient].sum()), int(counts[patient])
        columns = [file.get_slice(name)[start : start + count] for name in ("minute", "visible", "feature", "value")]
    theirs = {name: column[decisions["patient"] == patient] for name, column in decisions.items()}
    events = Events(np.full(count, patient), *columns)
    return Dataset(theirs, events, Rules(**description["rules"]), "", None, description["groups"])


def _listed(rows: list[Row]) -> str:
    headings = [name for name in (rows[0] if rows else ()) if any(row[name] is not None for row in rows)]
    return text_table(headings, [[row[name] for name in headings] for row in rows])
