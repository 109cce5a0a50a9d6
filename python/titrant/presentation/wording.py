"""Names, numbers and codes as a clinician reads them."""

import re
from dataclasses import dataclass
from typing import Any

from titrant.core.rules import MG_DL_PER_MMOL_L

NOT_DEFINED, MINUS = "n/a", "\N{MINUS SIGN}"
POLICY_NAMES = {
    "dataset": "Clinicians",
    "bc": "Cloning",
    **{f"{algo}-{gap}": f"{algo} ({gap})".upper() for algo in ("iql", "cql", "rql") for gap in ("mdp", "smdp")},
    "protocol": "Built-in protocol",
    "maintain": "Never adjust",
    "never": "No insulin",
    "random": "Random",
}
_OUTCOMES = {
    "time_in_70_to_180": ("Time at 70 to 180 mg/dL", ".1%"),
    "time_above_180": ("Time above 180 mg/dL", ".1%"),
    "time_below_70": ("Time below 70 mg/dL", ".2%"),
    "time_below_54": ("Time below 54 mg/dL", ".2%"),
    "readings_below_70_per_100_days": ("Readings below 70 mg/dL in a hundred patient-days", ".1f"),
    "readings_below_54_per_100_days": ("Readings below 54 mg/dL in a hundred patient-days", ".1f"),
    "share_with_a_reading_below_70": ("Episodes with a reading below 70 mg/dL", ".1%"),
    "share_with_a_reading_below_54": ("Episodes with a reading below 54 mg/dL", ".1%"),
    "mean_glucose_mg_dl": ("Mean glucose", ".1f"),
    "insulin_units_per_day": ("Insulin, units a day", ".0f"),
    "checks_per_day": ("Checks a day", ".1f"),
    "return": ("Value", ".2f"),
}
_OBJECTIONS = {
    "undefined": "no episode can define it",
    "small_effective_sample": "its effective sample size is {size}",
    "extrapolates": "it extrapolates beyond the records",
    "rare_actions": "{rare_action_share:.0%} of its actions are rare in the records",
    "rare_actions_at_lows": "it leaves insulin running at low glucose, and the records rarely show what follows",
    "unlabelled_changes": "{unlabelled_change_share:.0%} of steps have an unlabelled change",
    "critic_misses_observed_return": "FQE misses the observed return",
    "estimators_disagree": "it disagrees with {others}",
    "trained_on_test_patients": "another run trained it on some of these test patients",
    "worse_on_test_patients": "it gains less on test patients than on those that it may have learned from",
    "trial_misses_observed_outcomes": "the virtual trial does not reproduce the clinicians' outcomes",
    "methods_disagree": "the virtual trial and FQE disagree",
    "rare_outcome": "too few of the recorded episodes have this outcome",
    "no_virtual_trial": "it had no virtual trial, and FQE alone can miss rare lows widely",
}


_REFUSALS = {
    "no_validation_trial": "no policy could have a virtual trial on validation patients",
    "none_within_limit": "on validation patients, none had more time in range than the clinicians "
    "with at most {most_lows:.0%} of their lows",
    "none_recommended_at_home": "the run that made these policies recommends none that can be tried here",
    "unsupported": "the records cannot support its outcomes",
    "gain_unclear": "its gain in time in range is not clear",
    "lows_may_be_worse": "it may have more lows than the clinicians",
}


def refusals(results: Any) -> str:
    return ", and ".join(
        _REFUSALS[code].format(**results.settings["choice"]) for code in results.recommendation.refusals
    )


def policy_name(policy: str) -> str:
    return POLICY_NAMES.get(policy, policy)


def objections(verdict: Any, smallest_count: int = 0) -> str:
    """An effective sample size counts episodes, so one under `smallest_count` is hidden like any other count."""
    size = round(verdict.effective_episodes)
    figures = dict(verdict, size=f"under {smallest_count}" if size < smallest_count else size)
    others = " and ".join(verdict.disagreeing)
    return "; ".join(_OBJECTIONS[code].format(**figures, others=others) for code in verdict.objections)


def outcome_name(outcome: str) -> str:
    return _OUTCOMES.get(outcome, (outcome,))[0]


def outcome_figure(value: float | None, outcome: str, sign: str = "") -> str:
    return number(value, sign + _OUTCOMES.get(outcome, ("", ".2f"))[1])


def outcome_interval(interval: Any, outcome: str, sign: str = "", scale: float = 1) -> str:
    """Return a figure and its interval. `sign` is `+` for a difference, and `scale` changes the unit."""
    value, low, high = (
        outcome_figure(each and each * scale, outcome, sign) for each in (interval.value, interval.low, interval.high)
    )
    value = value.rstrip("%") if sign else value  # A difference of shares is in points.
    return value if interval.low is None else f"{value} ({low.rstrip('%')} to {high.rstrip('%')})"


def interval(estimate: Any, style: str, scale: float = 1) -> str:
    value, low, high = (number(each and each * scale, style) for each in (estimate.value, estimate.low, estimate.high))
    return value if estimate.low is None else f"{value} ({low} to {high})"


def objections_of_outcome(outcome: Any, value: Any, smallest_count: int = 0) -> str:
    """The figures behind them are those of its policy's value."""
    return objections(value.model_copy(update={"objections": outcome.objections}), smallest_count)


def own_objections(outcome: Any, value: Any) -> str:
    """Return the objections to an outcome that do not also stand against its policy's value."""
    return "; ".join(_OBJECTIONS[code] for code in outcome.objections if code not in value.objections)


def number(value: float | None, style: str = ",.2f") -> str:
    """`style` is a format specification, such as `.1%`. Rounding never leaves a negative zero."""
    if value is None:
        return NOT_DEFINED
    return format(value, re.sub(r"^\+?", r"\g<0>z", style)).replace("-", MINUS)


def span(values: list[float | None], style: str = ",.2f") -> str:
    known = [value for value in values if value is not None]
    return f"{number(min(known), style)} to {number(max(known), style)}" if known else NOT_DEFINED


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


FILTERS = {
    each.__name__: each
    for each in (
        policy_name,
        objections,
        refusals,
        interval,
        objections_of_outcome,
        own_objections,
        outcome_name,
        outcome_figure,
        outcome_interval,
        number,
        span,
        capitalised,
    )
}


@dataclass(frozen=True)
class Glucose:
    """The warehouse is in mg/dL throughout. This shows it in the reader's unit."""

    unit: str

    @property
    def scale(self) -> float:
        return 1 if self.unit == "mg/dL" else 1 / MG_DL_PER_MMOL_L

    def figure(self, mg_dl: float, sign: str = "") -> str:
        return number(mg_dl * self.scale, sign + (".0f" if self.scale == 1 else ".1f"))

    def numbers(self, text: str) -> str:
        """Convert every number in the text."""
        if self.scale == 1:
            return text
        return re.sub(r"\d+(\.\d+)?", lambda found: f"{float(found[0]) * self.scale:.1f}", text)

    def text(self, text: str) -> str:
        """Convert each `70 mg/dL` and `70 to 180 mg/dL` in the text."""
        return re.sub(r"((?:[\d.]+ to )?[\d.]+) mg/dL", lambda found: f"{self.numbers(found[1])} {self.unit}", text)
