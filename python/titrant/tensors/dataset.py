"""An exported study: decisions, their labels, and the events behind their states."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from titrant.core.choices import Discount
from titrant.core.config import Discounts
from titrant.core.errors import TitrantError
from titrant.core.origin import Origin
from titrant.core.outcomes import Ratio
from titrant.core.ragged import ranges, run_bounds
from titrant.core.rules import SPLITS, UNKNOWN_SEX, Rules
from titrant.tensors.events import Arrivals, Events
from titrant.tensors.states import States
from titrant.tensors.store import DECISIONS_FILE, read_arrays

if TYPE_CHECKING:
    import pyarrow

    from titrant.tensors.transitions import Transitions


@dataclass(frozen=True, eq=False)
class Dataset:
    """Decisions in order of patient and time, so a decision's next state is the next row, unless it `is_last`."""

    decisions: dict[str, np.ndarray]
    """The exported columns of the `decisions` table. `split` is 0 for train, 1 for validation and 2 for test."""
    events: Events
    rules: Rules
    digest: str
    """Changes whenever the content does, which is how stale models are noticed."""
    simulated: dict[str, Any] | None
    """How the hospital was simulated, or None for real and synthetic records."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """For each column that numbers groups, such as `sex`, their names."""
    synthetic: bool = False
    """Whether the patients were sampled from a learned scenario."""
    steps: dict[str, np.ndarray] = field(default_factory=dict)
    """The columns of `deliveries` and `step_outcomes`, by decision. Tensors of the first release have none."""
    outcomes: dict[str, Ratio] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path, *, with_events: bool = True) -> Self:
        decisions, description = read_arrays(folder / DECISIONS_FILE)
        stored = (
            read_arrays(folder / description["events_file"])[0]
            if with_events
            else defaultdict(lambda: np.zeros(0, int))
        )
        owner = np.repeat(np.arange(len(stored["count"]), dtype=np.int32), stored["count"])
        events = Events(owner, stored["minute"], stored["visible"], stored["feature"], stored["value"])
        described = {name: description[name] for name in ("digest", "simulated", "groups")}
        return cls(
            decisions,
            events,
            Rules(**description["rules"]),
            **described,
            synthetic=description.get("synthetic", False),
            steps={name: decisions.pop(name) for name in description.get("steps", [])},
            outcomes={name: Ratio(*each) for name, each in description.get("outcomes", {}).items()},
        )

    @property
    def origin(self) -> Origin:
        return Origin.of({"simulated": self.simulated is not None, "synthetic": self.synthetic})

    def __len__(self) -> int:
        return len(self.decisions["decision_id"])

    def __repr__(self) -> str:
        return f"Dataset({len(self):,} decisions of {self.patient_count():,} {self.origin.prefix}patients)"

    def in_split(self, split: str) -> np.ndarray:
        if split not in SPLITS:
            raise TitrantError(f"There is no split {split!r}. The splits are {', '.join(SPLITS)}.")
        return self.decisions["split"] == SPLITS.index(split)

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.in_split(split))

    def patient_count(self, split: str | None = None) -> int:
        return len(np.unique(self.decisions["patient"][self.rows(split) if split else slice(None)]))

    @property
    def can_train(self) -> bool:
        return len(np.unique(self.decisions["split"])) == len(SPLITS)

    @cached_property
    def is_truncated(self) -> np.ndarray:
        """Steps that lead into unknown time. They have no reward or next state, and are not terminal."""
        return self.decisions.get("is_truncated", np.zeros_like(self.decisions["is_terminal"]))

    @cached_property
    def is_last(self) -> np.ndarray:
        return self.decisions["is_terminal"] | self.is_truncated

    def step_discounts(self, discount: Discount, gammas: Discounts) -> np.ndarray:
        """Return the share of the next decision's value that counts at each decision; 0 at an episode's last."""
        minutes = self.decisions["sojourn_minutes"]
        kept = gammas.per_minute**minutes if discount == Discount.SMDP else gammas.per_decision
        return np.where(self.is_last, 0.0, kept if self.rules.is_discounted else 1.0)

    def state(self, decision_id: int) -> list[tuple[str, int, float]]:
        """Return (feature name, minutes ago, value) before standardising, the three static entries first."""
        found = np.flatnonzero(self.decisions["decision_id"] == int(decision_id))
        if not len(found):
            raise TitrantError("This run has no decision with that decision_id.")
        state, names = self.states_at(found).events, self.rules.feature_names
        entries = zip(*(part[0].tolist() for part in (state.feature, state.minutes_ago, state.value)), strict=True)
        return [(names[code], int(minutes_ago), value) for code, minutes_ago, value in entries if code >= 0]

    def to_torch(self, split: str | None = None) -> "Transitions":
        """Return a torch Dataset of one split's transitions, or of all."""
        from titrant.tensors.transitions import Transitions

        return Transitions(self, self.rows(split) if split else np.arange(len(self)))

    def to_arrow(self, table: str = "decisions") -> "pyarrow.Table":
        """Return `decisions`, `events`, `features` or `actions` as an Arrow table."""
        from titrant.tensors.tables import TABLES

        if table not in TABLES:
            raise TitrantError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")
        return TABLES[table](self)

    @property
    def is_sex_unknown(self) -> np.ndarray:
        """Where this is true, the column `is_female` means nothing."""
        names = self.groups.get("sex", [])
        return self.decisions["sex"] == names.index("unknown") if "unknown" in names else np.zeros(len(self), bool)

    @cached_property
    def states(self) -> States:
        """Every decision's state. Training reads these, so they cannot be written to."""
        states = self.states_at(slice(None))
        for name in self._state_columns:
            getattr(states, name).setflags(write=False)
        return states

    def states_at(self, rows: np.ndarray | slice) -> States:
        columns = {name: column[rows].copy() for name, column in self._state_columns.items()}
        chart = _StoredChart(
            self, self.decisions["patient"][rows], columns["minute"], columns["minutes_since_previous"]
        )
        return States(**columns, rules=self.rules, chart=chart, from_episode_start=self._from_episode_start(rows))

    def _from_episode_start(self, rows: np.ndarray | slice) -> Callable[[], tuple[States, np.ndarray]] | None:
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.arange(len(self))[rows]
        steps_before = self.decisions["step"][wanted] - 1
        if ((steps_before == 0) | (np.diff(wanted, prepend=-2) == 1)).all():
            return None

        def with_earlier_decisions() -> tuple[States, np.ndarray]:
            starts, episode = np.unique(wanted - steps_before, return_inverse=True)
            lengths = np.zeros_like(starts)
            np.maximum.at(lengths, episode, steps_before + 1)
            whole, _ = ranges(starts, lengths)
            return self.states_at(whole), np.searchsorted(whole, wanted)

        return with_earlier_decisions

    @cached_property
    def _state_columns(self) -> dict[str, Any]:
        decisions = self.decisions
        glucose, rate, minute = decisions["glucose_mg_dl"], decisions["old_rate"], decisions["minute"]
        is_first = decisions["step"] == 1
        row = np.arange(len(self))
        previous = row - ~is_first
        last_running = np.maximum.accumulate(np.where((rate > 0) | is_first, row, 0))
        sex = np.where(self.is_sex_unknown, UNKNOWN_SEX, decisions["is_female"])
        return {
            "glucose_mg_dl": glucose,
            "rate": rate,
            "previous_glucose_mg_dl": glucose[previous],
            "previous_rate": rate[previous],
            "minutes_since_previous": minute - minute[previous],
            "last_running_rate": rate[last_running],
            "static": np.stack([decisions["age_years"], sex, decisions["weight_kg"]], 1, dtype="f4"),
            "minute": minute,
            "is_first": is_first,
        }

    def events_of(self, patients: np.ndarray) -> Events:
        """Return the events of these patients, given in order and without repeats."""
        owner = self.events.owner
        patients = patients.astype(owner.dtype)
        starts, stops = np.searchsorted(owner, patients), np.searchsorted(owner, patients, side="right")
        if len(patients) and (starts[1:] == stops[:-1]).all():
            return self.events[starts[0] : stops[-1]]
        return self.events[ranges(starts, stops - starts)[0]]

    @cached_property
    def episode_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The first row and the number of decisions of each episode."""
        return run_bounds(self.decisions["step"] == 1)


@dataclass(frozen=True, eq=False)
class _StoredChart:
    dataset: Dataset
    patient: np.ndarray
    minute: np.ndarray
    minutes_since_previous: np.ndarray

    def history(self, rules: Rules) -> tuple[Events, np.ndarray]:
        return self.dataset.events_of(np.unique(self.patient)), self.patient

    def news(self, rules: Rules, rows: slice) -> Events:
        patient, minute, since = self.patient[rows], self.minute[rows], self.minutes_since_previous[rows]
        look_back = np.where(since > 0, since, rules.history_minutes + 1)
        return Arrivals(self.dataset.events_of(np.unique(patient))).between(patient, minute - look_back, minute)
