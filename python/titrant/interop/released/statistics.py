"""The layout's feature_stats.yaml: moments of every entry of every training state."""

from collections.abc import Mapping, Sequence

import numpy as np


class _Moments:
    """Running mean and sample deviation by group. A group with no entries has mean 0, and one with no spread has 1."""

    def __init__(self, groups: int) -> None:
        self._count, self.mean, self._squares = np.zeros((3, groups))

    def add(self, group: np.ndarray, values: np.ndarray) -> None:
        # Sums of deviations, merged batch by batch, stay exact where sums of squares would cancel.
        count = np.bincount(group, minlength=len(self.mean))
        mean = np.bincount(group, values, len(count)) / np.maximum(count, 1)
        share, gap = count / np.maximum(self._count + count, 1), mean - self.mean
        self._squares += np.bincount(group, (values - mean[group]) ** 2, len(count)) + gap**2 * self._count * share
        self.mean += gap * share
        self._count += count

    @property
    def deviation(self) -> np.ndarray:
        deviation = np.sqrt(self._squares / np.maximum(self._count - 1, 1))
        return np.where(deviation > 1e-6, deviation, 1.0)


class _Summary:
    """The range and moments of one part of an entry, as it is and after the transform that it is standardised in."""

    def __init__(self, part: str, transform_name: str, transform: np.ufunc, groups: int) -> None:
        self._part, self._transform_name, self._transform = part, transform_name, transform
        self._plain, self._transformed = _Moments(groups), _Moments(groups)
        self._lowest, self._highest = np.full(groups, np.inf), np.full(groups, -np.inf)

    def add(self, group: np.ndarray, values: np.ndarray) -> None:
        self._plain.add(group, values)
        self._transformed.add(group, self._transform(values))
        np.minimum.at(self._lowest, group, values)
        np.maximum.at(self._highest, group, values)

    def standardised(self, group: np.ndarray | int, values: np.ndarray) -> np.ndarray:
        return (self._transform(values) - self._transformed.mean[group]) / self._transformed.deviation[group]

    def described(self, group: int) -> dict[str, float]:
        figures = {
            "max": np.nan_to_num(self._highest, neginf=1),
            "min": np.nan_to_num(self._lowest, posinf=0),
            "mean": self._plain.mean,
            "std": self._plain.deviation,
            f"{self._transform_name}_mean": self._transformed.mean,
            f"{self._transform_name}_std": self._transformed.deviation,
        }
        return {f"{self._part}_{name}": float(by_group[group]) for name, by_group in figures.items()}


class StateStatistics:
    """Learns from padded states, and standardises them."""

    def __init__(self, feature_names: Sequence[str]) -> None:
        self._names = feature_names
        self._time = _Summary("time", "log", np.log1p, 1)
        self._value = _Summary("value", "arcsinh", np.arcsinh, len(feature_names))

    def add(self, states: Mapping[str, np.ndarray]) -> None:
        is_entry = states["time"] >= 0
        feature = states["feature"][is_entry].astype(np.intp)
        self._time.add(np.zeros_like(feature), states["time"][is_entry].astype(np.float64))
        self._value.add(feature, states["value"][is_entry])

    def standardised(self, states: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return (decisions, places, 1) tensors whose padding is NaN."""
        is_entry = states["time"] >= 0
        parts = {
            "feature": states["feature"],
            "time": self._time.standardised(0, np.where(is_entry, states["time"], 0.0)),
            "value": self._value.standardised(states["feature"], states["value"]),
        }
        return {name: np.where(is_entry, part, np.nan).astype(np.float32)[..., None] for name, part in parts.items()}

    def described(self) -> dict[str, dict[str, float]]:
        values = {name: self._value.described(code) for code, name in enumerate(self._names)}
        return {"time": self._time.described(0), **values}
