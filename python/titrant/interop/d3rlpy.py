"""Episodes for d3rlpy, and the way back for a policy trained on them."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
from pydantic import TypeAdapter

from titrant.core.choices import Discount, Format
from titrant.core.errors import TitrantError
from titrant.core.files import write_json
from titrant.core.progress import log
from titrant.core.rules import SPLITS
from titrant.interop.extras import optional_package
from titrant.interop.folder import finished_label
from titrant.networks.episode_inputs import bedside_inputs, chart_inputs
from titrant.networks.scaling import Scaling
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy, States

_OBSERVATIONS_FILE, _DECISIONS_FILE = "observations.json", "decisions.parquet"


def write_episodes(dataset: Dataset, folder: Path) -> None:
    d3rlpy, scaling = optional_package("d3rlpy"), Scaling.of(dataset)
    for split in filter(dataset.patient_count, SPLITS):
        log.info("Writing %s episodes", split)
        with (folder / f"{split}.h5").open("w+b") as file:
            d3rlpy.dataset.dump(_Episodes(dataset, scaling, split), file)
    kept = ["decision_id", "split", "sojourn_minutes"]
    pyarrow.parquet.write_table(dataset.to_arrow().select(kept), folder / _DECISIONS_FILE)
    described = {"features": dataset.rules.feature_names, "actions": dataset.rules.action_count}
    write_json(folder / _OBSERVATIONS_FILE, described | {"scaling": asdict(scaling)})


def load_buffer(folder: str | os.PathLike[str], split: str = "train", discount: str = Discount.MDP) -> Any:
    """Return a d3rlpy ReplayBuffer. With `smdp` an interval is minutes, so give the algorithm a gamma per minute."""
    d3rlpy, folder = optional_package("d3rlpy"), _export_at(folder)
    if split not in SPLITS or discount not in set(Discount):
        raise TitrantError(f"The split must be one of {', '.join(SPLITS)}, and the discount mdp or smdp.")
    if not (folder / f"{split}.h5").exists():
        raise TitrantError(f"This export has no {split} patients.")
    with (folder / f"{split}.h5").open("rb") as file:
        episodes = d3rlpy.dataset.load(d3rlpy.dataset.Episode, file)
    picker = d3rlpy.dataset.BasicTransitionPicker()
    if discount == Discount.SMDP:
        decisions = pyarrow.parquet.read_table(folder / _DECISIONS_FILE, filters=[("split", "=", split)])
        picker = _TimedPicker(picker, episodes, decisions["sojourn_minutes"].to_numpy())
    # Left to itself, d3rlpy counts the actions up to the highest that this split happens to hold.
    return d3rlpy.dataset.ReplayBuffer(
        d3rlpy.dataset.InfiniteBuffer(),
        transition_picker=picker,
        episodes=episodes,
        action_space=d3rlpy.ActionSpace.DISCRETE,
        action_size=json.loads((folder / _OBSERVATIONS_FILE).read_bytes()).get("actions", 16),
    )


def as_policy(algorithm: Any, folder: str | os.PathLike[str]) -> Policy:
    """Return the greedy policy of a d3rlpy algorithm that was trained on the export in `folder`."""
    described = json.loads((_export_at(folder) / _OBSERVATIONS_FILE).read_bytes())
    scaling = TypeAdapter(Scaling).validate_python(described["scaling"])

    def policy(states: States) -> np.ndarray:
        if states.rules.feature_names != described["features"]:
            raise TitrantError(f"These states have other features than the export in {folder}.")
        whole, rows = states.from_episode_start() if states.from_episode_start else (states, slice(None))
        return states.one_hot(algorithm.predict(_observations(whole, slice(None), scaling)[rows]))

    return policy


def _export_at(folder: str | os.PathLike[str]) -> Path:
    label = finished_label(Path(folder))
    if not label or label.format != Format.D3RLPY:
        raise TitrantError(f"There is no d3rlpy export in {folder}. Make one with `titrant export --format d3rlpy`.")
    return Path(folder)


def _observations(states: States, rows: slice, scaling: Scaling) -> np.ndarray:
    return np.concatenate([bedside_inputs(states, rows, scaling), chart_inputs(states, rows, scaling)], axis=1)


class _Episodes(Sequence[Any]):
    """Makes each episode as it is asked for, so that only one is in memory."""

    def __init__(self, dataset: Dataset, scaling: Scaling, split: str) -> None:
        starts, lengths = dataset.episode_bounds
        is_wanted = dataset.in_split(split)[starts]
        self._dataset, self._scaling = dataset, scaling
        self._starts, self._stops = starts[is_wanted], (starts + lengths)[is_wanted]

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        rows, decisions = slice(self._starts[index], self._stops[index]), self._dataset.decisions
        return optional_package("d3rlpy").dataset.Episode(
            observations=_observations(self._dataset.states, rows, self._scaling),
            actions=decisions["action_id"][rows, None].astype(np.int64),
            rewards=decisions["reward"][rows, None].astype(np.float32),
            terminated=bool(decisions["is_terminal"][rows][-1]),
        )


class _TimedPicker:
    """Gives each transition its length in minutes: d3rlpy discounts by gamma to the power of the interval."""

    def __init__(self, picker: Any, episodes: Sequence[Any], sojourn_minutes: np.ndarray) -> None:
        ends = np.cumsum([episode.size() for episode in episodes])
        self._picker = picker
        self._minutes = dict(zip(map(id, episodes), np.split(sojourn_minutes, ends[:-1]), strict=True))

    def __call__(self, episode: Any, index: int) -> Any:
        return replace(self._picker(episode, index), interval=int(self._minutes[id(episode)][index]))
