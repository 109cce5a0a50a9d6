"""Names and numbers as a clinician reads them."""

import re
from dataclasses import dataclass

NOT_DEFINED = "n/a"
_MG_DL_PER_MMOL_L = 18

POLICIES = {
    "dataset": ("Clinicians", "What was done, as recorded."),
    "bc": ("Cloning", "A model that imitates the clinicians."),
    "iql-mdp": ("IQL (MDP)", "Implicit Q-learning, taking every gap between checks as equally long."),
    "iql-smdp": ("IQL (SMDP)", "Implicit Q-learning, using the real time between checks."),
    "cql-mdp": ("CQL (MDP)", "Conservative Q-learning, taking every gap between checks as equally long."),
    "cql-smdp": ("CQL (SMDP)", "Conservative Q-learning, using the real time between checks."),
    "rql-mdp": ("RQL (MDP)", "Regularised Q-learning, taking every gap between checks as equally long."),
    "rql-smdp": ("RQL (SMDP)", "Regularised Q-learning, barred from the actions that risk hypoglycaemia."),
    "protocol": ("Protocol", "A fixed rule on glucose and its trend."),
    "maintain": ("Never adjust", "A yardstick: leaves the rate as it is."),
    "never": ("No insulin", "A yardstick: stops insulin and never starts it."),
    "random": ("Random", "A yardstick: any possible action, by chance."),
}


def policy_name(policy: str) -> str:
    return POLICIES[policy][0] if policy in POLICIES else policy


def number(value: float | None, digits: int = 2) -> str:
    return NOT_DEFINED if value is None else f"{value:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def span(low: float | None, high: float | None) -> str:
    return NOT_DEFINED if low is None or high is None else f"{number(low)} to {number(high)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Glucose:
    """The warehouse is in mg/dL throughout. This shows it in the reader's unit."""

    unit: str

    @property
    def scale(self) -> float:
        return 1 if self.unit == "mg/dL" else 1 / _MG_DL_PER_MMOL_L

    def numbers(self, text: str) -> str:
        """Convert every number in the text."""
        if self.scale == 1:
            return text
        return re.sub(r"\d+(\.\d+)?", lambda found: f"{float(found[0]) * self.scale:.1f}", text)

    def text(self, text: str) -> str:
        """Convert each `70 mg/dL` and `70 to 180 mg/dL` in the text."""
        return re.sub(r"((?:[\d.]+ to )?[\d.]+) mg/dL", lambda found: f"{self.numbers(found[1])} {self.unit}", text)
