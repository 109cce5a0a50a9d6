"""Every measure, for real patients beside a sample."""

from typing import Any

import numpy as np

from titrant.core.errors import TitrantError
from titrant.scenarios.check.cells import FEWEST_PATIENTS, is_telling, patient_count
from titrant.scenarios.check.classifier import FEWEST_PATIENTS_A_SIDE, MOST_STAYS_A_SIDE, controls, real_or_synthetic
from titrant.scenarios.check.cloning import train_on_synthetic
from titrant.scenarios.check.correlations import autocorrelations, correlations
from titrant.scenarios.check.marginals import action_shares, marginals
from titrant.scenarios.check.nearest import nearest_training_patient
from titrant.scenarios.check.response import response_to_treatment
from titrant.scenarios.check.series import variable_of_interest
from titrant.scenarios.records import Records


def compare(training: Records, held_out: Records, synthetic: Records, seed: int) -> dict[str, Any]:
    """Return aggregates that are ready for JSON. `training` is what the model was fitted on.

    With few held-out patients, the descriptions pool them with the training ones. The classifier, the clones and the
    distances never do, as that would reward memorising.
    """
    sets = {"training": training, "held_out": held_out, "synthetic": synthetic}
    for name, records in sets.items():
        _refuse_unusable(name.replace("_", "-"), records, training)
    everyone = Records.joined([training, held_out])
    is_pooled = patient_count(held_out.patient) < FEWEST_PATIENTS_A_SIDE
    real = everyone if is_pooled else held_out
    classifier = real_or_synthetic(held_out, synthetic, seed)
    return {
        "domain": training.domain.name,
        "variable_of_interest": variable_of_interest(training.domain),
        "fewest_patients": FEWEST_PATIENTS,
        "patients": {
            name: None if is_telling(each.patient) else patient_count(each.patient) for name, each in sets.items()
        },
        "is_pooled": is_pooled,
        "marginals": marginals(real, synthetic),
        "actions": action_shares(real, synthetic),
        "correlations": correlations(real, synthetic),
        "autocorrelations": autocorrelations(real, synthetic),
        "response": response_to_treatment(real, synthetic),
        # With as many stays as the test has, the controls show its power.
        "classifier": classifier | controls(everyone, seed, classifier["stays_a_side"] or MOST_STAYS_A_SIDE),
        "cloning": train_on_synthetic(training, held_out, synthetic, seed),
        "nearest": nearest_training_patient(training, held_out, synthetic, seed),
    }


def _refuse_unusable(name: str, records: Records, training: Records) -> None:
    if len({each.domain.model_dump_json(exclude={"name", "most_steps"}) for each in (records, training)}) > 1:
        raise TitrantError(f"The {name} records are not of the training records' domain, so they cannot be compared.")
    if any(np.isinf(values).any() for values in (records.static, records.observations, records.minutes_to_next)):
        raise TitrantError(f"The {name} records hold an infinite value.")
