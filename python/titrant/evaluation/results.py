"""What an evaluation finds, as typed records. results.json holds the same names."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from titrant.core.errors import TitrantError
from titrant.core.origin import Origin
from titrant.core.outcomes import BELOW_54, BELOW_70
from titrant.core.performance import Performance
from titrant.presentation.render import as_html, as_text

if TYPE_CHECKING:
    import pyarrow

LOGGED = "dataset"
"""The name under which the logged behaviour stands among the policies."""
TRIAL = "trial"
"""The name of the virtual trial among the estimators."""
FORMAT_VERSION = 2
_FEWEST_TEST_PATIENTS = 30


class Objection(StrEnum):
    """A reason not to believe an estimate. docs/evaluation.md gives the threshold of each."""

    UNDEFINED = "undefined"
    SMALL_SAMPLE = "small_effective_sample"
    EXTRAPOLATES = "extrapolates"
    RARE_ACTIONS = "rare_actions"
    RARE_AT_LOWS = "rare_actions_at_lows"
    UNLABELLED_CHANGES = "unlabelled_changes"
    CRITIC_MISSES = "critic_misses_observed_return"
    DISAGREEMENT = "estimators_disagree"
    SEEN_TEST_PATIENTS = "trained_on_test_patients"
    WORSE_ON_TEST_PATIENTS = "worse_on_test_patients"
    TRIAL_MISSES = "trial_misses_observed_outcomes"
    METHODS_DISAGREE = "methods_disagree"
    RARE_OUTCOME = "rare_outcome"
    NO_TRIAL = "no_virtual_trial"


class Refusal(StrEnum):
    """A reason why no policy is recommended."""

    NO_TRIAL = "no_validation_trial"
    NONE_AT_HOME = "none_recommended_at_home"
    NONE_WITHIN_LIMIT = "none_within_limit"
    UNSUPPORTED = "unsupported"
    GAIN_UNCLEAR = "gain_unclear"
    MORE_LOWS = "lows_may_be_worse"


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True, serialize_by_alias=True)


class Interval(Result):
    value: float | None
    low: float | None
    high: float | None


class Verdict(Interval):
    supported: bool
    objections: list[Objection]
    effective_episodes: float
    extrapolation: float
    rare_action_share: float
    unlabelled_change_share: float
    disagreeing: list[str]
    """The estimators that differ from this one by more than chance."""


class SubgroupValue(Verdict):
    by: str
    group: str
    episodes: int


class Sensitivity(Result):
    """To what was not charted. A confounder's strength is how many times it can change the odds of an action."""

    slope: float
    strength_to_erase: float | None
    """The least that could explain the whole difference from the clinicians."""

    def margin(self, strength: float) -> float:
        """Return how far a confounder of this strength could move the estimate, either way."""
        if not strength >= 1:
            raise TitrantError("A confounder's strength is 1 or more, and 1 is no confounding.")
        return self.slope * (strength - 1 / strength)


class Value(Verdict):
    policy: str
    estimator: str
    difference_from_logged: Interval
    on_test_patients: Interval | None = None
    confounding: Sensitivity | None = None
    subgroups: list[SubgroupValue] = []


class Outcome(Interval):
    policy: str
    outcome: str
    supported: bool
    difference_from_logged: Interval
    method: Literal["observed", "trial", "fqe"]
    objections: list[Objection]
    confounding: Sensitivity | None


class Difference(Interval):
    """The first policy's figure less the second's."""

    first: str
    second: str
    outcome: str
    """An outcome, or `value`."""
    supported: bool


class TrialCheck(Result):
    """The virtual trial of the clinicians, each patient by a model that never met them, beside what was observed."""

    outcome: str
    observed: float | None
    in_trial: float | None
    difference: Interval
    passes: bool


class Screened(Result):
    """A policy in the virtual trial of the validation patients, and how well the records seem to cover it."""

    outcomes: dict[str, float]
    clinicians: dict[str, float]
    effective_episodes: float
    extrapolation: float

    def is_within(self, most_lows: float) -> bool:
        return all(self.outcomes[name] <= most_lows * self.clinicians[name] for name in (BELOW_70, BELOW_54))

    def share(self, outcome: str) -> float | None:
        """Return an outcome as a share of the clinicians'."""
        return self.outcomes[outcome] / self.clinicians[outcome] if self.clinicians[outcome] else None


class Recommendation(Result):
    """How `recommended_policy` was arrived at."""

    candidates: dict[str, Screened]
    chosen: str | None = None
    """The best candidate within the limit on validation patients. No other is tested."""
    on_test_patients: dict[str, Interval] = {}
    """Its outcomes less the clinicians'."""
    refusals: list[Refusal] = []
    steers_to_mg_dl: tuple[float, float] | None = None
    """The steady readings at which it leaves a running infusion about as it is."""
    tested: list[str] = []
    """A digest of the answers of each policy that this run has so far put to its test patients."""


class Concern(Result):
    concern: str
    occasions: int
    cases: float
    share: float | None


class Audit(Result):
    decisions: int
    concerns: list[Concern]
    doses: list[dict[str, Any]]
    subgroups: list[dict[str, Any]]


class Spread(Result):
    mean: float | None
    deviation: float | None
    count: int
    """How many patients, episodes or decisions it is of."""
    is_share: bool


class Trait(Result):
    """Something in which two hospitals' patients or treatment can differ."""

    name: str
    trained: Spread
    validated: Spread
    standardised_difference: float | None


class GroupOutcome(Interval):
    """A policy's outcome less the clinicians', in one group of patients or at one site."""

    by: str
    group: str
    policy: str
    outcome: str
    observed: float | None
    patients: int
    supported: bool


class Validation(Result):
    """What results gain when their policies were made in another hospital."""

    folder_digest: str = ""
    """Tells two runs of one name apart, and gives away no path."""
    trained_on: Origin
    traits: list[Trait]
    missing_features: list[str]
    """The networks learned from these. This hospital has no record of them, so they were read as never given."""
    differing_vars: dict[str, tuple[str | None, str | None]]
    cloning_at_home: dict[str, Any]
    cloning_reliability: dict[str, Any]
    sites: list[GroupOutcome]


class Results(Result):
    """`values`, `outcomes` and `concerns` are Arrow tables. A notebook shows the whole as the terminal does."""

    synthetic: bool
    simulated: bool
    format_version: int = FORMAT_VERSION
    patients: dict[str, int]
    decisions: int
    dataset: str
    reward: str
    discount: str
    interval_level: float
    notes: list[str]
    """For a person who reads the file. Each follows from the other fields."""
    cloning: dict[str, Any]
    observed_return: float | None
    recommended: str
    """The recommended estimator: the virtual trial if it reproduces the records and can pay their reward, else FQE."""
    recommended_policy: str | None = None
    """The policy that is shown to be better than the clinicians and as safe, if there is one."""
    recommendation: Recommendation | None = None
    best_supported: str | None
    """The highest value, whatever its lows."""
    estimates: list[Value] = Field(alias="values")
    outcome_estimates: list[Outcome] = Field(alias="outcomes")
    outcomes_by_fqe: list[Outcome] = []
    outcomes_by_group: list[GroupOutcome] = []
    """Of the leading policy alone."""
    trial_check: list[TrialCheck] = []
    differences: list[Difference] = []
    charted_strengths: dict[str, float] = {}
    """How many times the strongest charted variables change the odds of the clinicians' action."""
    overlap: dict[str, int | None] = {}
    """For each model and added policy, how many test patients it has met. None where that could not be checked."""
    values_by_seed: dict[str, list[float | None]]
    training_seeds: dict[str, int]
    """How many times each model was trained. Every later place in `values_by_seed` also refits the estimators."""
    behaviour_model: dict[str, Any]
    safety: dict[str, Audit]
    truth: dict[str, Performance]
    models: dict[str, str]
    """Each model's folder."""
    descriptions: dict[str, str]
    own_estimators: dict[str, str] = {}
    """The user's own, each with its settings."""
    left_out: list[str]
    """The models and policies that were made for other data than the run now holds."""
    settings: dict[str, Any]
    inputs: str = ""
    recommendations_sha256: str = ""
    validation: Validation | None = None

    @property
    def values(self) -> "pyarrow.Table":
        return _table([each.model_dump(mode="json", exclude={"subgroups"}) for each in self.estimates])

    @property
    def outcomes(self) -> "pyarrow.Table":
        return _table([each.model_dump(mode="json") for each in self.outcome_estimates])

    @property
    def by_outcome(self) -> dict[str, dict[str, Outcome]]:
        """The entries of `outcomes`, by outcome and then by policy."""
        found: dict[str, dict[str, Outcome]] = {}
        for each in self.outcome_estimates:
            found.setdefault(each.outcome, {})[each.policy] = each
        return found

    def difference(self, first: str, second: str) -> "pyarrow.Table":
        """Return the first policy's value and outcomes less the second's, with paired intervals."""
        rows = [dict(each) for each in self.differences if (each.first, each.second) == (first, second)]
        if not rows:
            raise TitrantError(f"These results hold no such pair. Name two of {', '.join(self.by_policy)}.")
        return _table(rows)

    @property
    def concerns(self) -> "pyarrow.Table":
        return _table(
            [{"policy": name, **dict(each)} for name, audit in self.safety.items() for each in audit.concerns]
        )

    @property
    def by_policy(self) -> dict[str, Value]:
        """The recommended estimator's entry for each policy, or else FQE's."""
        return {
            each.policy: each for name in ("fqe", self.recommended) for each in self.estimates if each.estimator == name
        }

    @property
    def leading_policy(self) -> str | None:
        """The one that a page dwells on: chosen on validation patients, else of the highest value, else cloning."""
        chosen = self.recommendation.chosen if self.recommendation else None
        return chosen or self.best_supported or self.cloning.get("model")

    @property
    def without_trial(self) -> list[str]:
        """The policies that were not at hand when the others had their virtual trial."""
        tried = {each.policy for each in self.outcome_estimates if each.method != "fqe"}
        return [name for name in self.by_policy if self.trial_check and name not in tried]

    @property
    def origin(self) -> Origin:
        return Origin.of({"synthetic": self.synthetic, "simulated": self.simulated})

    @property
    def has_too_few_patients(self) -> bool:
        return self.patients["test"] < _FEWEST_TEST_PATIENTS

    def __repr__(self) -> str:
        return as_text("results.jinja", results=self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return as_html("results.jinja", results=self)


def _table(rows: list[dict[str, Any]]) -> "pyarrow.Table":
    import pyarrow

    return pyarrow.Table.from_pylist(rows)
