"""The names of a run's models. A name stands for one model of one dataset, with its repeats under later seeds."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.rules import Rules
from titrant.core.run import Run
from titrant.evaluation.results import LOGGED
from titrant.evaluation.stored import read_results
from titrant.policies import BASELINES
from titrant.policies.table import DosingTable
from titrant.policies.table_file import parse_table
from titrant.policies.trained import CLONING, ESTIMATORS_NETWORKS, WEIGHTS_FILE, FeedbackModel, Trained
from titrant.presentation.wording import POLICY_NAMES
from titrant.tensors.states import Policy
from titrant.tensors.store import read_arrays

_RECIPE = ("algo", "policy", "training", "discounts", "valued_under", "support", "first_seed", "code", "users_code")


class Stored(NamedTuple):
    folder: Path
    settings: dict[str, Any]

    @property
    def is_rule(self) -> bool:
        """Whether it is a feedback rule, which has no network."""
        return "rule" in self.settings


def read_policy(folder: Path, device: Any = "cpu") -> Trained:
    description = read_arrays(folder / WEIGHTS_FILE, description_only=True)[1]
    if Stored(folder, description["settings"]).is_rule:
        return FeedbackModel(folder, description["settings"], Rules(**description["rules"]))
    from titrant.algorithms.models import Model  # A rule need not wait for torch to load.

    return Model.read_policy(folder, device)


def stored_policies(run: Run) -> list[Stored]:
    """Return every finished model that is a policy, the oldest first."""
    files = sorted(run.models.glob(f"*/{WEIGHTS_FILE}"), key=lambda file: (file.stat().st_mtime_ns, file))
    models = (Stored(file.parent, read_arrays(file, description_only=True)[1]["settings"]) for file in files)
    return [model for model in models if model.settings["algo"] not in ESTIMATORS_NETWORKS]


def named_models(run: Run, dataset: str) -> dict[str, list[Stored]]:
    """Return the models of this dataset by name, one for each seed."""
    models = [model for model in stored_policies(run) if model.settings["dataset"] == dataset]
    names = {recipe(model.settings): model.settings["name"] for model in models if "name" in model.settings}
    # The first release stored no names, and results.json says what it called each model.
    with suppress(TitrantError):
        called = {folder: name for name, folder in read_results(run.results).models.items()}
        names |= {recipe(each.settings): called[each.folder.name] for each in models if each.folder.name in called}
    by_name: dict[str, dict[int, Stored]] = {}
    for model in models:
        fallback = model.folder.name if model.settings["policy"] in names.values() else model.settings["policy"]
        name = model.settings.get("name") or names.setdefault(recipe(model.settings), fallback)
        by_name.setdefault(name, {})[model.settings["seed"]] = model
    return {name: [by_seed[seed] for seed in sorted(by_seed)] for name, by_seed in sorted(by_name.items())}


def newest_clone(models: Iterable[tuple[str, Stored]]) -> str | None:
    """Return the name of the cloning model that was trained last, which stands for the clinicians in figures."""
    clones = {name: each.folder / WEIGHTS_FILE for name, each in models if each.settings["algo"] == CLONING}
    return max(clones, key=lambda name: clones[name].stat().st_mtime_ns, default=None)


def name_for(run: Run, settings: dict[str, Any], wanted: str | None) -> str:
    """Return the name of a model that is about to be trained: the one asked for, or else the first that is free."""
    taken = {name.lower(): None for name in added_names(run)} | {
        name.lower(): (name, recipe(models[0].settings))
        for name, models in named_models(run, settings["dataset"]).items()
    }

    def is_free(name: str) -> bool:
        return taken.get(name.lower(), mine := (name, recipe(settings))) == mine

    if wanted is None:
        return next(filter(is_free, (settings["policy"] + f"-{number}" * (number > 1) for number in count(1))))
    check_name(wanted)
    if not is_free(wanted):
        raise TitrantError(
            f"This run already has a policy named {wanted}, made with other settings or other code. Choose another "
            f"name, or delete that one from {run.models} or {run.policies}."
        )
    return wanted


def check_name(name: Any) -> None:
    """A name is part of a file's name, so it is kept to what every file system allows."""
    if not (isinstance(name, str) and re.fullmatch(r"\w([\w .+-]{0,48}\w)?", name)):
        raise TitrantError("A name has up to 50 letters and digits, with spaces, dots, + or - between them.")
    if name.lower() in (LOGGED, *BASELINES, *ESTIMATORS_NETWORKS, *(each.lower() for each in POLICY_NAMES.values())):
        raise TitrantError(f"The name {name} is kept for titrant's own use. Choose another.")


def added_names(run: Run) -> list[str]:
    return sorted(file.stem for file in run.policies.glob("*.safetensors"))


def stored_table(run: Run, name: str) -> DosingTable | None:
    """Return an added policy if it is a dosing table, which the run keeps whole."""
    text = read_arrays(run.policies / f"{name}.safetensors", description_only=True)[1].get("table")
    return parse_table(text, name) if text else None


def policy_named(run: Run, dataset: str, name: str) -> Policy:
    """Return a model, a dosing table or a baseline of the run."""
    models, added = named_models(run, dataset), added_names(run)
    if name in models:
        return read_policy(models[name][0].folder)
    if name in BASELINES:
        return BASELINES[name]
    if name not in added:
        raise TitrantError(f"This run has no policy named {name}. It has {', '.join([*models, *added, *BASELINES])}.")
    if not (table := stored_table(run, name)):
        raise TitrantError(f"The run keeps only the answers of {name}. Give its model's folder or module:function.")
    return table


def recipe(settings: dict[str, Any]) -> str:
    return fingerprint([settings.get(name) for name in _RECIPE])
