"""The study on a built warehouse: the paper's five policies and one of our own, then their evaluation."""

from collections.abc import Iterable
from typing import Any

from titrant.algorithms.models import Model
from titrant.core.choices import Algo, Discount
from titrant.study.evaluate import evaluate
from titrant.study.train import Trainer

POLICIES = (
    (Algo.BC, Discount.SMDP),
    (Algo.IQL, Discount.MDP),
    (Algo.IQL, Discount.SMDP),
    (Algo.CQL, Discount.MDP),
    (Algo.CQL, Discount.SMDP),
    (Algo.RQL, Discount.SMDP),
)


def train_and_evaluate(trainer: Trainer) -> dict[str, Any]:
    return evaluate(trainer, [trained(reseeded, POLICIES) for reseeded in trainer.for_each_seed()], stale=[])


def trained(trainer: Trainer, policies: Iterable[tuple[Algo, Discount]]) -> dict[str, Model]:
    models = [trainer.policy(algo, discount) for algo, discount in policies]
    return {model.settings["policy"]: model for model in models}
