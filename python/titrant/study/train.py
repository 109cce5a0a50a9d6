"""Trains a model, or finds it already trained, and decides which epoch of it is kept."""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from titrant.algorithms.algorithm import Algorithm, Batch
from titrant.algorithms.loop import Job, fit
from titrant.algorithms.models import Model, acting_code, save_model, with_settings
from titrant.core.choices import Discount
from titrant.core.config import Discounts, Settings, StudyConfig, Training
from titrant.core.errors import TitrantError, did_you_mean
from titrant.core.files import fingerprint
from titrant.core.plugins import built_in, code_digest, find, reference_to, short_name
from titrant.core.rules import Rules
from titrant.core.run import Run
from titrant.core.users_code import PYTHON, users_code_digest
from titrant.evaluation.critic import LinearCritic
from titrant.evaluation.features import Features
from titrant.evaluation.returns import start_rows
from titrant.networks.device import chosen_device
from titrant.networks.encoder import Encoder
from titrant.networks.heads import Outputs
from titrant.policies.trained import WEIGHTS_FILE, Trained, save_trained
from titrant.study.feedback_search import FeedbackSearch
from titrant.study.names import name_for, read_policy, recipe, stored_policies
from titrant.study.nuisance_models import NuisanceModels
from titrant.study.screening import Screening
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import as_probabilities

Score = Callable[[Outputs, Batch], float]


class Trainer:
    """Trains on one run's dataset with one set of settings."""

    def __init__(self, run: Run, dataset: Dataset, config: StudyConfig, shelf: Run | None = None) -> None:
        _refuse_cheap_death(dataset.rules, config.discounts)
        self.run, self.dataset, self.config = run, dataset, config
        self.device = chosen_device(config.device)
        self._validation, self.nuisance_models = dataset.rows("validation"), NuisanceModels(run, dataset, config)
        self.screening, self.shelf = Screening(self.nuisance_models, dataset, config), shelf or run
        """The run that keeps the models. A sweep has one of its own, so that its candidates are not evaluated."""

    def changed(self, **settings: Any) -> "Trainer":
        return Trainer(self.run, self.dataset, self.config.changed(**settings), self.shelf)

    def policy(
        self, algo: Any, discount: Discount = Discount.SMDP, name: str | None = None, repeat: int = 0
    ) -> Trained:
        """`algo` is an `Algorithm`, its class, or its name. Each `repeat` has the next seed, and the same name."""
        if not self.dataset.can_train:
            raise TitrantError(
                "There are too few patients to split into training, validation and test: the cohort has "
                f"{self.dataset.patient_count()}. Ten are enough, unless validation_percent or test_percent is "
                "lowered. `titrant validate` can still try another run's policies on them."
            )
        seeded = self.changed(seed=self.config.seed + repeat)
        algorithm, settings = self._planned(algo, discount)
        with self.run.locked():
            settings |= {"seed": seeded.config.seed, "name": name_for(self.shelf, settings, name)}
            if not isinstance(algorithm, Algorithm):
                return seeded._searched(settings)
            return seeded._trained(settings, algorithm, self.dataset.step_discounts(discount, self.config.discounts))

    def unique_name(self, algo: Any, discount: Discount) -> str:
        """Return a name that these settings and this code always have, and no others."""
        settings = self._planned(algo, discount)[1]
        return f"{settings['policy'][:40]}-{recipe(settings)[:5]}"

    def _planned(self, algo: Any, discount: Discount) -> tuple[Any, dict[str, Any]]:
        own, kind = algo.model_dump(exclude_unset=True) if isinstance(algo, Settings) else {}, _kind_of(algo)
        if clash := kind.model_fields.keys() & Training.model_fields.keys():
            raise TitrantError(f"{min(clash)} is a setting of all training. Give the algorithm's own another name.")
        algorithm = with_settings(kind, (self.config.training.model_extra or {}) | own)
        return algorithm, {
            "algo": reference_to(kind),
            **(self._settings(algorithm, discount) if isinstance(algorithm, Algorithm) else self._of_search(algorithm)),
            "first_seed": self.config.seed,
            "dataset": self.dataset.digest,
            "code": code_digest(),
            "description": (kind.__doc__ or kind.__name__).strip().partition("\n")[0],
        }

    @property
    def can_search(self) -> bool:
        return self.nuisance_models.can_try(
            self.dataset.decisions["is_evaluation_start"] & self.dataset.in_split("train")
        )

    def _of_search(self, search: FeedbackSearch) -> dict[str, Any]:
        config = self.config
        rounds = min(search.search_rounds, config.training.epochs or search.search_rounds)
        support = config.evaluation.support.model_dump(include={"least_effective_episodes", "most_extrapolation"})
        return {
            "policy": f"{search.name}-{search.lows_share * 100:.4g}",
            "training": search.model_dump(mode="json") | {"search_rounds": rounds},
            "discounts": config.discounts.model_dump(),
            "valued_under": config.evaluation.discount,
            "support": support,
            "users_code": None,
        }

    def _searched(self, settings: dict[str, Any]) -> Trained:
        folder = self.shelf.models / f"{settings['name']}-rule-{fingerprint(settings)[:10]}"
        if not (folder / WEIGHTS_FILE).exists():
            if not self.can_search:
                raise TitrantError(
                    "A feedback rule is learned in the virtual trial. That needs DuckDB, tensors that this release "
                    "exported, and training patients with a decision on insulin."
                )
            shared = [
                settings["training"] | {"lows_share": None},
                *map(settings.get, ("discounts", "valued_under", "support")),
            ]
            survey = self.run.folder / "cache" / f"survey-{fingerprint(self.nuisance_models.key, shared)}.safetensors"
            rule = FeedbackSearch(**settings["training"]).best(self.screening, self.dataset, self.config, survey)
            save_trained(folder, self.dataset, settings | {"rule": rule.model_dump()}, {})
        return read_policy(folder)

    def _settings(self, algorithm: Algorithm, discount: Discount) -> dict[str, Any]:
        config, metric = self.config, "cloning loss" if algorithm.imitates else "FQE value"
        # Another algorithm's settings must not make this model look new.
        common = config.training.model_dump(mode="json", include=set(Training.model_fields))
        discounts = {"discounts": config.discounts.model_dump(), "valued_under": config.evaluation.discount}
        return {
            "policy": short_name(type(algorithm)) + f"-{discount}" * (not algorithm.imitates),
            **({} if algorithm.imitates else discounts),
            "training": common | algorithm.model_dump(mode="json"),
            "epoch_chosen_by": "the last epoch" if config.training.epochs else f"{metric} on validation patients",
            "users_code": users_code_digest(type(algorithm), find(Encoder, config.training.encoder)),
        }

    def _trained(self, settings: dict[str, Any], algorithm: Algorithm, discount: np.ndarray) -> Model:
        training, title = self.config.training, settings["name"]
        folder = (
            self.shelf.models / f"{title}-{short_name(find(Encoder, training.encoder))}-{fingerprint(settings)[:10]}"
        )
        if not (folder / WEIGHTS_FILE).exists():
            with self.run.locked():
                limit = training.max_cloning_epochs if algorithm.imitates else training.max_epochs
                score: Score | None = None
                if not training.epochs:
                    score = _loss_score(algorithm) if algorithm.imitates else self._value_score(algorithm, discount)
                job, checkpoint = (
                    Job(title, algorithm, discount, training.epochs or limit, score),
                    folder / "checkpoint.safetensors",
                )
                code = {"acting_code": acting_code(settings), "python": PYTHON}
                save_model(folder, fit(job, self.dataset, self.config, checkpoint), self.dataset, settings | code)
                checkpoint.unlink()
        return Model.read(folder, self.device)

    def _value_score(self, algorithm: Algorithm, discount: np.ndarray) -> Score:
        """A low TD loss does not make a good policy, so each epoch's policy is valued, under its own discount."""
        critic = LinearCritic(self.nuisance_models.network(Features, 0), self._validation, self._validation)
        rewards = self.dataset.decisions["reward"][:, None]
        starts = start_rows(self.dataset, "validation")
        places = np.searchsorted(self._validation, starts if len(starts) else self._validation)

        def value(outputs: Outputs, batch: Batch) -> float:
            probabilities = self.dataset.states.one_hot(self.dataset.decisions["action_id"])
            answer = algorithm.act(outputs, batch.choices)
            probabilities[self._validation] = as_probabilities(answer, len(self._validation), probabilities.shape[1])
            return float(critic.solve(probabilities, rewards, discount).value[places].mean())

        return value


def refuse_unknown_settings(run: Run, training: Training, algo: Any = None, given: Collection[str] = ()) -> None:
    """One file of settings can serve several algorithms. Those `given` for this one alone must be its own."""
    extra, own = training.model_extra or {}, list(_kind_of(algo).model_fields if algo else ())
    kinds: list[type[Settings]] = [*built_in(Algorithm), FeedbackSearch]
    others = {name for kind in kinds for name in dict(with_settings(kind, extra))}
    if twice := isinstance(algo, Settings) and algo.model_fields_set & set(given):
        raise TitrantError(f"{min(twice)} is given twice: to the algorithm, and as a keyword.")
    for name in sorted(extra.keys() - own):
        if name in given or not (
            name in others or any(name in each.settings["training"] for each in stored_policies(run))
        ):
            whose = "this algorithm has no" if name in given else "no algorithm has a"
            hint = did_you_mean(name, [*Training.model_fields, *own])
            raise TitrantError(f"Bad setting. training.{name}: {whose} setting of this name.{hint}")


def _kind_of(algo: Any) -> Any:
    return find(Algorithm, type(algo) if isinstance(algo, Settings) else algo, also=FeedbackSearch)


def _loss_score(algorithm: Algorithm) -> Score:
    return lambda outputs, batch: -float(algorithm.loss(outputs, batch).mean())


def _refuse_cheap_death(rules: Rules, discounts: Discounts) -> None:
    """Under an hourly reward, death must cost at least as much as living on at the worst glucose."""
    lost_per_hour = min(1 - discounts.per_decision, 1 - discounts.per_minute**60)
    is_hourly = rules.settings["reward"] in ("magni_per_hour", "guideline_band")
    if is_hourly and rules.number("death_counts_hours") * lost_per_hour < 1 - 1e-9:
        raise TitrantError(
            "With these discounts, death would earn more than living on with bad glucose. Discount more, or build "
            f"with the var death_counts_hours at {math.ceil(1 / max(lost_per_hour, 1e-6)):,} or above."
        )
