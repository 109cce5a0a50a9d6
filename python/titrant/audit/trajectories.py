"""The paths of a few episodes through a model's learned states, as in the paper's Fig. 2."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from titrant.algorithms.models import Model
from titrant.core.errors import TitrantError
from titrant.core.outputs import TRAJECTORIES, guard
from titrant.core.run import Run
from titrant.networks.embedding import umap_embedding
from titrant.networks.network import HIDDEN
from titrant.presentation.patient_figure import write_figure
from titrant.presentation.style import STYLE
from titrant.presentation.wording import Glucose
from titrant.study.names import named_models, newest_clone
from titrant.tensors.dataset import Dataset
from titrant.tensors.export import load

_COLOURS = ("#111111", "#009e73", "#cc33a0", "#7a4b00")
_MAPPED_DECISIONS = 5000


def write_trajectories(
    run: Run, episode_ids: Sequence[int], path: Path, unit: str = "mg/dL", seed: int = 0, *, force: bool = False
) -> str:
    """Write the figure and return its notice. With no ids, the seed draws two episodes."""
    guard(path, TRAJECTORIES, force=force)
    dataset, random = load(run), np.random.default_rng(seed)
    chosen = _chosen(dataset, episode_ids, random)
    if not (
        models := {name: seeds[0] for name, seeds in named_models(run, dataset.digest).items() if not seeds[0].is_rule}
    ):
        raise TitrantError("No network has been trained on this run's data. Train one with `titrant train`.")
    name, rows = newest_clone(models.items()) or min(models), _mapped_rows(dataset, chosen, random)
    points = umap_embedding(Model.read(models[name].folder).outputs(dataset.states_at(rows))[HIDDEN].numpy(), seed)
    decisions = {name: dataset.decisions[name][rows] for name in ("episode_id", "glucose_mg_dl", "minute")}
    with matplotlib.rc_context(STYLE):
        figure = _draw(points, decisions, chosen, unit)
        write_figure(
            path, TRAJECTORIES, figure, dataset.origin, "patients/trajectories.html", policy=name, mapped=len(rows)
        )
    return dataset.origin.notice


def _chosen(dataset: Dataset, episode_ids: Sequence[int], random: np.random.Generator) -> list[int]:
    starts, lengths = dataset.episode_bounds
    known = dataset.decisions["episode_id"][starts]
    if not episode_ids:
        # A very short path shows no course, and a very long one is a tangle.
        distance = np.abs(lengths - np.median(lengths))
        typical = known[distance <= np.median(distance)]
        return random.choice(typical, min(2, len(typical)), replace=False).tolist()
    if not set(episode_ids) <= set(known.tolist()):
        raise TitrantError("This run has no episode with that episode_id.")
    if len(set(episode_ids)) > len(_COLOURS):
        raise TitrantError(f"One map can show up to {len(_COLOURS)} episodes.")
    return list(dict.fromkeys(episode_ids))


def _mapped_rows(dataset: Dataset, chosen: list[int], random: np.random.Generator) -> np.ndarray:
    """Return the chosen episodes' rows and a sample of others. Episodes are whole, since an encoder has a memory."""
    starts, lengths = dataset.episode_bounds
    order = random.permutation(len(starts))
    sampled = dataset.decisions["episode_id"][starts[order[np.cumsum(lengths[order]) <= _MAPPED_DECISIONS]]]
    return np.flatnonzero(np.isin(dataset.decisions["episode_id"], [*chosen, *sampled]))


def _draw(points: np.ndarray, decisions: dict[str, np.ndarray], chosen: list[int], unit: str) -> Figure:
    figure = Figure(figsize=(12, 6.2), layout="constrained")
    grid = figure.add_gridspec(len(chosen), 2, width_ratios=(3, 2))
    glucose = decisions["glucose_mg_dl"] * Glucose(unit).scale
    low, high = np.percentile(glucose, [2, 98])
    states = figure.add_subplot(grid[:, 0], title="Learned states, by UMAP", xticks=[], yticks=[])
    cloud = states.scatter(
        points[:, 0], points[:, 1], 9, glucose, cmap="coolwarm", vmin=low, vmax=high, linewidths=0, rasterized=True
    )
    figure.colorbar(cloud, ax=states, label=f"Glucose, {unit}", extend="both", location="bottom", shrink=0.5, pad=0.02)
    for place, (episode_id, colour) in enumerate(zip(chosen, _COLOURS, strict=False)):
        is_theirs = decisions["episode_id"] == episode_id
        hours = (decisions["minute"][is_theirs] - decisions["minute"][is_theirs][0]) / 60
        course = figure.add_subplot(grid[place, 1], xlabel="Hours since the first decision", ylabel=f"Glucose, {unit}")
        course.set_title(f"Episode {episode_id}", color=colour)
        for axes, (x, y) in ((states, points[is_theirs].T), (course, (hours, glucose[is_theirs]))):
            axes.plot(x, y, "o-", color=colour, markersize=3, linewidth=0.9)
            for end, shape, size, name in ((0, "*", 260, "first decision"), (-1, "X", 120, "last decision")):
                label = None if place else name
                axes.scatter(x[end], y[end], size, colour, marker=shape, edgecolors="white", zorder=3, label=label)
    states.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return figure
