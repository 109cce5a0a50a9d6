"""What a policy truly achieves in the simulator."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from titrant.core.choices import Discount
from titrant.core.config import Discounts
from titrant.core.errors import TitrantError
from titrant.core.ragged import run_bounds, timeline_key
from titrant.core.rules import STOP, Rules
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.stays import Stays, stay_groups
from titrant.simulator.steps import Steps
from titrant.simulator.ward import Ward
from titrant.tensors.states import Policy, action_probabilities


@dataclass(frozen=True)
class Performance:
    """Simulated results. Times are shares of the time lived in the ICU, by true glucose."""

    value: float
    standard_error: float
    time_in_70_to_180: float
    time_below_70: float
    time_below_54: float
    mortality: float
    time_weighted_reward: float
    simulated: bool = True


def rollout(
    policy: Policy,
    patients: int = 4000,
    config: SimulatorConfig = SimulatorConfig(),  # noqa: B008 (frozen)
    *,
    discount: Discount = Discount.SMDP,
    discounts: Discounts = Discounts(),  # noqa: B008 (frozen)
    as_episodes_of: Rules | None = None,
) -> Performance:
    """Let a policy treat simulated patients. With one config, every policy meets the same ones.

    By default it has each whole stay. With `as_episodes_of`, its value is the one that estimators aim at on a
    warehouse with those rules: the nurse treats until the first decision on insulin, the policy from there on, and
    rewards count until that episode ends.
    """
    if patients < 2:
        raise TitrantError("A rollout needs at least 2 patients.")
    returns, totals = [], np.zeros(7)
    for stays in stay_groups(config, patients):
        ward, steps = treat(stays, policy, after_nurse=as_episodes_of is not None)
        returns.append(episode_returns(ward, steps, as_episodes_of, discount, discounts)[1])
        totals += _outcomes(ward)
    value, (slots, in_range, below_70, below_54, reward, deaths, stay_count) = np.concatenate(returns), totals.tolist()
    return Performance(
        value=float(value.mean()),
        standard_error=float(value.std(ddof=1) / np.sqrt(len(value))),
        time_in_70_to_180=in_range / slots,
        time_below_70=below_70 / slots,
        time_below_54=below_54 / slots,
        mortality=deaths / stay_count,
        time_weighted_reward=reward / slots,
    )


def treat(
    stays: Stays, policy: Policy, *, after_nurse: bool = False, on_choice: Callable[[np.ndarray], None] | None = None
) -> tuple[Ward, Steps]:
    """Run every stay to its end. Return the ward, and its decisions in order of stay and time."""
    ward, stay = Ward(stays), np.arange(len(stays))
    has_taken_over = np.full(len(stays), not after_nurse)
    while len(stay):
        states = ward.states(stay)
        # The policy is asked even while the nurse decides, so that one with a memory sees the whole stay.
        probabilities = action_probabilities(policy, states)
        has_taken_over[stay] |= states.possible[:, STOP]
        if not has_taken_over[stay].all():
            probabilities = np.where(has_taken_over[stay, None], probabilities, stays.config.nurse(states))
        if on_choice:
            on_choice(probabilities)
        stay = stay[~ward.step(stay, ward.sample(stay, probabilities)).is_terminal]
    return ward, ward.charts.steps.where(np.argsort(ward.charts.steps.stay, kind="stable"))


def _in_first_episode(ward: Ward, steps: Steps, rules: Rules) -> np.ndarray:
    """Flag the decisions from a stay's first on insulin to the last of that episode."""
    insulin = steps.insulin_entries()
    insulin = insulin.where(np.argsort(timeline_key(insulin.stay, insulin.minute)))
    start = np.full(len(ward.stays), np.inf)
    on_insulin = rules.possible(steps.old_rate)[:, STOP]
    np.minimum.at(start, steps.stay[on_insulin], steps.minute[on_insulin])

    minutes_off = np.where(np.roll(insulin.stay, -1) == insulin.stay, np.roll(insulin.minute, -1) - insulin.minute, -1)
    stays_off = (minutes_off < 0) | (minutes_off > rules.number("episode_gap_hours") * 60)
    ends_run = (insulin.value == 0) & stays_off & (insulin.minute >= start[insulin.stay])
    end = np.full(len(ward.stays), np.inf)
    np.minimum.at(end, insulin.stay[ends_run], insulin.minute[ends_run] + rules.number("episode_padding_hours") * 60)
    return (steps.minute >= start[steps.stay]) & (steps.minute <= end[steps.stay])


def episode_returns(
    ward: Ward, steps: Steps, rules: Rules | None, discount: Discount, gammas: Discounts
) -> tuple[np.ndarray, np.ndarray]:
    """Return the stays that have an episode under these rules, and its return. With None a whole stay is one."""
    steps = steps.where(_in_first_episode(ward, steps, rules)) if rules else steps
    starts, lengths = run_bounds(np.diff(steps.stay, prepend=-1) != 0)
    first = np.repeat(starts, lengths)
    if discount == Discount.SMDP:
        kept = gammas.per_minute ** (steps.minute - steps.minute[first])
    else:
        kept = gammas.per_decision ** (np.arange(len(first)) - first)
    kept[starts + lengths - 1] = 0
    return steps.stay[starts], np.add.reduceat(kept * steps.reward, starts)


def _outcomes(ward: Ward) -> np.ndarray:
    clock = ward.stays.clock
    glucose = ward.true_glucose_mg_dl[(clock.slot > 0) & (clock.slot < ward.end_slot[clock.stay])]
    in_range, reward = (glucose >= 70) & (glucose <= 180), ward.rules.reward_of(glucose)
    by_slot = [len(glucose), in_range.sum(), (glucose < 70).sum(), (glucose < 54).sum(), reward.sum()]
    return np.array([*by_slot, ward.died.sum(), len(ward.stays)])
