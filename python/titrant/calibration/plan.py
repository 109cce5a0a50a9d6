"""The hospitals and the policies of a calibration."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import Field, field_validator

from titrant import policies
from titrant.core.config import Settings, StudyConfig
from titrant.policies import ConstantRate, Controller, Feedback, Mixture, Nurse, protocol
from titrant.simulator.config import Injections, SimulatorConfig
from titrant.simulator.family import draw_hospital
from titrant.tensors.states import Policy

MAIN = "main"
NO_ROOM = "clinicians follow the best policy"
LEARNED = ("bc", "iql", "cql", "rql")
TABLE = "table"
"""The name of the recommended policy's dosing table."""


class CalibrationConfig(Settings):
    seed: int = Field(0, ge=0, lt=4_000_000)
    """Hospital i has the seed 1000 x seed + i, so two calibrations share no hospital."""
    datasets: int = Field(20, ge=1, le=999)
    """How many hospitals."""
    repeats: int = Field(3, ge=0, le=999)
    """How many of them are logged again under each other condition."""
    without_room: int = Field(10, ge=0, le=999)
    """How many of them are logged again with clinicians who follow the feedback rule that was learned there."""
    patients: int = Field(2000, ge=30)
    """In each hospital."""
    truth_patients: int = Field(16_000, ge=100)
    """Behind the truth about each rule that aims at a target. The other policies get a quarter of these."""
    intuition_mg_dl_per_hour: float = Field(60, gt=0)
    """What the nurses sense under strong confounding. Under weak confounding it is a quarter of this."""
    simulator: SimulatorConfig | None = None
    """One hospital to log again and again, in place of the family."""
    study: StudyConfig = StudyConfig()

    @field_validator("study")
    @classmethod
    def _has_default_rules(cls, study: StudyConfig) -> StudyConfig:
        if study.vars:
            raise ValueError("the truth is measured under the default rules, so vars cannot be set")
        return study


@dataclass(frozen=True)
class Condition:
    name: str
    intuition_mg_dl_per_hour: float = 0
    variables: dict[str, Any] = field(default_factory=dict)
    rule: Feedback | None = None
    """One that the clinicians follow to the letter."""

    def hospital(self, config: CalibrationConfig, seed: int) -> SimulatorConfig:
        usual = config.simulator or draw_hospital(seed)
        if self.rule:
            nurse = Nurse(follows=self.rule, boldness=1, boldness_spread=1e-3, inaction=0, slips=0)
            care = usual.care.model_copy(update={"unlabelled_changes": 0})
            return usual.model_copy(update={"seed": seed, "nurse": nurse, "care": care, "injections": Injections()})
        intuition = self.intuition_mg_dl_per_hour or usual.nurse.intuition_mg_dl_per_hour
        return usual.model_copy(
            update={"seed": seed, "nurse": usual.nurse.model_copy(update={"intuition_mg_dl_per_hour": intuition})}
        )


def conditions(config: CalibrationConfig) -> list[Condition]:
    others = [
        Condition("weak confounding", config.intuition_mg_dl_per_hour / 4),
        Condition("strong confounding", config.intuition_mg_dl_per_hour),
        # A bin's last reading is its state, and the net change of rate over the next bin its action.
        Condition("binned to 4 h", 0, dict.fromkeys(("check_slot_minutes", "window_minutes_after"), 240)),
    ]
    return [Condition(MAIN), *(others if config.repeats else [])]


YARDSTICKS: dict[str, Policy] = {**policies.YARDSTICKS, "constant": ConstantRate()}
"""These ignore glucose. Every other policy of the ladder counts as useful."""


def rule_ladder(hospital: SimulatorConfig) -> dict[str, Policy]:
    """Records cannot show what a nurse sensed, so the ladder's nurse goes by the chart alone, and injects nothing."""
    nurse = hospital.nurse.model_copy(update={"intuition_mg_dl_per_hour": 0})
    return {
        "nurse": nurse,
        "protocol": protocol,
        "controller": Controller(),
        "controller-125": Controller(target_mg_dl=125),
        "mixture-50": Mixture(nurse, Controller(), 0.5),
    }
