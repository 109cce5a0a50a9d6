"""Learning under a limit on lows: a search for the best feedback rule in the virtual trial. docs/methods.md has more.

Rounds of trials make a survey of rules, each round near the best so far. Response surfaces that are fitted to the
survey then give the best rule under any limit, so the models along the trade-off share one survey.
"""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from titrant.core.config import Settings, StudyConfig, Support
from titrant.core.progress import log
from titrant.policies.feedback import Feedback
from titrant.study.screening import Screening
from titrant.tensors.dataset import Dataset
from titrant.tensors.store import read_arrays, write_arrays

# The search works in a cube from -1 to 1, which spans each of these on the log scale.
_RANGES = {
    "gain_above": (0.4, 6),
    "gain_below": (0.5, 6),
    "trend_gain": (0.5, 8),
    "growth_of_increase": (0.025, 0.8),
    "growth_of_decrease": (0.025, 1.2),
    "largest_increase": (1, 5),
    "stop_below_mg_dl": (75, 90),
}
_HIGHEST_TARGET = 180
_ARMS, _EPISODES_PER_ROUND, _CLINICIANS_EPISODES = 16, 512, 6000
_LIMITS_SURVEYED = np.geomspace(0.3, 1.1, _ARMS)
# Coverage costs as much as three arms of a trial, and has no noise, so few rules of a round are asked for it.
_COVERED_AT_FIRST, _COVERED_LATER = 8, 3
_EXPLORING, _REFINING = 0.25, 0.15
_RIDGES = 0.01, 0.1, 0.5
"""For the time out of range, below 70 and below 54. The rarer an outcome, the more noise it has."""
_COVERAGE_MARGIN = 0.8
_PRICES = np.array([5, 5, 3, 3])
"""Of going beyond the two limits on lows and the two on coverage, against the time out of range. All are logs."""
_PULL_TO_CENTRE = 0.02

Survey = dict[str, np.ndarray]
"""One row per rule: its `point` in the cube, its `round`, its `harms`, the `clinicians`' and its `coverage`."""


class FeedbackSearch(Settings):
    """A feedback rule on glucose, its trend and the rate, tuned for the most time in range under a limit on lows."""

    name: ClassVar[str] = "feedback"

    lows_share: float = Field(0.6, ge=0.05, le=10)
    """The limit on its time below 70 and below 54 mg/dL, as a share of the clinicians'."""
    lowest_target_mg_dl: float = Field(100, ge=80, le=_HIGHEST_TARGET)
    """The rule's target lies between this and 180 mg/dL."""
    search_rounds: int = Field(10, ge=1, le=100)
    """Each tries 16 rules."""

    def best(self, screening: Screening, dataset: Dataset, config: StudyConfig, file: Path) -> Feedback:
        """`file` keeps the survey, which grows round by round and so resumes after a kill."""
        survey = read_arrays(file)[0] if file.exists() else {}
        for number in range(len(survey.get("round", ())) // _ARMS, self.search_rounds):
            log.info("feedback: round %d of %d", number + 1, self.search_rounds)
            found = self._round(number, survey, screening, dataset, config)
            survey = {name: np.concatenate([survey[name], new]) if survey else new for name, new in found.items()}
            write_arrays(file, survey, {})
        points = _near(survey, 50_000, _REFINING, np.random.default_rng(config.seed))
        return self._rule(_chooser(survey, points, config.evaluation.support)(self.lows_share))

    def _round(
        self, number: int, survey: Survey, screening: Screening, dataset: Dataset, config: StudyConfig
    ) -> Survey:
        random, train = np.random.default_rng([config.seed, number]), screening.episodes("train")
        covered = _COVERED_LATER if survey else _COVERED_AT_FIRST
        if survey:
            choose = _chooser(survey, _near(survey, 4000, _EXPLORING, random), config.evaluation.support)
            points, clinicians = np.array([*map(choose, random.permutation(_LIMITS_SURVEYED))]), survey["clinicians"][0]
            points[covered:] = random.normal(points[covered:], _EXPLORING).clip(-1, 1)
        else:
            points, clinicians = random.uniform(-0.8, 0.8, (_ARMS, 1 + len(_RANGES))), _clinicians(screening, dataset)
        rules, coverage = [*map(self._rule, points)], np.full((_ARMS, 2), np.nan)
        coverage[:covered] = [screening.coverage(rule(dataset.states)) for rule in rules[:covered]]
        harms = _harms(screening.trial(rules, random.permutation(train)[:_EPISODES_PER_ROUND], number))
        return {
            "point": points,
            "round": np.full(_ARMS, number),
            "harms": harms,
            "clinicians": np.tile(clinicians, (_ARMS, 1)),
            "coverage": coverage,
        }

    def _rule(self, point: np.ndarray) -> Feedback:
        ranges = {"target_mg_dl": (self.lowest_target_mg_dl, _HIGHEST_TARGET), **_RANGES}
        lowest, highest = np.array(list(ranges.values())).T
        values = lowest * (highest / lowest) ** ((point + 1) / 2)
        return Feedback(
            **{name: round(value, 0 if value > 10 else 2) for name, value in zip(ranges, values.tolist(), strict=True)}
        )


ALONG_THE_TRADE_OFF = tuple(FeedbackSearch(lows_share=share) for share in (0.4, 0.6, 0.8))
"""The rules of the default study."""


def _harms(shares: np.ndarray) -> np.ndarray:
    """Turn the time in range into the time out of it. The floor lets an outcome that never happened have a log."""
    return np.maximum(np.abs(shares - [1, 0, 0]), 1e-5)


def _clinicians(screening: Screening, dataset: Dataset) -> np.ndarray:
    """What was observed has chance in it, and their trial the model's error. The mean of the two has less of each."""
    train, rows = screening.episodes("train"), dataset.rows("train")
    observed = screening.shares({name: column[rows] for name, column in dataset.steps.items()})
    return _harms((observed + screening.trial([], np.resize(train, min(_CLINICIANS_EPISODES, 4 * len(train))))[0]) / 2)


def _near(survey: Survey, count: int, spread: float, random: np.random.Generator) -> np.ndarray:
    """The surfaces hold only where rules were tried, so candidates are drawn around those of the last rounds."""
    return random.normal(random.choice(survey["point"][-4 * _ARMS :], count), spread).clip(-1, 1)


def _chooser(survey: Survey, points: np.ndarray, support: Support) -> Callable[[float], np.ndarray]:
    """Fit the surfaces, and return the function from a limit on lows to the best of `points`."""
    from sklearn.linear_model import Ridge, TweedieRegressor

    tried, terms, rounds = _terms(survey["point"]), _terms(points), survey["round"]
    # Each round has other episodes and luck, and so its own level. Later ones lie nearer the best, and count more.
    levels = np.eye(rounds.max() + 1)[rounds] - 1 / (rounds.max() + 1)
    harms = []
    for seen, ridge in zip((survey["harms"] / survey["clinicians"]).T, _RIDGES, strict=True):
        surface = TweedieRegressor(power=1.5, alpha=ridge / len(seen), solver="newton-cholesky")
        surface.fit(np.hstack([tried, levels]), seen, sample_weight=np.minimum(1 + rounds, 4))
        harms.append(terms @ surface.coef_[: terms.shape[1]] + surface.intercept_)
    is_covered = ~np.isnan(survey["coverage"][:, 0])
    size, extrapolation = survey["coverage"][is_covered].T
    strain = np.c_[
        support.least_effective_episodes / (size + 1e-3), extrapolation / (support.most_extrapolation + 1e-3)
    ]
    surface = Ridge(0.1).fit(tried[is_covered], np.log(strain + 0.01), sample_weight=1 + rounds[is_covered])
    limited = np.column_stack([*harms[1:], surface.predict(terms)])

    def best(lows_share: float) -> np.ndarray:
        beyond = (limited - np.log([lows_share, lows_share, _COVERAGE_MARGIN, _COVERAGE_MARGIN])).clip(0)
        return points[(harms[0] + beyond @ _PRICES + _PULL_TO_CENTRE * (points**2).sum(axis=1)).argmin()]

    return best


def _terms(points: np.ndarray) -> np.ndarray:
    """Return those of a quadratic. Halving the products makes the ridge hold them back more than the slopes."""
    first, second = np.triu_indices(points.shape[1])
    return np.hstack([points, points[:, first] * points[:, second] / 2])
