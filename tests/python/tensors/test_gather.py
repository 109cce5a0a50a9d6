"""The vectorised states against a row-by-row reading of the rules."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from made_up import random_dataset
from titrant import TitrantError


def state_by_the_book(dataset, row):
    rules, decision = dataset.rules, {name: column[row] for name, column in dataset.decisions.items()}
    kinds, now = rules.features["kind"], decision["minute"]
    own = dataset.events[(dataset.events.owner == decision["patient"]) & (dataset.events.visible <= now)]
    seen = sorted(zip((now - own.minute).tolist(), own.feature.tolist(), own.value.tolist(), strict=True))

    latest = {code: value for _, code, value in reversed(seen) if kinds[code] == "rate"}
    active = [(0, code, value) for code, value in sorted(latest.items()) if value > 0]
    ranked, newer = [], Counter()
    for age, code, value in (event for event in seen if event[0] <= 7 * 24 * 60):
        newer[code] += 1
        is_top = kinds[code] != "measurement" or (code == rules.code("Bedside Glucose") and newer[code] <= 24)
        ranked.append((1 if is_top else newer[code], age, code, value))
    room = int(rules.number("state_max_events")) - 3 - len(active)
    kept = sorted((event[1:] for event in sorted(ranked)[:room]), key=lambda event: (-event[0], *event[1:]))

    static = [("age", 0, decision["age_years"]), ("gender", 0, decision["is_female"])]
    static.append(("patientweight", 0, decision["weight_kg"]))
    return static + [(rules.feature_names[code], age, value) for age, code, value in kept + active]


@pytest.mark.parametrize(("seed", "events", "cap"), [(0, 5, 400), (1, 150, 60), (2, 150, 12), (3, 900, 400)])
def test_batched_states_follow_the_rules(seed, events, cap):
    dataset = random_dataset(seed, patients=10, events_per_patient=events, state_max_events=cap)
    batch, names = dataset.states.events, dataset.rules.feature_names
    assert events < 10 or (batch.length == cap).any()
    for row, (feature, minutes, value, length) in enumerate(zip(*(part.tolist() for part in batch), strict=True)):
        state = [(names[code], age, amount) for code, age, amount in zip(feature, minutes, value, strict=True)]
        assert state[:length] == state_by_the_book(dataset, row)
        assert set(feature[length:]) <= {-1}


def test_one_state_by_its_id():
    dataset = random_dataset(state_max_events=40)
    assert dataset.state(77) == state_by_the_book(dataset, 77)
    with pytest.raises(TitrantError, match="no decision with that decision_id"):
        dataset.state(10**9)


def test_a_patient_with_no_event_has_the_static_entries_alone():
    dataset = random_dataset()
    assert [name for name, _, _ in replace(dataset, events=dataset.events[:0]).state(0)] == [
        "age",
        "gender",
        "patientweight",
    ]


def test_each_event_is_news_once_to_the_first_decision_that_may_see_it():
    dataset = random_dataset(4)
    news, minute, patient = (
        dataset.states.chart.news(dataset.rules, slice(None)),
        dataset.states.minute,
        dataset.decisions["patient"],
    )
    expected = []
    for owner, at, visible, feature in zip(
        *(getattr(dataset.events, name) for name in ("owner", "minute", "visible", "feature")), strict=True
    ):
        rows = np.flatnonzero(patient == owner)
        if minute[rows[0]] - 7 * 24 * 60 <= visible <= minute[rows[-1]]:
            expected.append((rows[minute[rows] >= visible][0], at, feature))
    assert sorted(zip(news.owner, news.minute, news.feature, strict=True)) == sorted(expected)
