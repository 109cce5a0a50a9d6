"""Draws an episode: glucose, insulin with its windows, feeds, and each policy's action beside the clinicians'."""

import math
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from titrant.audit.course import Course, read_course
from titrant.core.errors import TitrantError
from titrant.core.outputs import TIMELINE, guard
from titrant.core.rules import INSULIN_RATE
from titrant.core.run import Run
from titrant.presentation.patient_figure import write_figure
from titrant.presentation.style import RED, STYLE
from titrant.presentation.wording import Glucose, policy_name
from titrant.warehouse.reader import Row


class Mark(NamedTuple):
    shape: str
    colour: str


_MARKS = {
    "increase": Mark("^", "#d55e00"),
    "decrease": Mark("v", "#0072b2"),
    "stop": Mark("s", "#111111"),
    "maintain": Mark("o", "#8a8f98"),
}
INSULIN_BOLUS = "Regular Insulin bolus"
_INSULIN_COLOUR = "#5b3f94"
_FEED_COLOURS = ("#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#7f7f7f")
# Above this many decisions across the figure, their marks shrink.
_MOST_AT_FULL_SIZE = 45
_MOST_DECISIONS = 2000
# Under this, as for a policy that acts at random, no action stands out.
_LEAST_PROBABILITY = 0.2


def write_timeline(
    run: Run,
    episode_id: int,
    path: Path,
    unit: str = "mg/dL",
    first_hour: float = 0,
    last_hour: float = math.inf,
    *,
    policies: Sequence[str] = (),
    force: bool = False,
) -> list[str]:
    """Write the timeline, and return what it says about itself. Hours count from the episode's first decision."""
    guard(path, TIMELINE, force=force)
    course = read_course(run, episode_id, policies)
    shown = course.between(first_hour, last_hour)
    if not shown:
        raise TitrantError("The episode has no decision between those hours.")
    if len(shown) > _MOST_DECISIONS:
        last = course.hour(shown[_MOST_DECISIONS - 1]["decision_time"])
        raise TitrantError(
            f"A timeline shows up to {_MOST_DECISIONS:,} decisions, and this one would have {len(shown):,}. "
            f"Choose a part with --from-hour and --to-hour: from here, --to-hour {math.floor(last)} fits."
        )
    content = {"course": course, "shown": shown, "unit": unit, "scale": Glucose(unit).scale}
    content |= {"least_probability": _LEAST_PROBABILITY}
    with matplotlib.rc_context(STYLE | {"legend.fontsize": 8}):
        write_figure(path, TIMELINE, draw(course, shown, unit), course.origin, "patients/timeline.html", **content)
    return [course.origin.notice, *course.notes]


def draw(course: Course, shown: list[Row], unit: str) -> Figure:
    hours = [course.hour(row["decision_time"]) for row in shown]
    margin = max(1, (hours[-1] - hours[0]) * 0.02)
    span = (hours[0] - margin, hours[-1] + margin)
    heights = [2.4, 1.9, 1.1, 0.27 * (len(course.recommendations) + 1) + 0.3]
    figure = Figure(figsize=(12, sum(heights) + 1.6), layout="constrained")
    glucose, insulin, feeds, actions = figure.subplots(4, sharex=True, height_ratios=heights)
    _glucose(glucose, course, shown, hours, unit)
    _insulin(insulin, course, shown, hours, span)
    _feeds(feeds, course, span)
    _actions(actions, course, shown, hours)
    actions.set(xlim=span, xlabel="Hours since the episode's first decision")
    for axes in (glucose, insulin, feeds, actions):
        axes.grid(axis="x", color="#e8e8e8", linewidth=0.6)
        axes.set_axisbelow(True)
    return figure


def _glucose(axes: Axes, course: Course, shown: list[Row], hours: list[float], unit: str) -> None:
    scale = Glucose(unit).scale
    values = [row["glucose_mg_dl"] * scale for row in shown]
    low, high = (
        float(course.settings[name]) * scale for name in ("hypoglycaemia_mg_dl", "severe_hyperglycaemia_mg_dl")
    )
    decided = {row["decision_id"] for row in course.decisions}
    dropped = [
        (course.hour(row["decision_time"]), row["glucose_mg_dl"] * scale)
        for row in course.windows
        if row["decision_id"] not in decided and hours[0] < course.hour(row["decision_time"]) < hours[-1]
    ]
    hours, values = map(list, zip(*sorted([*zip(hours, values, strict=True), *dropped]), strict=True))
    axes.plot(hours, values, "o-", color="#222222", markersize=3, linewidth=1, label="check")
    if dropped:
        x, y = zip(*dropped, strict=True)
        axes.scatter(x, y, facecolor="white", edgecolor="#222222", zorder=3, label="check, no decision")
    top = max(*values, high) * 1.1
    axes.axhspan(high, top, color="#e69f00", alpha=0.12, linewidth=0, label=f"over {round(high, 1):g}")
    axes.axhspan(0, low, color=RED, alpha=0.12, linewidth=0, label=f"under {round(low, 1):g}")
    axes.set(title="Bedside glucose", ylabel=unit, ylim=(min(*values, low) * 0.6, top))
    _legend(axes)


def _insulin(axes: Axes, course: Course, shown: list[Row], hours: list[float], span: tuple[float, float]) -> None:
    times, rates = _steps(course, course.doses.get(INSULIN_RATE, []), span)
    axes.step(times, rates, where="post", color=_INSULIN_COLOUR, linewidth=1.4, label="infusion")
    axes.fill_between(times, rates, step="post", color=_INSULIN_COLOUR, alpha=0.12, linewidth=0)
    top = max(1, *rates, *(row["new_rate"] for row in shown)) * 1.35
    if course.windows:
        opens, closes = ([course.hour(row[edge]) for row in course.windows] for edge in ("opens_at", "closes_at"))
        bars = [
            (start, stop - start)
            for start, stop in zip(opens, closes, strict=True)
            if span[0] < stop and start < span[1]
        ]
        axes.broken_barh(bars, (-top, 2 * top), color="#8a8f98", alpha=0.16, linewidth=0, label="window", zorder=0)
    for kind, mark in _MARKS.items():
        points = [
            (hour, row["new_rate"])
            for hour, row in zip(hours, shown, strict=True)
            if _kind(course.action_names[row["action_id"]]) == kind
        ]
        if points:
            x, y = zip(*points, strict=True)
            axes.scatter(x, y, 22, mark.colour, marker=mark.shape, zorder=3, label=f"label: {kind}")
    injected = [name for name in course.doses if "Insulin" in name and name.endswith("bolus")]
    for name, colour in zip(injected, cycle((_INSULIN_COLOUR, *_FEED_COLOURS))):
        label = "bolus" if name == INSULIN_BOLUS else name.removesuffix(" bolus").replace("_", " ")
        _boluses(axes, course, course.doses[name], span, colour, label)
    axes.set(title="Insulin", ylabel="units/h", ylim=(-top * 0.04, top))
    _legend(axes)


def _feeds(axes: Axes, course: Course, span: tuple[float, float]) -> None:
    """Feeds are in g/h and dextrose in mL/h, so each has its own scale."""
    dextrose, colours = axes.twinx(), iter(_FEED_COLOURS * len(course.doses))
    for feature, doses in course.doses.items():
        name = feature.replace("carbs_", "carbohydrate, ").removesuffix(" rate")
        if "Insulin" in feature:
            continue
        if doses[0]["kind"] == "bolus":
            if _within(course, doses, span):
                _boluses(axes, course, doses, span, next(colours), name)
            continue
        times, rates = _steps(course, doses, span)
        if any(rates):
            scale, line = (axes, "-") if doses[0]["unit"] == "g/h" else (dextrose, "--")
            scale.step(times, rates, line, where="post", color=next(colours), label=f"{name} ({doses[0]['unit']})")
    for scale, unit in ((axes, "g/h"), (dextrose, "mL/h")):
        rates = [rate for line in scale.lines for rate in np.asarray(line.get_ydata())]
        top = max(rates, default=1) * 1.5
        scale.set(ylim=(-top * 0.04, top), ylabel=unit if rates else "")
        if not rates:
            scale.set_yticks([])
    axes.set_title("Feeds and dextrose")
    if handles := [*axes.get_legend_handles_labels()[0], *dextrose.lines]:
        _legend(axes, handles)
    else:
        axes.text(0.5, 0.5, "None charted in these hours", transform=axes.transAxes, ha="center", color="#666666")


def _actions(axes: Axes, course: Course, shown: list[Row], hours: list[float]) -> None:
    lanes = {"Clinicians": shown} | {
        policy_name(policy): [by_decision[row["decision_id"]] for row in shown]
        for policy, by_decision in course.recommendations.items()
    }
    crowding = min(1, _MOST_AT_FULL_SIZE / len(shown)) ** 0.5
    for lane, rows in enumerate(lanes.values()):
        marks: dict[str, list[tuple[float, float, float]]] = {}
        for hour, row in zip(hours, rows, strict=True):
            if row.get("probability", 1) < _LEAST_PROBABILITY:
                continue
            name = course.action_names[row["action_id"]]
            size = crowding * (22 if name in _MARKS else 12 + 22 * abs(float(name)))
            marks.setdefault(_kind(name), []).append((hour, size, 0.15 + 0.85 * min(row.get("probability", 1), 1)))
        for kind, points in marks.items():
            (x, sizes, opacity), mark = zip(*points, strict=True), _MARKS[kind]
            axes.scatter(x, [lane] * len(x), sizes, mark.colour, marker=mark.shape, linewidths=0).set_alpha(opacity)
    axes.axhspan(-0.5, 0.5, color="#8a8f98", alpha=0.14, linewidth=0, zorder=0)
    axes.set_yticks(range(len(lanes)), list(lanes))
    axes.tick_params(axis="y", length=0)
    title = "What was done, and each policy's likeliest action" if course.recommendations else "What was done"
    axes.set(title=title, ylim=(len(lanes) - 0.4, -0.6))
    key = [Line2D([], [], ls="", marker=mark.shape, color=mark.colour, label=kind) for kind, mark in _MARKS.items()]
    _legend(axes, [*key, Line2D([], [], ls="", label="larger: a larger change; fainter: less sure")])


def _kind(action_name: str) -> str:
    return {"+": "increase", "-": "decrease"}.get(action_name[0], action_name)


def _within(course: Course, doses: list[Row], span: tuple[float, float]) -> list[tuple[float, float]]:
    points = ((course.hour(row["event_time"]), row["raw_value"]) for row in doses)
    return [(hour, value) for hour, value in points if span[0] <= hour <= span[1]]


def _steps(course: Course, rates: list[Row], span: tuple[float, float]) -> tuple[list[float], list[float]]:
    """Return the corners of a rate across the span, starting from whatever was running before it."""
    earlier = _within(course, rates, (-math.inf, span[0]))
    points = [(span[0], earlier[-1][1] if earlier else 0.0), *_within(course, rates, span)]
    points.append((span[1], points[-1][1]))
    return [hour for hour, _ in points], [rate for _, rate in points]


def _boluses(axes: Axes, course: Course, doses: list[Row], span: tuple[float, float], colour: str, name: str) -> None:
    """A bolus is an amount and no rate, so it stands along the top with its number, off the scale."""
    if not (points := _within(course, doses, span)):
        return
    along_top, label = axes.get_xaxis_transform(), f"{name} ({doses[0]['unit']})"
    axes.scatter(
        [hour for hour, _ in points], [0.95] * len(points), 14, colour, marker="D", transform=along_top, label=label
    )
    numbered = -math.inf
    for hour, amount in points:
        if hour - numbered > (span[1] - span[0]) / 45:
            axes.text(hour, 0.9, f"{amount:.3g}", transform=along_top, ha="center", va="top", size=7, color=colour)
            numbered = hour


def _legend(axes: Axes, handles: Sequence[Artist] | None = None) -> None:
    handles = handles or axes.get_legend_handles_labels()[0]
    columns = len(handles) if sum(len(str(handle.get_label())) for handle in handles) < 120 else 4
    axes.legend(
        handles=handles,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.4,
    )
