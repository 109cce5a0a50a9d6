"""The paper's study on a built warehouse: five policies, then their evaluation."""

from typing import Any

from titrant.core.choices import Algo, Discount
from titrant.study.evaluate import evaluate
from titrant.study.train import Trainer

PAPER_POLICIES = (
    (Algo.BC, Discount.SMDP),
    (Algo.IQL, Discount.MDP),
    (Algo.IQL, Discount.SMDP),
    (Algo.CQL, Discount.MDP),
    (Algo.CQL, Discount.SMDP),
)


def train_and_evaluate(trainer: Trainer) -> dict[str, Any]:
    models = [trainer.policy(algo, discount) for algo, discount in PAPER_POLICIES]
    return evaluate(trainer, {model.settings["policy"]: model for model in models}, stale=[])
