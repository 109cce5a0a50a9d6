"""One hospital, taken through the whole of the ordinary study."""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from titrant.calibration.plan import (
    LEARNED,
    MAIN,
    NO_ROOM,
    TABLE,
    YARDSTICKS,
    CalibrationConfig,
    Condition,
    rule_ladder,
)
from titrant.core.ragged import choose
from titrant.core.run import Run
from titrant.evaluation.choice import chosen_among, tested
from titrant.evaluation.confounding import strength
from titrant.evaluation.results import LOGGED
from titrant.policies import protocol
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital
from titrant.simulator.icu import Icu
from titrant.simulator.world import treat
from titrant.study.candidates import answers
from titrant.study.distill import distill
from titrant.study.feedback_search import ALONG_THE_TRADE_OFF
from titrant.study.train import Trainer
from titrant.study.truth import rolled_out
from titrant.tensors.export import load
from titrant.tensors.states import Policy, States
from titrant.warehouse.build import build
from titrant.warehouse.rules import default_rules

_PATIENTS_FOR_STRENGTH, _SHUFFLES = 500, 16


def study_hospital(config: CalibrationConfig, condition: Condition, seed: int) -> dict[str, Any]:
    """Return the estimates for the whole ladder, and the truth. Only two conditions train policies."""
    hospital = condition.hospital(config, seed)
    rules: dict[str, Policy] = rule_ladder(hospital)
    with tempfile.TemporaryDirectory() as scratch:
        files, run = Path(scratch, "hospital"), Run(Path(scratch, "run"))
        write_hospital(files, config.patients, hospital)
        build(files, run, condition.variables)
        trainer = Trainer(run, load(run), config.study)
        algorithms = LEARNED * (condition.name == MAIN) + ALONG_THE_TRADE_OFF * (condition.name in (MAIN, NO_ROOM))
        learned = {model.name: model for model in map(trainer.policy, algorithms)}
        # As in a study, only what was learned and the protocol can be recommended.
        offered: dict[str, Policy] = {**learned, "protocol": protocol} if learned else {}
        policies = offered if condition.rule else {**rules, **learned, **YARDSTICKS}
        evaluator, found, trials, screened = trainer.nuisance_models.evaluator(), {}, {}, {}

        def assess(name: str) -> None:
            probabilities, trials[name] = (
                answers(trainer.dataset, policies[name]),
                trainer.nuisance_models.trial(policies[name]),
            )
            found[name] = evaluator.assess(name, probabilities, trials[name])

        for name, each in offered.items():
            if figures := trainer.screening.screen(each, answers(trainer.dataset, each)):
                screened[name] = figures
        chosen = chosen_among(screened, config.study)
        policies = {name: each for name, each in policies.items() if name == chosen or not condition.rule}
        for name in policies:
            assess(name)
        advice = tested(screened, chosen, evaluator, found[chosen], trials[chosen], config.study) if chosen else None
        if recommended := chosen if advice and not advice.refusals else None:
            policies[TABLE] = distill(trainer, policies[recommended])
            assess(TABLE)
    is_precise = {LOGGED, *rules, chosen, TABLE}
    patients = {name: config.truth_patients // (1 if name in is_precise else 4) for name in (LOGGED, *policies)}
    return {
        "hospital": hospital.model_dump(mode="json"),
        "recommended_policy": recommended,
        "recommendation": advice and advice.model_dump(mode="json"),
        "rules": {name: each.settings["rule"] for name, each in learned.items() if "rule" in each.settings},
        "confounding_strength": true_strength(hospital),
        "trial_check": [each.model_dump(mode="json") for each in evaluator.outcomes.checks],
        "values": [
            value.model_dump(mode="json", exclude={"subgroups"})
            for each in found.values()
            for value in each.values.values()
        ],
        "outcomes": [entry.model_dump(mode="json") for each in found.values() for entry in each.outcomes.entries],
        "outcomes_by_fqe": [entry.model_dump(mode="json") for each in found.values() for entry in each.outcomes.by_fqe],
        "truth": {
            name: asdict(rolled_out(policies.get(name), hospital, count, default_rules(), config.study))
            for name, count in patients.items()
        },
    }


def true_strength(hospital: SimulatorConfig) -> float:
    """Return how many times what the nurse senses changes the odds of an action, as for a charted variable."""
    if not hospital.nurse.intuition_mg_dl_per_hour:
        return 1
    beds, random = (
        next(Icu(hospital, by_nurse=True).groups(_PATIENTS_FOR_STRENGTH)),
        np.random.default_rng(hospital.seed),
    )
    knowing, not_knowing = [], []

    def nurse(states: States) -> np.ndarray:
        sensed = random.choice(beds.stays.uncharted, (_SHUFFLES, len(states)))
        probabilities, blind = (
            hospital.nurse(states),
            np.mean([hospital.nurse(replace(states, uncharted=each)) for each in sensed], axis=0),
        )
        taken = np.arange(len(states)), choose(probabilities, random.random(len(states)))
        knowing.append(probabilities[taken])
        not_knowing.append(blind[taken])
        return taken[1]

    treat(beds, nurse)
    return strength(np.concatenate(knowing), np.concatenate(not_knowing))
