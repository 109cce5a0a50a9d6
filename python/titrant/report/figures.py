"""The report's figures, with small counts taken out."""

import math
import textwrap
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from titrant.core.errors import MissingError
from titrant.presentation.disclosure import without_identifiers
from titrant.presentation.style import BLUE, GREY, INK, ORANGE
from titrant.presentation.wording import capitalised, policy_name
from titrant.report import effects
from titrant.report.material import Material

_WIDTH_INCHES = 8


def _panels(count: int, columns: int, row_inches: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH_INCHES, rows * row_inches + 0.5), layout="constrained")
    gaps = {"wspace": 0.08, "hspace": 0.08}
    panels = list(figure.subplots(rows, columns, squeeze=False, gridspec_kw=gaps, **shared).flat)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def consort(material: Material) -> Figure:
    if not (stages := sorted(material.warehouse.rows("attrition"), key=itemgetter("step"))):
        raise MissingError("This run does not record who was left out.")
    for column, unit in {"patients": "patients", "episodes": "episodes", "decisions": "checks"}.items():
        known = [stage for stage in stages if stage[column] is not None]
        for stage, (left, lost) in zip(known, material.hide.dwindling([each[column] for each in known]), strict=False):
            stage.setdefault("left", []).append(f"{left} {unit}")
            stage.setdefault("lost", []).extend([f"{lost} {unit}"] * (lost != "0"))
    figure, [axes] = _panels(1, 1, 0.72 * len(stages))
    axes.set(xlim=(0, 1), ylim=(len(stages) - 0.6, -0.4))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    for place, stage in enumerate(stages):
        axes.barh(place, 0.62, 0.62, 0.005, color="#eaf1f9", edgecolor=BLUE, linewidth=0.8)
        axes.text(
            0.315,
            place - 0.12,
            capitalised(without_identifiers(stage["description"])),
            ha="center",
            va="center",
            weight="bold",
        )
        axes.text(0.315, place + 0.14, ",  ".join(stage["left"]), ha="center", va="center")
        if place:
            axes.annotate("", (0.315, place - 0.31), (0.315, place - 0.69), arrowprops=arrow)
        if stage["lost"]:
            axes.annotate("", (0.68, place - 0.53), (0.315, place - 0.53), arrowprops=arrow)
            box = {"facecolor": "#f4f5f7", "edgecolor": GREY, "linewidth": 0.8, "pad": 5}
            text = f"Left out: {stage.get('left_out_for') or ''}\n" + textwrap.fill(", ".join(stage["lost"]), 40)
            axes.text(0.692, place - 0.53, text, va="center", bbox=box, fontsize=8)
    return figure


def histograms(material: Material) -> Figure:
    panels = {
        "interval": ("Time to the next check", "Minutes"),
        "dose change": ("Changes of rate, stops apart", "Units/h"),
    }
    figure, all_axes = _panels(len(panels), 2, 2.4)
    for axes, (quantity, (title, label)) in zip(all_axes, panels.items(), strict=True):
        bars = sorted(
            material.warehouse.rows("report_histograms", f"quantity = '{quantity}'"), key=itemgetter("centre")
        )
        hidden = material.hide.hidden_parts([bar["decisions"] for bar in bars])
        bars = [bar for bar, is_hidden in zip(bars, hidden, strict=True) if not is_hidden]
        for bar in bars:
            axes.bar(bar["centre"], bar["decisions"], bar["width"] * 0.9, color=GREY if bar["is_open_ended"] else BLUE)
        axes.set(title=title, xlabel=label, ylabel="Decisions")
        if not bars:
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "Too few decisions to show", ha="center", transform=axes.transAxes)
    return figure


def state_map(material: Material) -> Figure:
    """A few steps of colour show the gradients, and keep a square's exact mean out of the file."""
    decision_ids, grid = material.clone.state_map
    rows = material.warehouse.rows("report_decisions", f"decision_id in (select unnest({decision_ids.tolist()}))")
    rows.sort(key=itemgetter("decision_id"))
    panels = {
        f"Glucose ({material.glucose.unit})": ("glucose_mg_dl", material.glucose.scale),
        "Insulin rate (units/h)": ("old_rate", 1),
        (centred := "Change of rate (units/h)"): ("rate_change", 1),
        "Hours left in the episode": ("hours_left", 1),
    }
    died = {row["subject_id"] for row in rows if row["died_within_28_days"]}
    # Where follow-up is short, the deaths are known and the survivors are not.
    if len(died) >= material.hide.smallest and all(row["died_within_28_days"] is not None for row in rows):
        panels["Died within 28 days (%)"] = "died_within_28_days", 100
    figure, all_axes = _panels(len(panels), 3, 2.25)
    for axes, (title, (column, scale)) in zip(all_axes, panels.items(), strict=True):
        means = scale * grid.means(np.array([row[column] for row in rows], float))
        low, high = np.nanquantile(means, [0.02, 0.98])
        levels = ticks = np.asarray(MaxNLocator(7).tick_values(low, max(high, low + 0.1)))
        if title == centred:  # No change gets a colour of its own.
            step = ticks[1] - ticks[0]
            ticks, levels = step * np.arange(-3, 4), step * np.arange(-3.5, 4)
        colours = colormaps["RdBu_r" if title == centred else "viridis"].resampled(len(levels) - 1)
        mesh = axes.pcolormesh(means, cmap=colours, vmin=levels[0], vmax=levels[-1], edgecolors="face", linewidth=0.2)
        figure.colorbar(mesh, ticks=ticks.tolist(), shrink=0.85)
        axes.set(title=title, xticks=[], yticks=[], facecolor="#e4e7eb")
        axes.spines[:].set_visible(False)
    return figure


def dose_responses(material: Material) -> Figure:
    change = {
        (cell["policy"], cell["trend"], cell["glucose_band"]): cell["dose_change"]
        for cell in material.dose_responses
        if cell["rate_band"] is None
    }
    bands, policies = list(dict.fromkeys(band for _, _, band in change)), material.results.by_policy
    ticks = [textwrap.fill(material.glucose.numbers(band).replace("to under ", "to <"), 7) for band in bands]
    figure, all_axes = _panels(len(policies), 3, 1.9, sharey=True)
    styles = {"rising": (ORANGE, "^"), "steady": (GREY, "o"), "falling": (BLUE, "v")}
    for axes, policy in zip(all_axes, policies, strict=True):
        axes.axhline(0, color=INK, linewidth=0.6)
        for trend, (colour, marker) in styles.items():
            means = [change.get((policy, trend, band), math.nan) for band in bands]
            axes.plot(means, color=colour, marker=marker, markersize=4, label=f"Glucose {trend}")
        axes.set_xticks(range(len(bands)), ticks, fontsize=7.5)
        axes.set(title=policy_name(policy), xlim=(-0.4, len(bands) - 0.6))
    for axes in all_axes[-3:]:
        axes.set_xlabel(f"Glucose ({material.glucose.unit})")
    figure.supylabel("Mean change of insulin rate (units/h)", fontsize=9)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def learning_curves(material: Material) -> Figure:
    figure, all_axes = _panels(len(material.networks), 3, 1.8)
    for axes, (name, (_, settings)) in zip(all_axes, material.networks.items(), strict=True):
        history = settings["history"]
        axes.plot([each["epoch"] for each in history], [each["training_loss"] for each in history], ".-", color=BLUE)
        axes.axvline(settings["kept_epoch"], color=INK, linewidth=0.8, linestyle="--")
        axes.set(title=policy_name(name), xlabel="Epoch")
        axes.set_ylabel("Training loss", color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        if scored := [each for each in history if each["validation_score"] is not None]:
            twin = axes.twinx()
            twin.plot([each["epoch"] for each in scored], [each["validation_score"] for each in scored], color=ORANGE)
            twin.set_ylabel("Validation score", color=ORANGE)
    return figure


FIGURES = {
    "consort": consort,
    "intervals-and-doses": histograms,
    "state-map": state_map,
    "trade-off": effects.trade_off,
    "groups": effects.groups,
    "values": effects.values,
    "learning-curves": learning_curves,
    "dose-response": dose_responses,
}
