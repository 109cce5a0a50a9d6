"""Trains every combination of some settings, and lets the best on validation patients join the run."""

import math
import shutil
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from titrant.core.choices import Discount
from titrant.core.config import StudyConfig, Training
from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint, write_json
from titrant.core.outputs import SWEEP, guard
from titrant.core.progress import log
from titrant.core.run import Run
from titrant.evaluation.choice import best_within_limit
from titrant.evaluation.results import Result, Screened
from titrant.presentation.render import as_html, as_text
from titrant.study.candidates import answers, train_seeds
from titrant.study.names import name_for
from titrant.study.train import Trainer, refuse_unknown_settings
from titrant.tensors.dataset import Dataset

_MOST_MODELS = 1000


class SweepConfig(StudyConfig):
    seeds: int = Field(3, ge=1, le=100)
    sweep: list[dict[str, Any]] = Field(min_length=1)
    """Each entry names `algo` and any settings of training. A list of values is swept."""

    @field_validator("sweep", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, Mapping) else given


class Contender(Result):
    settings: dict[str, Any]
    by_seed: list[Screened]

    @property
    def mean(self) -> Screened:
        fields = [each.model_dump() for each in self.by_seed]
        means = {name: np.mean([each[name] for each in fields]) for name in ("effective_episodes", "extrapolation")}
        outcomes = {name: np.mean([each.outcomes[name] for each in self.by_seed]) for name in fields[0]["outcomes"]}
        return Screened(**fields[0] | means | {"outcomes": outcomes})


class Sweep(Result):
    """What a sweep found. The figures are of validation patients."""

    synthetic: bool
    simulated: bool
    winner: str | None
    most_lows: float
    contenders: dict[str, Contender]

    def __repr__(self) -> str:
        return as_text("sweep.jinja", sweep=self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return as_html("sweep.jinja", sweep=self)


def sweep(run: Run, dataset: Dataset, config: SweepConfig) -> Sweep:
    """Models are kept in RUN/sweeps as they finish, so a rerun or a larger sweep trains only what is missing."""
    study = StudyConfig(**{name: getattr(config, name) for name in StudyConfig.model_fields})
    shelf = Run(run.folder / "sweeps")
    judge, plans = Trainer(run, dataset, study, shelf), list(_combinations(config))
    trainers = [_trainer_for(judge, each) for each in plans]  # Every setting is checked before anything trains.
    if not (judge.nuisance_models.trial_key and len(judge.screening.episodes("validation"))):
        raise TitrantError(
            "A sweep is judged by a virtual trial. That needs DuckDB, evaluation.trial_patients above 0, and "
            "validation patients with a decision on insulin."
        )
    guard(path := shelf.folder / f"sweep-{fingerprint(config.model_dump(mode='json'))[:8]}.json", SWEEP)
    contenders, models = {}, {}
    for place, (plan, trainer) in enumerate(zip(plans, trainers, strict=True), start=1):
        log.info("Sweeping: setting %d of %d", place, len(plans))
        discount = Discount(plan.get("discount", Discount.SMDP))
        name = trainer.unique_name(plan["algo"], discount)
        models[name] = train_seeds(trainer, plan["algo"], discount, name)
        by_seed = [judge.screening.screen(model, answers(dataset, model)) for model in models[name]]
        contenders[name] = Contender(settings=plan, by_seed=[*filter(None, by_seed)])
    winner = best_within_limit({name: each.mean for name, each in contenders.items()}, study)
    for model in models[winner] if winner else ():
        name_for(run, model.settings, winner)
        if not (target := run.models / model.folder.name).exists():
            shutil.copytree(model.folder, scratch := shelf.folder / ".winner.partial", dirs_exist_ok=True)
            run.models.mkdir(exist_ok=True)
            scratch.rename(target)
    found = Sweep(**dataset.origin.flags, winner=winner, most_lows=study.choice.most_lows, contenders=contenders)
    write_json(path, found.model_dump(mode="json"))
    return found


def _combinations(config: SweepConfig) -> Iterator[dict[str, Any]]:
    grids = [{name: each if isinstance(each, list) else [each] for name, each in grid.items()} for grid in config.sweep]
    if (count := config.seeds * sum(math.prod(map(len, grid.values())) for grid in grids)) > _MOST_MODELS:
        raise TitrantError(f"This sweep would train {count:,} models, and the limit is {_MOST_MODELS:,}.")
    for grid in grids:
        if "algo" not in grid or not all(grid.values()) or any(None in values for values in grid.values()):
            raise TitrantError(
                "Each entry of `sweep` needs an `algo`, and a value or a list of values for each setting."
            )
        yield from (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def _trainer_for(judge: Trainer, plan: dict[str, Any]) -> Trainer:
    given = {name: value for name, value in plan.items() if name not in ("algo", "discount")}
    if plan.get("discount", Discount.SMDP) not in list(Discount):
        raise TitrantError("The discount must be mdp or smdp.")
    trainer = judge.changed(**given)
    if other := given.keys() - Training.model_fields.keys() - (trainer.config.training.model_extra or {}).keys():
        raise TitrantError(f"{min(other)} is no setting of training, so it cannot be swept. Give it outside `sweep`.")
    refuse_unknown_settings(judge.run, trainer.config.training, plan["algo"], given)
    trainer.unique_name(plan["algo"], Discount.SMDP)
    return trainer
