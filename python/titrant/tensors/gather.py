"""The paper's state: up to 400 (feature, minutes ago, value) entries, gathered for many decisions at once."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from titrant.core.ragged import timeline_key
from titrant.core.rules import STATIC_FEATURES, Rules
from titrant.tensors.events import Events

PADDING = -1


class EventStates(NamedTuple):
    """(decisions, places) tensors, before standardising. Past its length a state holds feature -1 and zeros."""

    feature: Tensor
    minutes_ago: Tensor
    value: Tensor
    length: Tensor


class StateGatherer:
    """Builds states from events in state order. Export, training and the simulator all use this one class."""

    def __init__(self, events: Events, rules: Rules, device: torch.device | str = "cpu") -> None:
        def on_device(array: np.ndarray) -> Tensor:
            # A last, unused element keeps every look-up in bounds, even with no events at all.
            return torch.from_numpy(np.append(array, array.dtype.type(np.iinfo(np.int16).max))).to(device)

        self.device = device
        self.places = int(rules.number("state_max_events"))
        self._history_minutes = rules.history_minutes
        self._feature_count = len(rules.feature_names)
        self._keys = torch.from_numpy(timeline_key(events.owner, events.minute)).to(device)
        self._minute, self._visible = on_device(events.minute), on_device(events.visible)
        self._feature, self._value = on_device(events.feature), on_device(events.value)
        self._static_codes = torch.tensor([rules.code(name) for name in STATIC_FEATURES], device=device)
        top_ranks = np.where(rules.is_kind("measurement"), rules.features["top_rank_count"], np.iinfo(np.int32).max)
        self._top_ranks = torch.from_numpy(top_ranks).to(device)

        rates = events[rules.is_kind("rate")[events.feature]]
        series = rates.owner.astype(np.int64) * self._feature_count + rates.feature
        rate_keys = timeline_key(series, rates.visible)
        order = np.argsort(rate_keys, kind="stable")
        self._rate_codes = torch.from_numpy(np.flatnonzero(rules.is_kind("rate"))).to(device)
        self._rate_keys = torch.from_numpy(rate_keys[order]).to(device)
        self._rate_series = torch.from_numpy(np.append(series[order], -1)).to(device)
        self._rate_value = on_device(rates.value[order])

    def gather(self, patient: Tensor, minute: Tensor, static: Tensor) -> EventStates:
        """Return the state of each patient at each minute. `static` is (decisions, 3): age, gender and weight."""
        patient, minute = patient.long(), minute.long()
        running = self._running_rates(patient, minute)
        is_active = running > 0
        index, kept = self._recent_events(patient, minute)
        room = (self.places - len(STATIC_FEATURES) - is_active.sum(1)).clamp(min=0)
        crowded = (kept.sum(1) > room).nonzero().squeeze(1)
        if len(crowded):
            kept[crowded] = self._best_ranked(index[crowded], kept[crowded], minute[crowded], room[crowded])

        shape = (len(patient), self.places)
        feature = torch.full(shape, PADDING, device=self.device)
        minutes_ago, value = torch.zeros(shape, device=self.device), torch.zeros(shape, device=self.device)
        length = torch.full_like(patient, len(STATIC_FEATURES))
        feature[:, : len(STATIC_FEATURES)], value[:, : len(STATIC_FEATURES)] = self._static_codes, static

        row, column, place, length = _appended(kept, length)
        event = index[row, column]
        feature[row, place], value[row, place] = self._feature[event].long(), self._value[event]
        minutes_ago[row, place] = (minute[row] - self._minute[event]).float()

        is_active &= is_active.cumsum(1) <= (self.places - length)[:, None]
        row, column, place, length = _appended(is_active, length)
        feature[row, place], value[row, place] = self._rate_codes[column], running[row, column]
        return EventStates(feature, minutes_ago, value, length)

    def _running_rates(self, patient: Tensor, minute: Tensor) -> Tensor:
        """Return (decisions, infusions): the latest visible rate, however old."""
        series = patient[:, None] * self._feature_count + self._rate_codes
        latest = torch.searchsorted(self._rate_keys, (series << 32) + minute[:, None], right=True) - 1
        return torch.where(self._rate_series[latest] == series, self._rate_value[latest], 0.0)

    def _recent_events(self, patient: Tensor, minute: Tensor) -> tuple[Tensor, Tensor]:
        """Return (decisions, candidates) event numbers, and which of them each decision may see."""
        now = (patient << 32) + minute
        start = torch.searchsorted(self._keys, now - self._history_minutes)
        stop = torch.searchsorted(self._keys, now, right=True)
        width = int((stop - start).max()) if len(now) else 0
        index = start[:, None] + torch.arange(width, device=self.device)
        in_span = index < stop[:, None]
        index = index.clamp_(max=len(self._keys) - 1)
        return index, in_span & (self._visible[index] <= minute[:, None])

    def _best_ranked(self, index: Tensor, visible: Tensor, minute: Tensor, room: Tensor) -> Tensor:
        """Keep `room` events per row: by rank, then recency, then the stored order, which is by code and value."""
        width = index.shape[1]
        column = torch.arange(width, device=self.device)
        recency = (minute[:, None] - self._minute[index]).clamp_(min=0) * width + column
        span = (self._history_minutes + 1) * width
        feature = torch.where(visible, self._feature[index].long(), self._feature_count)

        order = (feature * span + recency.clamp(max=span - 1)).argsort(dim=1)
        counts = torch.zeros(len(index), self._feature_count + 1, dtype=torch.long, device=self.device)
        counts.scatter_add_(1, feature, torch.ones_like(feature))
        sorted_place = torch.empty_like(order).scatter_(1, order, column.expand_as(order))
        rank = sorted_place - (counts.cumsum(1) - counts).gather(1, feature) + 1
        rank = torch.where(rank <= self._top_ranks[feature.clamp(max=self._feature_count - 1)], 1, rank)

        priority = torch.where(visible, rank * span + recency, torch.iinfo(torch.long).max)
        first_left_out = priority.topk(int(room.max()) + 1, dim=1, largest=False).values.gather(1, room[:, None])
        return priority < first_left_out


def _appended(chosen: Tensor, length: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the row, column and place in the state of each chosen entry, and the states' new lengths."""
    row, column = chosen.nonzero(as_tuple=True)
    count = chosen.sum(1)
    place = torch.arange(len(row), device=row.device) + (length - (count.cumsum(0) - count))[row]
    return row, column, place, length + count
