"""Policies written as rules. Like a trained model, each maps states to the probabilities of the 16 actions."""

from titrant.policies.baselines import Always, ConstantRate, Controller, Mixture, never_treat, random_action
from titrant.policies.protocol import Nurse, protocol

__all__ = ["Always", "ConstantRate", "Controller", "Mixture", "Nurse", "never_treat", "protocol", "random_action"]
