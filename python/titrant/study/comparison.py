"""Runs side by side: their results, and the settings in which they differ."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from titrant.core.config import flattened
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.evaluation.results import Results
from titrant.evaluation.stored import read_results
from titrant.presentation.render import as_html, as_text
from titrant.tensors.export import describe


@dataclass(frozen=True, repr=False)
class Comparison:
    results: dict[str, Results]
    differing: dict[str, list[Any]]
    """For each setting that differs, its value in each run; None where a run has no such setting."""

    def __repr__(self) -> str:
        return as_text("comparison.jinja", comparison=self)

    def _repr_html_(self) -> str:
        return as_html("comparison.jinja", comparison=self)


def compare(runs: Sequence[Run]) -> Comparison:
    names = [run.folder.resolve().name for run in runs]
    names = names if len(set(names)) == len(names) else [str(run.folder) for run in runs]
    if len({run.folder.resolve() for run in runs}) < max(len(runs), 2):
        raise TitrantError("Name two or more different runs.")
    results, settings = {}, []
    for name, run in zip(names, runs, strict=True):
        try:
            described, results[name] = describe(run), read_results(run.results)
        except TitrantError as error:
            raise TitrantError(f"{run.folder}: {error}") from None
        if results[name].dataset != described["digest"]:
            raise TitrantError(f"The data of {run.folder} changed after it was evaluated. Run `titrant run` there.")
        settings.append(_settings(run, results[name], described))
    shared_models = set.intersection(*(set(each.models) for each in results.values()))
    values = {key: [each.get(key) for each in settings] for key in sorted(set().union(*settings))}
    return Comparison(
        results,
        {
            key: each
            for key, each in values.items()
            if each.count(each[0]) < len(each)
            and (
                None not in each
                or not key.startswith("model ")
                or any(key.startswith(f"model {name}.") for name in shared_models)
            )
        },
    )


def _settings(run: Run, results: Results, described: dict[str, Any]) -> dict[str, Any]:
    """Training's settings are read from each model, since the evaluation's may be others."""
    own = {name: each for name, each in results.settings.items() if name not in ("vars", "training", "report")}
    models = {f"model {name}": _of_model(run.models / folder) for name, folder in results.models.items()}
    simulator = (described["simulated"] or {}).get("config", {})
    return flattened({"vars": described["rules"]["settings"], **own, **models, "simulator": simulator})


def _of_model(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        settings = json.loads((folder / "settings.json").read_bytes())
        return {"seed": settings["seed"], **settings["training"], **settings.get("discounts", {})}
    return {}
