"""What a policy is given, and what it answers: the same on stored records, at the bedside and in every world."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.rules import MAINTAIN, Rules
from titrant.tensors.events import Events

if TYPE_CHECKING:
    from titrant.tensors.gather import EventStates

Derived = TypeVar("Derived")


class Chart(Protocol):
    """The events behind a batch of states."""

    def history(self, rules: Rules) -> tuple[Events, np.ndarray]:
        """Return events in state order, and for each decision the owner whose events it reads."""

    def news(self, rules: Rules, rows: slice) -> Events:
        """Return the events that `rows` are the first to see, each owned by its place within `rows`."""


class Memory(Protocol):
    """What a recurrent policy keeps from one decision to the next while patients are live."""

    def advance(self, key: Hashable, like: np.ndarray, step: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return `step` of what the previous decision left under `key`. Asking twice at a decision changes nothing."""


@dataclass(frozen=True, eq=False)
class States:
    """A batch of decisions. Each array has one element per decision; rates are in units/h.

    When a run is evaluated the batch holds whole episodes in order. Live, it holds one decision per patient.
    """

    glucose_mg_dl: np.ndarray
    rate: np.ndarray
    previous_glucose_mg_dl: np.ndarray
    """At the decision before. Like `previous_rate`, it repeats the current one at an episode's first."""
    previous_rate: np.ndarray
    """The rate that the decision before found running."""
    minutes_since_previous: np.ndarray
    """0 at an episode's first decision."""
    last_running_rate: np.ndarray
    """The latest rate above 0 that a decision of this episode found, or 0."""
    static: np.ndarray
    """(decisions, 3): age in years, 1 if female (0.5 if unknown), weight in kg."""
    minute: np.ndarray
    is_first: np.ndarray
    rules: Rules
    chart: Chart
    memory: Memory | None = None
    uncharted: np.ndarray | None = None
    """In the simulator only: what a nurse at the bedside notices and nobody writes down."""
    history: Any = None
    """In a learned scenario only: its `History` of each stay. `states["lactate_mmol_l"]` reads a variable of that."""
    from_episode_start: Callable[[], tuple["States", np.ndarray]] | None = None
    """If the batch lacks earlier decisions of its episodes: returns a batch that has them, and these rows in it."""
    barred: np.ndarray | None = None
    """(actions,): any that count as not possible, by which a model is asked for its second choice."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.rate)

    def __repr__(self) -> str:
        return f"States({len(self)} decisions)"

    def __getitem__(self, variable: str) -> np.ndarray:
        if self.history is None:
            raise TitrantError("States are read by attribute, as in states.glucose_mg_dl and states.rate.")
        return self.history[variable]

    def one_hot(self, action_id: np.ndarray) -> np.ndarray:
        """Return the probabilities of a policy that takes these actions for sure."""
        return np.eye(self.rules.action_count)[action_id]

    def derived(self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        """Work something out from these states once, for every network that asks by the same key."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]

    @cached_property
    def possible(self) -> np.ndarray:
        """(decisions, actions): which actions can be taken."""
        possible = self.rules.possible(self.rate)
        return possible if self.barred is None else possible & ~self.barred

    @cached_property
    def trend_mg_dl_per_hour(self) -> np.ndarray:
        return (self.glucose_mg_dl - self.previous_glucose_mg_dl) * 60 / np.maximum(self.minutes_since_previous, 1)

    @cached_property
    def events(self) -> "EventStates":
        """The paper's padded (feature, minutes ago, value) states, as torch tensors."""
        import torch  # Rule policies never come here, and so need not wait for torch to load.

        from titrant.tensors.gather import StateGatherer

        events, owner = self.chart.history(self.rules)
        return StateGatherer(events, self.rules).gather(*map(torch.tensor, (owner, self.minute, self.static)))


Policy = Callable[[States], Any]
"""Maps states to each decision's `action_id`, or to (decisions, actions) probabilities, as an array or a tensor."""


def as_probabilities(answer: Any, decisions: int, actions: int) -> np.ndarray:
    """Check what a policy returned."""
    answer = np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer)
    if answer.dtype.kind in ("iub" if actions == 2 else "iu") and answer.ndim == 1:
        answer = answer[:, None] == np.arange(actions)
    if answer.shape != (decisions, actions) or answer.dtype.kind not in "iubf":
        raise TitrantError(
            f"A policy must return for each decision an action's number, as an integer, or one row of {actions} "
            f"probabilities. For {decisions} decisions, this one gave shape {answer.shape} of type {answer.dtype}."
        )
    totals = answer.sum(axis=1, keepdims=True, dtype=np.float64)
    if not ((answer >= 0).all() and (np.abs(totals - 1) < 1e-3).all()):
        raise TitrantError(
            f"A policy must return actions from 0 to {actions - 1}, or probabilities that are not negative and add up "
            "to 1 in each row."
        )
    return answer / totals


def action_probabilities(policy: Policy, states: States) -> np.ndarray:
    """Call a policy and check its answer. Weight on an impossible action goes to maintain."""
    possible = states.possible.copy()  # The policy may write to its states.
    probabilities = as_probabilities(policy(states), len(states), states.rules.action_count)
    impossible = (probabilities * ~possible).sum(axis=1)
    probabilities *= possible
    probabilities[:, MAINTAIN] += impossible
    return probabilities


def require_states(states: Any) -> None:
    if not isinstance(states, States):
        raise TitrantError(
            f"A policy is called with States, such as run.dataset.states, and not with a {type(states).__name__}. "
            "To ask about a patient of your own, use titrant.Bedside."
        )


def require_policy(policy: Any) -> None:
    if not callable(policy) or isinstance(policy, type):
        raise TitrantError(
            f"A policy is a function of states, or a model, and this is a {type(policy).__name__}. "
            "Make an object from a class by adding (), and a model from its folder with titrant.load_model."
        )
