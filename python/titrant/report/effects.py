"""The figures of what policies do: their values, their trade of time in range for lows, and that in each group."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from titrant.core.errors import MissingError
from titrant.core.outcomes import BELOW_70, IN_RANGE
from titrant.evaluation.results import LOGGED, Interval
from titrant.presentation.style import BLUE, GREY, INK, ORANGE
from titrant.presentation.wording import capitalised, outcome_name, policy_name
from titrant.report.material import Material

# These figures have a name on each row, so they must fit a phone whole.
_WIDTH_INCHES = 5
_SUPPORTED: dict[str, Any] = {"marker": "o", "color": BLUE, "markersize": 5}
_UNSUPPORTED: dict[str, Any] = _SUPPORTED | {"color": GREY, "markerfacecolor": "white", "linestyle": ":"}


def trade_off(material: Material) -> Figure:
    in_range, lows = (material.outcomes[name] for name in (IN_RANGE, BELOW_70))
    figure = Figure((_WIDTH_INCHES, 2.9), layout="constrained")
    axes, leading = figure.subplots(), material.results.leading_policy
    marks = {name: (policy_name(name), colour) for name, colour in ((LOGGED, INK), (leading, ORANGE)) if name}
    styles: dict[str, dict[str, Any]] = {}
    for name in material.judged_policies:
        label, colour = marks.get(name, ("Other policies", "#9db7d5"))
        x, y = (100 * np.array([each[name].value, each[name].low, each[name].high], float) for each in (lows, in_range))
        if name in marks:
            axes.plot(x[1:], y[[0, 0]], x[[0, 0]], y[1:], color=colour, zorder=3)
        styles[label] = {"marker": "o", "color": colour, "linestyle": "", "markersize": 7 if name in marks else 4}
        axes.plot(x[0], y[0], **styles[label], zorder=2 + (name in marks))
    axes.axvline(100 * (lows[LOGGED].value or 0), color=INK, linewidth=0.6, linestyle="--")
    axes.set_xlim(left=0)
    axes.set_xlabel(material.glucose.text(f"{outcome_name(BELOW_70)}, % (less is better)"))
    axes.set_ylabel("Time in range, %")
    _legend(figure, styles)
    return figure


def groups(material: Material) -> Figure:
    shown = [each for each in material.results.outcomes_by_group if not material.hide.is_small(each.patients)]
    if not (IN_RANGE in material.outcomes and shown):
        raise MissingError("Results by group need a leading policy that has had a virtual trial, and enough patients.")
    by_outcome = {name: [each for each in shown if each.outcome == name] for name in (IN_RANGE, BELOW_70)}
    figure = Figure((_WIDTH_INCHES, 0.22 * len(by_outcome[IN_RANGE]) + 1.4), layout="constrained")
    for axes, (outcome, entries) in zip(figure.subplots(1, 2, sharey=True), by_outcome.items(), strict=True):
        for place, each in enumerate(entries):
            _interval(axes, place, each, _SUPPORTED if each.supported else _UNSUPPORTED, scale=100)
        axes.axvline(0, color=INK, linewidth=0.6)
        title = "Time in range" if outcome == IN_RANGE else material.glucose.text("Below 70 mg/dL")
        axes.set(title=title, xlabel="Difference, points", ylim=(len(entries) - 0.4, -0.6))
        names = [each.group if each.by in ("sex", "diabetes") else f"{each.by}: {each.group}" for each in entries]
        axes.set_yticks(range(len(entries)), [capitalised(name[:30]) for name in names])
        axes.grid(axis="y", color="#eceef1")
    _legend(figure, {"Supported": _SUPPORTED, "The records cannot judge": _UNSUPPORTED})
    return figure


def values(material: Material) -> Figure:
    entries, truths, observed = material.results.by_policy, material.results.truth, material.results.observed_return
    figure = Figure((_WIDTH_INCHES, 0.22 * len(entries) + 1.2), layout="constrained")
    axes, styles = figure.subplots(), {"Supported estimate": _SUPPORTED}
    for place, entry in enumerate(entries.values()):
        if entry.supported:
            _interval(axes, place, entry, _SUPPORTED)
    if truths:
        styles["True value"] = {"marker": "D", "color": ORANGE, "linestyle": "", "markersize": 4}
        known = [truths[name].value if name in truths else np.nan for name in entries]
        axes.plot(known, np.arange(len(entries)) + 0.25, **styles["True value"])
    if observed is not None:
        styles["Observed return"] = {"color": INK, "linewidth": 0.8, "linestyle": "--"}
        axes.axvline(observed, **styles["Observed return"])
    labels = [policy_name(name) + " (unsupported)" * (not entry.supported) for name, entry in entries.items()]
    axes.set_yticks(range(len(entries)), labels)
    axes.set(ylim=(len(entries) - 0.4, -0.6), xlabel="Value (higher is better)")
    axes.grid(axis="y", color="#eceef1")
    _legend(figure, styles)
    return figure


def _interval(axes: Axes, place: int, entry: Interval, style: dict[str, Any], scale: float = 1) -> None:
    value, *ends = scale * np.array([entry.value, entry.low, entry.high], float)
    axes.plot(ends, [place, place], **style | {"marker": ""})
    axes.plot(value, place, **style)


def _legend(figure: Figure, styles: dict[str, dict[str, Any]]) -> None:
    handles = [Line2D([], [], label=label, **style) for label, style in styles.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
