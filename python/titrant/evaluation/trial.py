"""The virtual trial, or parametric g-formula (Robins 1986): a policy treats copies of the real episodes.

A copy follows its record up to the start state. From there the dynamics draw its checks, its glucose and its end, while
feeds, drugs and tests come as they were charted. Each copy is run by the network that never met its patient.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from titrant.core.config import StudyConfig
from titrant.core.outcomes import INJECTIONS
from titrant.core.performance import episode_returns
from titrant.core.ragged import ranges, timeline_key
from titrant.core.rules import BEDSIDE_GLUCOSE, INSULIN_RATE, MG_DL_PER_MMOL_L, Rules
from titrant.evaluation.dynamics import LUCK, StepDynamics
from titrant.evaluation.episode_so_far import Delivery, EpisodeSoFar
from titrant.evaluation.records import FoldedRecords, answers_glucose
from titrant.tensors.events import Events
from titrant.tensors.live import LONG_AGO, Charted, LiveChart
from titrant.tensors.states import Policy, action_probabilities

RETURN = "return"
"""The name of the discounted reward among a trial's totals. Only the paper's reward can be paid there."""
_MOST_COPIES, _COPIES_AT_ONCE = 4, 8192

Columns = dict[str, np.ndarray]


def run_trial(networks: Sequence[StepDynamics], policy: Policy | None, config: StudyConfig) -> Columns:
    """Return the (copies, episodes) totals of each amount. With no policy, the model of the clinicians treats them."""
    count = len(networks[0].records.starts)
    copies = int(np.clip(config.evaluation.trial_patients // count, 1, _MOST_COPIES))
    totals = run_arms(networks, [policy] if policy else [], np.tile(np.arange(count), copies), config)
    return {name: column.reshape(copies, count) for name, column in totals.items()}


def run_arms(
    networks: Sequence[StepDynamics], arms: Sequence[Policy], episodes: np.ndarray, config: StudyConfig, *luck: int
) -> Columns:
    """Return (arms, episodes) totals. Each arm treats its own copy of these episodes, and all meet the same luck.

    With no arms there is one, of the clinicians. A single network runs the episodes of every fold.
    """
    from titrant.warehouse.outcomes import episode_totals  # Tensors can be carried to a machine with no DuckDB.

    rules, count, groups = networks[0].records.dataset.rules, max(len(arms), 1), []
    for first in range(0, len(episodes), _COPIES_AT_ONCE // count):
        group = episodes[first : first + _COPIES_AT_ONCE // count]
        rounds = list(_rounds(networks, arms, group, np.random.default_rng([config.seed, first, *luck])))
        order = np.argsort(np.concatenate([each["episode_id"] for each in rounds]), kind="stable")
        steps = {name: np.concatenate([each[name] for each in rounds])[order] for name in rounds[0]}
        returns = {RETURN: _returns(steps, rules, config)} if rules.settings["reward"] == "magni" else {}
        # Outcomes are of the time that the records would have shown, as the clinicians' are. The return goes on.
        is_observed = steps.pop("is_observed")
        observed = {name: column[is_observed] for name, column in steps.items()}
        groups.append(episode_totals(observed, count * len(group), rules) | returns)
    return {name: np.hstack([group[name].reshape(count, -1) for group in groups]) for name in groups[0]}


def _rounds(
    networks: Sequence[StepDynamics], arms: Sequence[Policy], episodes: np.ndarray, random: np.random.Generator
) -> Iterator[Columns]:
    """Yield one virtual step of every copy that still goes on. None lasts longer than the longest real episode."""
    records = networks[0].records
    dataset, decisions = records.dataset, records.dataset.decisions
    start, end = (np.tile(each[episodes], max(len(arms), 1)) for each in (records.starts, records.ends))
    copy, still_charted = np.arange(len(start)), np.ones(len(start))
    lost_at = np.resize(random.spawn(1)[0].random(len(episodes)), len(start))
    times, first = timeline_key(decisions["patient"], decisions["minute"]), start - decisions["step"][start] + 1
    so_far, minute, chart = (
        records.so_far.at(first),
        decisions["minute"][first].astype(np.int64),
        LiveChart(dataset.rules),
    )
    chart.admit(dataset.states.static[start])
    chart.add(partial(_recorded, records, start))
    for step in range(dataset.episode_bounds[1].max()):
        # The latest real decision holds the other care.
        row = np.searchsorted(times, timeline_key(decisions["patient"][start[copy]], minute), "right") - 1
        row = np.minimum(row, end[copy])
        is_virtual, probabilities = row >= start[copy], None
        if arms:  # They are shown the recorded decisions too, in case they have a memory.
            chart.check(copy, minute, so_far.glucose_mg_dl, so_far.rate)
            by_arm = np.split(copy, np.searchsorted(copy, len(episodes) * np.arange(1, len(arms))))
            pairs = zip(arms, by_arm, strict=True)
            probabilities = np.concatenate(
                [action_probabilities(arm, chart.states(own)) for arm, own in pairs if len(own)]
            )
        # Every policy meets the same luck, so that differences between them have less noise.
        luck = random.random((len(episodes), LUCK))[copy % len(episodes)].clip(1e-9)
        delivery, glucose = (
            records.delivery.at(row),
            decisions["glucose_mg_dl"][np.minimum(row + 1, end[copy])].astype(float),
        )
        is_observed = still_charted[copy] > lost_at[copy]
        for fold, network in enumerate(networks):
            if len(own := np.flatnonzero(is_virtual & (records.fold[row] % len(networks) == fold))):
                answer = None if probabilities is None else probabilities[own]
                drawn, glucose[own], lost = network.step(so_far.at(own), records.care[row[own]], answer, luck[own])
                delivery.put(own, drawn)
                still_charted[copy[own]] *= 1 - lost
        yield {
            name: column[is_virtual]
            for name, column in (_step(copy, step, so_far, delivery) | {"is_observed": is_observed}).items()
        }

        goes_on, following = delivery.minutes > 0, minute + delivery.minutes.astype(np.int64)
        is_changed = is_virtual & goes_on & (delivery.new_rate != so_far.rate)
        chart.add(partial(_charted, dataset.rules, INSULIN_RATE, copy, minute, delivery.new_rate, is_changed))
        chart.add(
            partial(
                _charted,
                dataset.rules,
                BEDSIDE_GLUCOSE,
                copy,
                following,
                glucose / MG_DL_PER_MMOL_L,
                is_virtual & goes_on,
            )
        )
        copy, minute, so_far = copy[goes_on], following[goes_on], so_far.after(delivery, glucose).at(goes_on)
        if not len(copy):
            return


def _step(copy: np.ndarray, step: int, so_far: EpisodeSoFar, delivery: Delivery) -> Columns:
    return {
        "episode_id": copy,
        "step": np.full(len(copy), step),
        "glucose_mg_dl": so_far.glucose_mg_dl,
        "old_rate": so_far.rate,
        "sojourn_minutes": delivery.minutes,
        "infused_units": delivery.mean_rate * delivery.minutes / 60,
        **dict(zip(INJECTIONS, delivery.injected.T, strict=True)),
    }


def _returns(steps: Columns, rules: Rules, config: StudyConfig) -> np.ndarray:
    rewards = rules.reward_of(np.roll(steps["glucose_mg_dl"], -1))
    return episode_returns(
        steps["episode_id"], rewards, steps["sojourn_minutes"], config.evaluation.discount, config.discounts
    )


def _recorded(records: FoldedRecords, start: np.ndarray) -> Charted:
    """Return each copy's chart up to its start state, and its other care from then on."""
    dataset = records.dataset
    patient, owner = dataset.decisions["patient"][start], dataset.events.owner
    begins = np.searchsorted(owner, patient)
    index, copy = ranges(begins, np.searchsorted(owner, patient, "right") - begins)
    events = replace(dataset.events[index], owner=copy)
    is_other_care = ~np.array([answers_glucose(name) for name in dataset.rules.feature_names])
    events = events[is_other_care[events.feature] | (events.visible <= dataset.decisions["minute"][start][copy])]
    return events, events.visible


def _charted(
    rules: Rules, feature: str, copy: np.ndarray, minute: np.ndarray, value: np.ndarray, is_kept: np.ndarray
) -> Charted:
    return Events(copy, minute, minute, np.full(len(copy), rules.code(feature)), value)[is_kept], LONG_AGO
