"""A semi-Markov problem solved exactly.

A glucose reading names the state. At the first check, waiting leads to the best readings but only hours later, and
raising insulin to slightly worse ones at once: the first is best by decision (MDP), the second by minute (SMDP).
A second choice follows on each path, so the first is made well only by looking ahead to the best second.
"""

import math
import shutil
from datetime import timedelta

import numpy as np

from hospital import Hospital, at
from titrant.core.choices import Discount
from titrant.core.run import Run

WAIT, RAISE, START = 0, 10, 260
# state: action: (next state, the equally likely minutes until then). The other states end the episode.
PROBLEM = {
    START: {WAIT: (112, (840, 1200)), RAISE: (134, (35, 55))},
    112: {WAIT: (400, (35, 90)), RAISE: (104, (35, 90))},
    134: {WAIT: (92, (35, 55)), RAISE: (40, (35, 55))},
    104: {WAIT: (120, (35, 240))},
    92: {WAIT: (126, (35, 55))},
}
BEST = {
    Discount.MDP: {START: WAIT, 112: RAISE, 134: WAIT},
    Discount.SMDP: {START: RAISE, 112: RAISE, 134: WAIT},
}


def reward_for(glucose):
    risk = (1.509 * (math.log(glucose) ** 1.084 - 5.381)) ** 2
    return max(0.051 - 0.1 * risk, 0.51 - risk)


def exact_value(state, policy, discount):
    """`policy` maps a state to its action. None is the logged behaviour, which picks evenly."""
    values = []
    for action, (following, intervals) in PROBLEM.get(state, {}).items():
        if policy is None or policy.get(state, WAIT) == action:
            kept = 0.95 if discount == Discount.MDP else np.mean([0.999**minutes for minutes in intervals])
            values.append(reward_for(following) + kept * exact_value(following, policy, discount))
    return np.mean(values) if values else 0.0


def courses(state):
    """Every way from a state to the end, as lists of (state, action, minutes), each as often as it is likely."""
    if state not in PROBLEM:
        return [[(state, WAIT, 30)]]
    by_action = [
        [[(state, action, minutes), *rest] for minutes in intervals for rest in courses(following)]
        for action, (following, intervals) in PROBLEM[state].items()
    ]
    longest = max(map(len, by_action))
    return [course for ways in by_action for course in ways * (longest // len(ways))]


def solved_run(shared_run, folder):
    """Return a run of its own in `folder`, whose records follow every course 20 times."""
    hospital = Hospital()
    for course in courses(START) * 20:
        patient, now, rate = hospital.admit(), at("10:00"), 2
        patient.insulin("09:00", now, rate)
        for glucose, action, minutes in course:
            rate += action == RAISE
            patient.glucose(now, glucose)
            patient.insulin(now, now := now + timedelta(minutes=minutes), rate * minutes / 60)
    shutil.copy(shared_run("solved", hospital.write(folder / "mimic")).warehouse, folder)
    return Run(folder)
