"""Every setting of a study, typed. `--config study.yml` holds the same names."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from titrant.core.choices import Discount
from titrant.core.errors import TitrantError
from titrant.core.plugins import reference_to


class Settings(BaseModel):
    """Frozen, and strict about names, so that a misspelt setting is an error and not a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Training(Settings):
    """How networks are fitted. The values are the paper's, but for early stopping and the encoder.

    Any other name here is an algorithm's own setting, such as `cql_alpha`, and is checked when a run uses it.
    """

    model_config = ConfigDict(extra="allow")

    encoder: Annotated[
        str, BeforeValidator(lambda given: reference_to(given) if isinstance(given, type) else given)
    ] = "episode"
    """`episode` reads each event once, and `paper` is the CNN-LSTM over each state. Yours is `module:Class`."""
    hidden: int = Field(64, ge=8, le=1024, multiple_of=8)
    """Width of a state's representation."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """Share of units dropped while training."""
    learning_rate: float = Field(1e-3, gt=0, le=10)
    """Adam's step size."""
    batch_size: int = Field(512, ge=1, le=1_000_000)
    """Decisions per update. The episode encoder takes whole episodes that add up to about this many."""
    epochs: int | None = Field(None, ge=1)
    """Train for exactly this many epochs and keep the last, instead of stopping early."""
    max_cloning_epochs: int = Field(100, ge=1)
    """Most epochs of behavioural cloning."""
    max_epochs: int = Field(50, ge=1)
    """Most epochs of any other algorithm."""
    patience_epochs: int = Field(5, ge=1)
    """Stop after this many epochs without a better validation score..."""
    patience_updates: int = Field(500, ge=0)
    """...and no fewer updates than this, since an epoch of a small cohort is only a few updates."""
    polyak: float = Field(0.01, gt=0, le=1)
    """Share by which a target network moves towards the trained one at each update."""


class Discounts(Settings):
    """What is left of a later reward."""

    per_decision: float = Field(0.95, gt=0, le=1)
    """The MDP's gamma."""
    per_minute: float = Field(0.999, gt=0, le=1)
    """The SMDP's gamma."""


class Support(Settings):
    """What an estimate needs to be called supported."""

    least_effective_episodes: float = Field(50, ge=0)
    """The effective sample size."""
    least_episodes_with_outcome: int = Field(20, ge=0)
    """An outcome such as severe lows must have happened in this many of the recorded episodes."""
    rare_below: float = Field(0.01, ge=0, le=1)
    """An action is rare where the clinicians take it with less than this probability..."""
    most_rare_actions: float = Field(0.5, ge=0, le=1)
    """...and at most this share of a policy's actions may be."""
    most_extrapolation: float = Field(0.55, ge=0)
    """How far FQE may go beyond the records, on the scale that docs/methods.md defines."""
    most_unlabelled_changes: float = Field(0.3, ge=0, le=1)
    """The share of steps in which the rate also changed between checks."""
    most_disagreement: float = Field(3, gt=0)
    """In standard errors: between FQE and the observed return, and between estimators."""
    most_trial_miss: float = Field(0.1, ge=0)
    """The virtual trial may also miss by this share of an outcome, however many standard errors that is."""


class Evaluation(Settings):
    """How policies are valued."""

    discount: Discount = Discount.SMDP
    """The one discount under which every policy is valued, whichever it was trained under."""
    resamples: int = Field(1000, ge=100, le=10_000)
    """Bootstrap draws of patients behind each interval."""
    fqe_widening: float = Field(1.6, ge=1)
    """FQE's interval is made this many times wider, because resampling misses the error of its features."""
    trial_patients: int = Field(8000, ge=0)
    """The virtual trial copies each episode 1 to 4 times, to come near this many. 0 skips the trial."""
    trial_doubt: float = Field(0.1, ge=0)
    """The dynamics' own error, as a share of the distance between a policy's outcome and the clinicians'."""
    truth_patients: int = Field(3000, ge=0, le=1_000_000)
    """For a simulated hospital: new patients on whom each policy's true value is measured. 0 skips that."""
    support: Support = Support()

    @field_validator("truth_patients")
    @classmethod
    def _gives_a_spread(cls, patients: int) -> int:
        if 0 < patients < 5:
            raise ValueError("must be 0, or 5 or more")
        return patients


class Choice(Settings):
    """What a policy needs to be recommended, or to win a sweep."""

    most_lows: float = Field(0.75, gt=0)
    """The limit on its time below 70 and below 54 mg/dL in validation patients, as a share of the clinicians'."""
    least_gain: float = Field(0.01, ge=0, le=1)
    """Its gain in time in range must be clear of this share of all time."""


class Report(Settings):
    """How results are shown."""

    glucose_unit: Literal["mg/dL", "mmol/L"] = "mg/dL"
    smallest_count: int = Field(10, ge=1)
    """Counts under this are hidden, so that the report can be shared."""


class StudyConfig(Settings):
    seed: int = Field(0, ge=0, lt=2**32)
    """Sets every random choice in training and evaluation. The split has its own: the var `split_seed`."""
    seeds: int = Field(1, ge=1, le=100)
    """How many times to repeat training, counting up from `seed`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` takes a GPU when there is one."""
    vars: dict[str, Any] = Field(default_factory=dict)
    """dbt vars: the thresholds of the clinical rules."""
    training: Training = Training()
    discounts: Discounts = Discounts()
    evaluation: Evaluation = Evaluation()
    choice: Choice = Choice()
    report: Report = Report()

    def changed(self, **settings: Any) -> "StudyConfig":
        """Return a copy with these settings, each by its own name. A value of None changes nothing."""
        sections: dict[str, type[Settings]] = {
            "discounts": Discounts,
            "evaluation": Evaluation,
            "choice": Choice,
            "report": Report,
        }
        nested: dict[str, Any] = {}
        for name, value in settings.items():
            if name in StudyConfig.model_fields:
                nested = _merged(nested, {name: value.model_dump() if isinstance(value, Settings) else value})
            else:
                section = next((key for key, kind in sections.items() if name in kind.model_fields), "training")
                nested = _merged(nested, {section: {name: value}})
        return validated(StudyConfig, self.model_dump(), nested)


AnySettings = TypeVar("AnySettings", bound=Settings)


Given = Settings | Mapping[str, Any] | str | os.PathLike[str] | None
"""Settings as an object, a dictionary, or the path of a YAML file."""


def read_settings(kind: type[AnySettings], file: Given, overrides: Mapping[str, Any]) -> AnySettings:
    """Lay `overrides` over the settings, if any. An override of None is one that was not given."""
    if isinstance(file, Settings | Mapping):
        return validated(kind, file.model_dump() if isinstance(file, Settings) else file, overrides)
    try:
        written = parse_mapping(Path(file).read_bytes(), str(file)) if file else {}
    except OSError as error:
        raise TitrantError(f"Cannot read {file}: {error.strerror}.") from None
    return validated(kind, written, overrides)


def validated(kind: type[AnySettings], written: Mapping[str, Any], overrides: Mapping[str, Any]) -> AnySettings:
    try:
        return kind.model_validate(_merged(written, overrides))
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}".removeprefix(": ") for cause in error.errors())
        is_misplaced = any(cause["type"] == "extra_forbidden" and len(cause["loc"]) == 1 for cause in error.errors())
        hint = f" The names at this level are {', '.join(kind.model_fields)}." * is_misplaced
        raise TitrantError(f"Bad setting. {'; '.join(causes)}.{hint}") from None


class _RefusingRepeats(yaml.SafeLoader):
    """PyYAML keeps the last of two entries with one name, and says nothing."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for name in (name for name, _ in node.value if isinstance(name, yaml.ScalarNode)):
            if name.value in seen:
                raise yaml.YAMLError(f"{name.value} is given twice, again on line {name.start_mark.line + 1}.")
            seen.add(name.value)
        return super().construct_mapping(node, deep)


def parse_mapping(text: str | bytes, origin: str) -> dict[str, Any]:
    try:
        content = yaml.load(text, _RefusingRepeats)
    except yaml.YAMLError as error:
        raise TitrantError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict | None):
        raise TitrantError(f"{origin} must hold `name: value` pairs, with a space after each colon.")
    return content or {}


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested settings by their dotted names."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        flat |= flattened(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in overrides.items():
        if isinstance(value, Mapping):
            below = merged.get(name) or {}
            # A section of the wrong type is left for validation to name.
            merged[name] = _merged(below, value) if isinstance(below, Mapping) else below
        elif value is not None:
            merged[name] = value
    return merged
