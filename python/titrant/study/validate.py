"""External validation: one run's policies, unchanged, on all the patients of another."""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numpy as np

from titrant.core.config import StudyConfig
from titrant.core.errors import MissingError, TitrantError
from titrant.core.progress import log
from titrant.core.rules import STATIC_FEATURES
from titrant.core.run import Run
from titrant.evaluation.behaviour import reliability
from titrant.evaluation.by_group import outcomes_by_group
from titrant.evaluation.choice import steers_to, tested
from titrant.evaluation.results import LOGGED, GroupOutcome, Recommendation, Refusal, Results, Validation
from titrant.evaluation.stored import read_results
from titrant.evaluation.traits import compare_traits
from titrant.policies import BASELINES
from titrant.policies.overlap import met_patients
from titrant.study.candidates import Candidate, candidates
from titrant.study.evaluate import result_fields, with_notes
from titrant.study.train import Trainer
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy


def validate(
    run: Run, dataset: Dataset, other: Run, theirs: Dataset, config: StudyConfig, at_hand: Mapping[str, Policy]
) -> Results:
    """The estimators are fitted to the other hospital, and are kept in its run, since they are made of its records."""
    if theirs.digest == dataset.digest:
        raise TitrantError("Both runs hold the same records. A validation needs another hospital's.")
    if not theirs.decisions["is_evaluation_start"].any():
        raise TitrantError(f"No patient of {other.folder} has a glucose check with insulin running.")
    dataset.rules.refuse_other_actions(theirs.rules, f"The run {run.folder}")
    found_here, stale = candidates(Trainer(run, dataset, config), at_hand)
    # Stored answers are of this run's patients, so only a policy that is itself at hand can travel.
    policies = {
        name: Candidate(each[0].policy, None, each[0].model) for name, each in found_here.items() if each[0].policy
    }
    trainer, everyone, home = Trainer(other, theirs, config), np.arange(len(theirs)), _results_of(run, dataset)
    probabilities = {name: each.probabilities(theirs) for name, each in policies.items()}
    shared = met_patients(dataset, theirs)
    overlap = {name: shared for name in policies if name not in BASELINES}

    evaluator, chosen = trainer.nuisance_models.evaluator(is_external=True), home and home.recommended_policy
    found, sites = {LOGGED: evaluator.clinicians}, list[GroupOutcome]()
    recommendation = Recommendation(candidates={}, refusals=[Refusal.NONE_AT_HOME])
    groups = list[GroupOutcome]()
    for name, each in policies.items():
        log.info("Validating: %s", name)
        trial = each.trial(trainer)
        found[name] = evaluator.assess(name, probabilities[name], trial, has_seen_test_patients=bool(overlap.get(name)))
        sites += outcomes_by_group(found[name], trial, evaluator, theirs, config, only="site")
        if name == chosen and trial:
            groups += outcomes_by_group(found[name], trial, evaluator, theirs, config)
            recommendation = tested({}, name, evaluator, found[name], trial, config).model_copy(
                update={"steers_to_mg_dl": steers_to(theirs.states, probabilities[name])}
            )
    fields = result_fields(trainer, evaluator, policies, probabilities, found, everyone)
    clone, settings = fields["cloning"]["model"], (dataset.rules.settings, theirs.rules.settings)
    validation = Validation(
        folder_digest=_digest(other),
        trained_on=dataset.origin,
        traits=compare_traits(dataset, theirs),
        missing_features=sorted(_recorded(dataset) - _recorded(theirs)),
        differing_vars={
            name: (value, settings[1][name])
            for name, value in settings[0].items()
            if settings[1].get(name, value) != value
        },
        cloning_at_home=home.cloning if home and home.cloning.get("model") == clone else {},
        cloning_reliability=reliability(theirs, probabilities[clone], everyone) if clone else {},
        sites=sites,
    )
    return with_notes(
        Results(
            **fields | {"patients": {"train": 0, "validation": 0, "test": theirs.patient_count()}},
            recommended_policy=None if recommendation.refusals else recommendation.chosen,
            recommendation=recommendation,
            outcomes_by_group=groups,
            overlap=overlap,
            values_by_seed={name: [each.value.value] for name, each in found.items()},
            training_seeds=dict.fromkeys(fields["models"], 1),
            left_out=sorted({*stale, *found_here.keys() - policies.keys()}),
            validation=validation,
        )
    )


def refuse_to_replace_another(stored: Path, other: Run, theirs: Dataset) -> None:
    """A validation's folder has the other run's last name alone, which two runs can share."""
    if not stored.exists() or (before := read_results(stored)).dataset == theirs.digest:
        return
    if before.validation and before.validation.folder_digest != _digest(other):
        raise TitrantError(f"{stored.parent} holds a validation on another run of that name. Move it, or delete it.")


def _digest(run: Run) -> str:
    return sha256(bytes(run.folder.resolve())).hexdigest()[:16]


def _results_of(run: Run, dataset: Dataset) -> Results | None:
    with suppress(MissingError):
        return results if (results := read_results(run.results)).dataset == dataset.digest else None
    return None


def _recorded(dataset: Dataset) -> set[str]:
    return {dataset.rules.feature_names[code] for code in np.unique(dataset.events.feature)} - {*STATIC_FEATURES}
