"""Values policies and writes results.json."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint, write_json
from titrant.core.outputs import RECOMMENDATIONS, RESULTS, guard
from titrant.core.plugins import code_digest, find
from titrant.core.progress import log
from titrant.core.rules import SPLITS
from titrant.core.users_code import users_code_digest
from titrant.evaluation.by_group import outcomes_by_group
from titrant.evaluation.choice import chosen_among, steers_to, tested
from titrant.evaluation.cloning import cloning_metrics
from titrant.evaluation.confounding import charted_strengths
from titrant.evaluation.estimates import Assessment, Evaluator, differences
from titrant.evaluation.estimators import Estimator
from titrant.evaluation.intervals import LEVEL
from titrant.evaluation.per_decision import write_recommendations
from titrant.evaluation.results import LOGGED, TRIAL, Recommendation, Refusal, Results
from titrant.evaluation.safety import audit
from titrant.evaluation.stored import read_results
from titrant.evaluation.verdict import best_supported
from titrant.policies import YARDSTICKS
from titrant.presentation.render import as_text
from titrant.study.candidates import Candidate, answers, candidates, overlap_with
from titrant.study.names import newest_clone
from titrant.study.train import Trainer, refuse_unknown_settings
from titrant.study.truth import true_performance, truth_key
from titrant.tensors.states import Policy, require_policy
from titrant.tensors.store import content_digest


def evaluate(trainer: Trainer, at_hand: Mapping[str, Policy], own_estimators: Sequence[Any] = ()) -> Results:
    """Write and return the results. They are the first seed's; the other seeds show how far training moves them."""
    run, dataset, config = trainer.run, trainer.dataset, trainer.config
    estimators = [each if isinstance(each, Estimator) else find(Estimator, each)() for each in own_estimators]
    refuse_unknown_settings(run, config.training)
    guard(run.results, RESULTS)
    guard(run.recommendations, RECOMMENDATIONS)
    policies, left_out = candidates(trainer, at_hand)
    first = {name: seeds[0] for name, seeds in policies.items()}
    inputs = fingerprint(
        [code_digest(), users_code_digest(*map(type, estimators)), *map(repr, estimators), truth_key(dataset, config)],
        [
            dataset.digest,
            content_digest(dataset.decisions | dataset.steps),
            trainer.nuisance_models.trial_key,
            dataset.outcomes,
            dataset.groups,
            dataset.origin,
            left_out,
        ],
        {
            name: [(each.model and each.model.folder.name, each.kept) for each in seeds]
            for name, seeds in policies.items()
        },
        config.model_dump(mode="json", exclude={"vars", "report"}),
    )
    # A kill between the two writes leaves recommendations that belong to other results.
    earlier = None
    with suppress(TitrantError, FileNotFoundError):
        earlier = read_results(run.results)
        if (earlier.inputs, earlier.recommendations_sha256) == (inputs, _checksum(run.recommendations)):
            return earlier

    probabilities = {name: each.probabilities(dataset) for name, each in first.items()}
    overlap = {
        name: 0 if each.model else each.kept.get("overlap") for name, each in first.items() if each.model or each.file
    }
    evaluator = trainer.nuisance_models.evaluator(estimators)
    screened = {
        name: figures
        for name, each in first.items()
        if name not in YARDSTICKS and not overlap.get(name) and (figures := each.screened(trainer, probabilities[name]))
    }
    chosen, found = chosen_among(screened, config), {LOGGED: evaluator.clinicians}
    recommendation = Recommendation(
        candidates=screened, refusals=[Refusal.NONE_WITHIN_LIMIT if screened else Refusal.NO_TRIAL]
    )
    trials = {}
    for name, each in first.items():
        log.info("Estimating: %s", name)
        trial = trials[name] = each.trial(trainer)
        found[name] = evaluator.assess(name, probabilities[name], trial, has_seen_test_patients=bool(overlap.get(name)))
        if name == chosen:
            recommendation = tested(screened, name, evaluator, found[name], trial, config).model_copy(
                update={"steers_to_mg_dl": steers_to(dataset.states, probabilities[name])}
            )
    met = (
        earlier.recommendation.tested
        if earlier and earlier.recommendation and earlier.dataset == dataset.digest
        else []
    )
    now = [content_digest({"": probabilities[chosen].argmax(axis=1)})] if chosen else []
    recommendation = recommendation.model_copy(update={"tested": list(dict.fromkeys(met + now))})
    by_seed = _values_by_seed(trainer, policies, found)
    fields = result_fields(trainer, evaluator, first, probabilities, found, dataset.rows("test"))
    write_recommendations(
        run.recommendations, dataset, probabilities, {name: each.state_values for name, each in found.items()}
    )
    results = with_notes(
        Results(
            **fields,
            recommended_policy=None if recommendation.refusals else chosen,
            recommendation=recommendation,
            overlap=overlap,
            values_by_seed=by_seed,
            training_seeds={name: len(policies[name]) for name in fields["models"]},
            left_out=left_out,
            inputs=inputs,
            recommendations_sha256=_checksum(run.recommendations),
        )
    )
    if leading := results.leading_policy:
        groups = outcomes_by_group(found[leading], trials[leading], evaluator, dataset, config)
        results = results.model_copy(update={"outcomes_by_group": list(groups)})
    write_json(run.results, results.model_dump(mode="json"))
    return results


def result_fields(
    trainer: Trainer,
    evaluator: Evaluator,
    policies: Mapping[str, Candidate],
    probabilities: Mapping[str, np.ndarray],
    found: Mapping[str, Assessment],
    test: np.ndarray,
) -> dict[str, Any]:
    """Return what an evaluation and a validation both hold. `test` has the rows that no policy has learned from."""
    dataset, config, nuisance_models = trainer.dataset, trainer.config, trainer.nuisance_models
    models = {name: each.model for name, each in policies.items() if each.model}
    clone = newest_clone(models.items())
    log.info("Rolling the policies out" if truth_key(dataset, config) else "Writing the results")
    truths = {LOGGED: true_performance(None, dataset, config)} | {
        name: each.truth(trainer) for name, each in policies.items()
    }
    descriptions = {
        name: (each.model.settings if each.model else each.kept).get("description") for name, each in policies.items()
    }
    return {
        **dataset.origin.flags,
        "patients": {split: dataset.patient_count(split) for split in SPLITS},
        "decisions": len(dataset),
        "dataset": dataset.digest,
        "reward": dataset.rules.settings["reward"],
        "discount": config.evaluation.discount if dataset.rules.is_discounted else "none",
        "interval_level": LEVEL,
        "notes": [],
        "cloning": cloning_metrics(dataset, probabilities[clone][test] if clone else None, test) | {"model": clone},
        "observed_return": found[LOGGED].value.value,
        "recommended": evaluator.recommended,
        "best_supported": best_supported(
            each.value for each in found.values() if each.estimator == evaluator.recommended
        ),
        "estimates": [value for each in found.values() for value in each.values.values()],
        "outcome_estimates": [entry for each in found.values() for entry in each.outcomes.entries],
        "outcomes_by_fqe": [entry for each in found.values() for entry in each.outcomes.by_fqe],
        "trial_check": evaluator.outcomes.checks,
        "differences": differences(found),
        "charted_strengths": charted_strengths(
            nuisance_models.dynamics[0], nuisance_models.records.held_out(0), config.seed
        ),
        "behaviour_model": evaluator.behaviour_calibration,
        "safety": {name: audit(dataset, each, test) for name, each in {LOGGED: None, **probabilities}.items()},
        "truth": {name: truth for name, truth in truths.items() if truth},
        "models": {name: model.folder.name for name, model in models.items()},
        "descriptions": {name: text for name, text in descriptions.items() if text},
        "own_estimators": evaluator.own,
        "settings": config.model_dump(mode="json"),
    }


def with_notes(results: Results) -> Results:
    return results.model_copy(update={"notes": [*filter(None, as_text("notes.jinja", results=results).splitlines())]})


def evaluate_one(trainer: Trainer, policy: Policy) -> dict[str, Any]:
    """Give a policy the figures that it would have in the run. results.json is left alone."""
    require_policy(policy)
    dataset = trainer.dataset
    probabilities = answers(dataset, policy)
    overlap = overlap_with(policy, dataset)
    found = trainer.nuisance_models.evaluator().assess(
        "policy", probabilities, trainer.nuisance_models.trial(policy), has_seen_test_patients=bool(overlap)
    )
    return {
        **{name: each.model_dump(mode="json") for name, each in found.values.items()},
        "recommended": found.estimator,
        "outcomes": {each.outcome: each.model_dump(mode="json") for each in found.outcomes.entries},
        "safety": audit(dataset, probabilities),
        "overlap": overlap,
        **dataset.origin.flags,
    }


def _values_by_seed(
    trainer: Trainer, policies: Mapping[str, list[Candidate]], first: Mapping[str, Assessment]
) -> dict[str, list[float | None]]:
    """Each round refits the estimators' networks, and takes each model's next seed if it has one."""
    values = {name: [each.value.value] for name, each in first.items()}
    for place in range(1, max(trainer.config.seeds, *map(len, policies.values()))):
        again = trainer.changed(seed=trainer.config.seed + place)
        evaluator = again.nuisance_models.evaluator()
        values[LOGGED].append(evaluator.clinicians.value.value)
        for name, seeds in policies.items():
            candidate, estimator = seeds[place % len(seeds)], first[name].estimator
            trial = candidate.trial(again) if estimator == TRIAL else {}
            found = evaluator.assess(name, candidate.probabilities(trainer.dataset), trial).values.get(estimator)
            values[name].append(found.value if found else None)
    return values


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
