"""The one guard on every path that titrant writes to, so that nobody's file is lost."""

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from titrant.core.errors import TitrantError

_RUN_MARKERS = ("warehouse.duckdb", "tensors/decisions.safetensors")
_RUN_FILES = (
    "warehouse.duckdb*",
    "results.json",
    "report.html",
    "docs.html",
    "results/recommendations.parquet",
    "policies/*.safetensors",
)
_RUN_FOLDERS = ("tensors", "models", "figures", "encoders", "sweeps", "validation", "cache", "logs", "target")
# What file managers leave behind, and what a kill or a full disk leaves of ours.
_LITTER = (".DS_Store", "._*", "Thumbs.db", "desktop.ini", ".gitignore", ".lock", ".*.partial")
_SEARCHED_BYTES = 1 << 20


@dataclass(frozen=True)
class Output:
    """A kind of file that a command writes."""

    name: str
    suffixes: tuple[str, ...]
    mark: bytes
    """A regular expression that matches near the start or the end of every such file, and of no other."""
    place_in_run: str = ""
    """Which of a run's own files it is, if any."""


PICTURE_SUFFIXES = (".html", ".svg", ".png", ".pdf")

RESULTS = Output(
    "results file", (".json",), rb'\A\{\s*"synthetic": \w+,\s*"simulated"|"values_by_seed"', "results.json"
)
RECOMMENDATIONS = Output(
    "table of recommendations", (".parquet",), rb"(?s)probability.*dose_change.*new_rate.*dataset", "results/*"
)
REPORT = Output("report", (".html",), rb"<title>Insulin dosing study", "report.html")
FIGURE = Output("figure", (".svg",), rb"'Helvetica', 'Arial', 'Liberation Sans', 'DejaVu Sans'", "figures/*")
TABLE = Output("table", (".csv",), rb"# From titrant's report", "figures/*")
DOCS = Output("lineage page", (".html",), rb"style-src 'unsafe-inline'; img-src data: blob:; font-src", "docs.html")
BUILD_LOG = Output("build log", (".log",), rb"\A\w+ +(operation|model|seed|test) ", "logs/*")
ANSWERS = Output("policy", (".safetensors",), rb'"probabilities":', "policies/*")
COMPARISON = Output("comparison of encoders", (".json",), rb'\n  "encoders": \{', "encoders/*")
SWEEP = Output("sweep", (".json",), rb'\n  "contenders": \{', "sweeps/*")
DOSING_TABLE = Output("distilled table", (".csv",), rb"(?m)^# Distilled by titrant")
DOSING_PAGE = Output("dosing table", (".html",), rb"<title>Dosing table: ")
VALIDATION = Output("validation", (".json",), rb'\n  "validation": \{', "validation/*")
VALIDATION_REPORT = Output("validation report", (".html",), rb"<title>Validation of insulin", "validation/*")
CALIBRATION = Output("calibration", (".json",), rb'\A\{\s*"simulated": true,\s*"recommended"')
TIMELINE = Output("timeline", PICTURE_SUFFIXES, rb"titrant's timeline|<title>Episode \d+ \(patient-level")
TRAJECTORIES = Output("map of trajectories", PICTURE_SUFFIXES, rb"titrant's map of traj|<title>Episodes among the")
SCENARIO_MODEL = Output("scenario model", (".safetensors",), rb"fitted_on_simulated_patients")
SAMPLE = Output("sample", (".parquet",), rb"titrant_scenario")
SAMPLE_TRUTH = Output("sample", (".json",), rb'\A\{\s*"scenario": \{')
CHECK_FIGURE = Output("scenario check", (".png",), rb"titrant's scenario check")
CHECK_NUMBERS = Output("scenario check", (".json",), rb'\n  "variable_of_interest": ')
HOSPITAL_LABEL = Output("hospital's label", (".json",), rb'\A\{\s*("simulated": true,\s*"patients"|"scenario":)')


def guard(path: Path, output: Output, *, force: bool | None = None) -> None:
    """Refuse a path that has the wrong suffix, belongs to a run, or holds a file that is not an earlier `output`.

    `force` lets only the last of these pass. It is None for a command that has no --force.
    """
    if path.is_dir():
        raise TitrantError(f"{path} is a folder. Name a file.")
    refuse_place_in_run(path, output.place_in_run)
    if path.suffix.lower() not in output.suffixes:
        raise TitrantError(
            f"The name of a {output.name} must end in {' or '.join(output.suffixes)}, and {path} does not."
        )
    if not (force or _is_free_or_marked(path, output.mark)):
        refuse_to_replace(path, output.name, has_force=force is not None)


def refuse_to_replace(path: Path, name: str, *, has_force: bool = False) -> None:
    way_out = "Choose another name, or replace it with --force" if has_force else "Move it away, or use another folder"
    raise TitrantError(
        f"{path} is not an earlier {name} of titrant's, or is damaged, so it is left as it is. {way_out}."
    )


def guard_folder(folder: Path, name: str, ours: tuple[str, ...] = ()) -> None:
    """Refuse a folder that belongs to a run, or holds any file but those that match `ours`."""
    if folder.exists() and not folder.is_dir():
        raise TitrantError(f"{folder} is a file. Choose a new or empty folder.")
    refuse_place_in_run(folder)
    for path in folder.rglob("*"):
        relative = path.relative_to(folder).as_posix()
        is_file = path.is_symlink() or not path.is_dir()
        if is_file and not is_litter(path) and not any(fnmatch(relative, pattern) for pattern in ours):
            raise TitrantError(
                f"{folder} holds files that are not {name}, such as {relative}. Choose a new or empty folder."
            )


def is_litter(path: Path) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in _LITTER)


def refuse_place_in_run(path: Path, own_place: str = "") -> None:
    # A link can lead into a run, and a run's own file can be a link that leads out of it.
    for place in (path.parent.resolve() / path.name, path.resolve()):
        for run in (folder for folder in place.parents if any((folder / each).exists() for each in _RUN_MARKERS)):
            name = place.relative_to(run).as_posix().lower()  # Some file systems ignore case.
            is_reserved = name.partition("/")[0] in _RUN_FOLDERS or any(fnmatch(name, each) for each in _RUN_FILES)
            if is_reserved and not (own_place and fnmatch(place.as_posix().lower(), f"*/{own_place}")):
                raise TitrantError(f"{path} is kept for the run's own files. Choose another name.")


def _is_free_or_marked(path: Path, mark: bytes) -> bool:
    if not path.exists():
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_SEARCHED_BYTES)
        file.seek(max(len(start), os.fstat(file.fileno()).st_size - _SEARCHED_BYTES))
        return not start or bool(re.search(mark, start + file.read()))
