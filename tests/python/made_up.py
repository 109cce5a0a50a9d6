"""Datasets of random events, for tests of the Python layer that need no warehouse."""

from dataclasses import replace

import numpy as np

from titrant.core.files import fingerprint
from titrant.tensors.dataset import Dataset
from titrant.tensors.events import Events
from titrant.warehouse.rules import default_rules

FEATURES = ["Bedside Glucose", "Creatinine", "pH", "Regular Insulin rate", "Propofol rate", "Vancomycin bolus"]


def rules_with(**settings):
    rules = default_rules()
    return replace(rules, settings=rules.settings | {name: str(value) for name, value in settings.items()})


def random_events(random, rules, patients, per_patient):
    """Ten days of events, with many ties in time and value, late results, and rates that stop."""
    count = patients * per_patient
    feature = random.choice([rules.code(name) for name in FEATURES], count, p=[0.4, 0.2, 0.2, 0.1, 0.02, 0.08])
    owner, minute = np.repeat(np.arange(patients), per_patient), random.integers(0, 240, count) * 60
    is_late = np.array(rules.features["waits_for_storetime"])[feature]
    visible = minute + np.array(rules.features["delay_minutes"])[feature] + is_late * random.integers(0, 600, count)
    events = Events(
        *(part.astype(np.int32) for part in (owner, minute, visible)),
        feature.astype(np.int16),
        random.integers(0, 4, count).astype(np.float32),
    )
    # A merged rate has one event a minute.
    repeat = np.where(rules.is_kind("rate")[feature], 0, np.arange(count))
    return events[np.unique([owner, feature, minute, repeat], axis=1, return_index=True)[1]].in_state_order()


def random_dataset(seed=0, patients=20, events_per_patient=150, **settings):
    """One episode per patient. A tenth of the patients are for validation, and a tenth for testing."""
    random, rules = np.random.default_rng(seed), rules_with(**settings)
    lengths = random.integers(1, 25, patients)
    patient = np.repeat(np.arange(patients, dtype=np.int32), lengths)
    step = np.concatenate([np.arange(1, length + 1) for length in lengths])
    minute = np.concatenate([np.sort(random.choice(480, length, replace=False)) * 30 for length in lengths])
    is_terminal = step == lengths[patient]
    rate = random.choice([0.0, 0.3, 1.0, 6.0], len(step))
    action = (random.random((len(step), 16)) * rules.possible(rate)).argmax(axis=1)
    decisions = {
        "decision_id": np.arange(len(step)),
        "patient": patient,
        "subject_id": 1000 + patient.astype(np.int64),
        "step": step,
        "minute": minute.astype(np.int32),
        "glucose_mg_dl": random.integers(50, 300, len(step)).astype(float),
        "old_rate": rate,
        "new_rate": rules.carried_out(action, rate, np.inf)[1],
        "rate_change": rules.doses[action],
        "action_id": action.astype(np.uint8),
        "reward": random.normal(size=len(step)) * ~is_terminal,
        "sojourn_minutes": (np.roll(minute, -1) - minute) * ~is_terminal,
        "is_terminal": is_terminal,
        "unlabelled_change": np.zeros(len(step), bool),
        "is_evaluation_start": step == 1,
        "age_years": 40.0 + patient,
        "is_female": patient % 2 == 0,
        "weight_kg": 60.0 + patient,
        "split": np.maximum(patient % 10 - 7, 0).astype(np.uint8),
    }
    events = random_events(random, rules, patients, events_per_patient)
    return Dataset(decisions, events, rules, fingerprint(seed, patients, events_per_patient, settings), None)


def bedside(glucose, trend, rate, last_running_rate=0):
    """States of checks that came an hour after the one before."""
    glucose, trend, rate, last = (
        np.atleast_1d(part).astype(float) for part in (glucose, trend, rate, last_running_rate)
    )
    return replace(
        random_dataset(patients=1).states,
        glucose_mg_dl=glucose,
        previous_glucose_mg_dl=glucose - trend,
        minutes_since_previous=np.full(len(rate), 60),
        rate=rate,
        is_first=np.zeros(len(rate), bool),
        last_running_rate=np.where(rate > 0, rate, last),
    )
