"""Compares the two encoders on one run's data."""

from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Any

from titrant.core.config import StudyConfig
from titrant.core.files import write_json
from titrant.core.outputs import COMPARISON, guard
from titrant.core.run import Run
from titrant.evaluation.cloning import cloning_metrics
from titrant.policies.trained import CLONING
from titrant.study.candidates import answers
from titrant.study.train import Trainer, refuse_unknown_settings
from titrant.study.truth import true_performance
from titrant.tensors.dataset import Dataset

_ENCODERS = ("paper", "episode")


def compare(run: Run, dataset: Dataset, config: StudyConfig) -> tuple[dict[str, Any], Path]:
    """Return each measure's value by encoder and seed. One critic values every policy, so that only they differ."""
    refuse_unknown_settings(run, config.training)
    apart = Run(run.folder / "encoders")  # Its many models are not the study's, and stay out of `evaluate`.
    guard(path := apart.folder / "comparison.json", COMPARISON)
    apart.create()
    trainer = Trainer(apart, dataset, config.changed(trial_patients=0))
    models = {
        f"{encoder} {algo} {repeat}": trainer.changed(encoder=encoder).policy(algo, repeat=repeat)
        for repeat, encoder, algo in product(range(config.seeds), _ENCODERS, ("bc", "iql"))
    }
    probabilities = {name: answers(dataset, model) for name, model in models.items()}
    evaluator = trainer.nuisance_models.evaluator()
    values = {name: evaluator.assess(name, each, {}).value for name, each in probabilities.items()}
    test = dataset.rows("test")
    measures: dict[str, dict[str, list[float | None]]] = {encoder: defaultdict(list) for encoder in _ENCODERS}
    for name, model in models.items():
        algo, results = model.settings["algo"], measures[model.settings["training"]["encoder"]]
        if algo == CLONING:
            for kind, auroc in cloning_metrics(dataset, probabilities[name][test], test)["auroc"].items():
                results[f"AUROC {kind}"].append(auroc)
        results[f"{algo}: value by FQE"].append(values[name].value)
        results[f"{algo}: that is supported"].append(float(values[name].supported))
        if truth := true_performance(model, dataset, config):
            results[f"{algo}: simulated truth"].append(truth.value)
            results[f"{algo}: its standard error"].append(truth.standard_error)
    comparison = {**dataset.origin.flags, "encoders": measures}
    write_json(path, comparison)
    return comparison, path
