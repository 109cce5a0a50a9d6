"""Turns a policy into a dosing table, with no look at the test patients."""

from dataclasses import replace

import numpy as np

from titrant.evaluation.choice import best_within_limit
from titrant.policies.imitation import imitate
from titrant.policies.table import DosingTable
from titrant.study.candidates import answers, overlap_with
from titrant.study.train import Trainer
from titrant.tensors.states import Policy, States, action_probabilities

_OVERDOSE_WEIGHTS = 1, 2, 4
_MOST_RECORDED, _EPISODES_IN_TRIAL = 100_000, 2000


def distill(trainer: Trainer, policy: Policy) -> DosingTable:
    """A table is coarser than its policy, and so has more lows. Of a few ever more careful ones, validation picks."""
    dataset, screening, config = trainer.dataset, trainer.screening, trainer.config
    rows, random = np.flatnonzero(~dataset.in_split("test")), np.random.default_rng(config.seed)
    rows = random.permutation(rows)[:_MOST_RECORDED]
    shown = [(dataset.states_at(rows), answers(dataset, policy)[rows])]

    def watched(states: States) -> np.ndarray:
        shown.append((states, action_probabilities(policy, states)))
        return shown[-1][1]

    if trainer.nuisance_models.trial_key and trainer.can_search:  # A policy leads to other states than the clinicians.
        screening.trial([watched], random.permutation(screening.episodes("train"))[:_EPISODES_IN_TRIAL])
    tables = {str(weight): imitate(shown, config.report.glucose_unit, weight) for weight in _OVERDOSE_WEIGHTS}
    screened = {name: found for name, each in tables.items() if (found := screening.screen(each, each(dataset.states)))}
    table = tables[best_within_limit(screened, config) or str(_OVERDOSE_WEIGHTS[-1 if screened else 1])]
    return replace(table, overlap=overlap_with(policy, dataset))
