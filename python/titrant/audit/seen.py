"""What a model was shown at one decision, from the exported tensors and the code that training uses."""

from dataclasses import dataclass

import numpy as np
from safetensors import safe_open

from titrant.core.rules import Rules
from titrant.core.run import Run
from titrant.tensors.dataset import Dataset
from titrant.tensors.events import Events
from titrant.tensors.store import DECISIONS_FILE, read_arrays


@dataclass(frozen=True)
class Seen:
    """Entries are (feature, minutes ago, value)."""

    state: list[tuple[str, int, float]]
    """What the paper's encoder reads."""
    news: list[tuple[str, int, float]]
    """What the episode encoder adds to its memory: the events that no earlier decision of the episode could see."""
    units: dict[str, str]


def seen_at(run: Run, decision_id: int) -> Seen:
    """The tensors must be current, and hold the decision."""
    dataset = _patient_of(run, decision_id)
    [row] = np.flatnonzero(dataset.decisions["decision_id"] == decision_id)
    rules = dataset.rules
    news = dataset.states.chart.news(rules, slice(row, row + 1)).in_state_order()
    minutes_ago = dataset.decisions["minute"][row] - news.minute
    names = [rules.feature_names[code] for code in news.feature]
    return Seen(
        dataset.state(decision_id),
        list(zip(names, minutes_ago.tolist(), news.value.tolist(), strict=True)),
        dict(zip(rules.feature_names, rules.features["unit"], strict=True)),
    )


def _patient_of(run: Run, decision_id: int) -> Dataset:
    """Return a dataset of this decision's patient alone. The other patients' events are never read."""
    decisions, description = read_arrays(run.tensors / DECISIONS_FILE)
    [patient] = decisions["patient"][decisions["decision_id"] == decision_id]
    is_theirs = decisions["patient"] == patient
    with safe_open(run.tensors / description["events_file"], framework="numpy") as file:
        counts = file.get_tensor("count")
        start, count = int(counts[:patient].sum()), int(counts[patient])
        columns = [file.get_slice(name)[start : start + count] for name in ("minute", "visible", "feature", "value")]
    return Dataset(
        {name: column[is_theirs] for name, column in decisions.items()},
        Events(np.full(count, patient), *columns),
        Rules(**description["rules"]),
        description["digest"],
        description["simulated"],
    )
