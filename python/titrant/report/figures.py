"""Drawing. What comes here has had its small counts taken out already."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from titrant.warehouse.origin import Origin

INK, BLUE, ORANGE, GREY = "#1d2733", "#1f64a8", "#c4540a", "#858e99"
_WIDTH_INCHES = 8
STYLE: Any = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in the data is a dollar sign.
    "svg.fonttype": "none",  # Text stays editable in a manuscript.
    "svg.hashsalt": "titrant",  # The same run gives the same bytes.
}


def as_svg(figure: Figure, origin: Origin) -> bytes:
    if origin is not Origin.REAL:
        figure.suptitle(f"{origin.capitalize()} patients", x=0.995, ha="right", color=ORANGE, fontsize=8.5)
    figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def _panels(count: int, columns: int, row_inches: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH_INCHES, rows * row_inches + 0.5), layout="constrained")
    gaps = {"wspace": 0.08, "hspace": 0.08}
    panels = list(figure.subplots(rows, columns, squeeze=False, gridspec_kw=gaps, **shared).flat)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


class Stage(NamedTuple):
    title: str
    left: str
    lost: str


def consort(stages: Sequence[Stage]) -> Figure:
    figure, [axes] = _panels(1, 1, 0.72 * len(stages))
    axes.set(xlim=(0, 1), ylim=(len(stages) - 0.6, -0.4))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    for place, stage in enumerate(stages):
        axes.barh(place, 0.62, 0.62, 0.005, color="#eaf1f9", edgecolor=BLUE, linewidth=0.8)
        axes.text(0.315, place - 0.12, stage.title, ha="center", va="center", weight="bold")
        axes.text(0.315, place + 0.14, stage.left, ha="center", va="center")
        if place:
            axes.annotate("", (0.315, place - 0.31), (0.315, place - 0.69), arrowprops=arrow)
        if stage.lost:
            axes.annotate("", (0.68, place - 0.53), (0.315, place - 0.53), arrowprops=arrow)
            box = {"facecolor": "#f4f5f7", "edgecolor": GREY, "linewidth": 0.8, "pad": 5}
            axes.text(0.692, place - 0.53, stage.lost, va="center", bbox=box, fontsize=8.5)
    return figure


def histograms(panels: Mapping[tuple[str, str], Sequence[Mapping[str, Any]]]) -> Figure:
    """`panels` holds the bars by (title, x label)."""
    figure, all_axes = _panels(len(panels), 2, 2.4)
    for axes, ((title, label), bars) in zip(all_axes, panels.items(), strict=True):
        for bar in bars:
            axes.bar(bar["centre"], bar["decisions"], bar["width"] * 0.9, color=GREY if bar["is_open_ended"] else BLUE)
        axes.set(title=title, xlabel=label, ylabel="Decisions")
        if not bars:
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "Too few decisions to show", ha="center", transform=axes.transAxes)
    return figure


def state_maps(panels: Mapping[str, np.ndarray], centred: str) -> Figure:
    """A few steps of colour show the gradients, and keep a square's exact mean out of the file."""
    figure, all_axes = _panels(len(panels), 3, 2.25)
    for axes, (title, means) in zip(all_axes, panels.items(), strict=True):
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


def values(entries: Mapping[str, Mapping[str, Any]], truths: Mapping[str, float], observed: float | None) -> Figure:
    figure, [axes] = _panels(1, 1, 0.28 * len(entries) + 0.8)
    styles: dict[str, dict[str, Any]] = {
        "Supported estimate": {"marker": "o", "color": BLUE},
        "Unsupported: do not rely on it": {"marker": "o", "color": GREY, "markerfacecolor": "white", "linestyle": ":"},
    }
    for place, entry in enumerate(entries.values()):
        style = list(styles.values())[not entry["supported"]]
        if entry["low"] is not None:
            axes.plot([entry["low"], entry["high"]], [place, place], **style | {"marker": ""})
        if entry["value"] is not None:
            axes.plot(entry["value"], place, **style)
    if truths:
        styles["True value"] = {"marker": "D", "color": ORANGE, "linestyle": "", "markersize": 4}
        axes.plot(
            [truths.get(name, np.nan) for name in entries], np.arange(len(entries)) + 0.25, **styles["True value"]
        )
    if observed is not None:
        styles["Observed return"] = {"color": INK, "linewidth": 0.8, "linestyle": "--"}
        axes.axvline(observed, **styles["Observed return"])
    labels = [name if entry["supported"] else f"{name} (unsupported)" for name, entry in entries.items()]
    axes.set_yticks(range(len(entries)), labels)
    axes.set(ylim=(len(entries) - 0.4, -0.6), xlabel="Value (higher is better)")
    axes.grid(axis="y", color="#eceef1")
    handles = [Line2D([], [], label=label, **style) for label, style in styles.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    return figure


def dose_responses(panels: Mapping[str, Mapping[str, Sequence[float]]], bands: Sequence[str], unit: str) -> Figure:
    """`panels` holds, by policy and trend, the mean change in each band."""
    figure, all_axes = _panels(len(panels), 3, 1.9, sharey=True)
    styles = {"rising": (ORANGE, "^"), "steady": (GREY, "o"), "falling": (BLUE, "v")}
    for axes, (title, trends) in zip(all_axes, panels.items(), strict=True):
        axes.axhline(0, color=INK, linewidth=0.6)
        for trend, (colour, marker) in styles.items():
            axes.plot(trends[trend], color=colour, marker=marker, markersize=4, label=f"Glucose {trend}")
        axes.set_xticks(range(len(bands)), bands, fontsize=7.5)
        axes.set(title=title, xlim=(-0.4, len(bands) - 0.6))
    for axes in all_axes[-3:]:
        axes.set_xlabel(f"Glucose ({unit})")
    figure.supylabel("Mean change of insulin rate (units/h)", fontsize=9)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def learning_curves(models: Mapping[str, Mapping[str, Any]]) -> Figure:
    figure, all_axes = _panels(len(models), 3, 1.8)
    for axes, (title, settings) in zip(all_axes, models.items(), strict=True):
        history = settings["history"]
        axes.plot([each["epoch"] for each in history], [each["training_loss"] for each in history], ".-", color=BLUE)
        axes.axvline(settings["kept_epoch"], color=INK, linewidth=0.8, linestyle="--")
        axes.set(title=title, xlabel="Epoch")
        axes.set_ylabel("Training loss", color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        if scored := [each for each in history if each["validation_score"] is not None]:
            twin = axes.twinx()
            twin.plot([each["epoch"] for each in scored], [each["validation_score"] for each in scored], color=ORANGE)
            twin.set_ylabel("Validation score", color=ORANGE)
    return figure
