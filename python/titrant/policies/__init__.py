"""Policies written as rules. Like a trained model, each maps states to the probabilities of the actions."""

from titrant.policies.baselines import Always, ConstantRate, Controller, Mixture, never_treat, random_action
from titrant.policies.feedback import Feedback
from titrant.policies.protocol import Nurse, protocol
from titrant.tensors.states import Policy

__all__ = [
    "Always",
    "ConstantRate",
    "Controller",
    "Feedback",
    "Mixture",
    "Nurse",
    "never_treat",
    "protocol",
    "random_action",
]

YARDSTICKS: dict[str, Policy] = {"never": never_treat, "maintain": Always(), "random": random_action}
"""These ignore glucose, and are never recommended."""
BASELINES: dict[str, Policy] = {**YARDSTICKS, "protocol": protocol}
"""Every evaluation values these too."""
