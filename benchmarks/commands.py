"""Times each command as a user would type it, with its peak memory.

python benchmarks/commands.py                                   # a small and a large simulated hospital
python benchmarks/commands.py --mimic DIR --only build --only export --baseline 'peer {mimic}'
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from titrant.tensors.store import DECISIONS_FILE, read_arrays

TITRANT = f"{shlex.quote(sys.executable)} -m titrant"
PYTHON = f"{shlex.quote(sys.executable)} -c"
# The yardstick: DuckDB counting one column of each file.
PLAIN_READ = """
import duckdb, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*.csv.gz"):
    duckdb.execute("select count(#1) from read_csv(?, all_varchar = true)", [str(file)]).fetchall()
"""
STEPS = {
    "help": f"{TITRANT} --help",
    "check": f"{TITRANT} check --mimic {{mimic}}",
    "build": f"{TITRANT} build --mimic {{mimic}} --out {{run}}",
    "export": f"{TITRANT} export {{run}}",
    "load": f"{PYTHON} 'import sys, titrant; titrant.load(sys.argv[1])' {{run}}",
    "train": f"{TITRANT} train {{run}} --algo bc",
    "run": f"{TITRANT} run --mimic {{mimic}} --out {{run}}",
    "evaluate": f"rm {{run}}/results.json && {TITRANT} evaluate {{run}}",
    "report": f"rm -rf {{run}}/cache && {TITRANT} report {{run}}",
    "explain": f"{TITRANT} explain {{run}} {{decision_id}}",
    "timeline": f"{TITRANT} timeline {{run}} {{episode_id}}",
    "sql": f"{TITRANT} sql {{run}} lows_without_a_stop",
    "docs": f"{TITRANT} docs {{run}}",
    "verify": f"{TITRANT} verify {{run}}",
    **{
        name: f"{TITRANT} export {{run}} --format {name} --to {{run}}-{name}"
        for name in ("meds", "d3rlpy", "insulin4rl")
    },
    "import": f"{TITRANT} import {{run}}-insulin4rl --out {{run}}-imported",
    "fit": f"{TITRANT} scenario fit {{run}}",
    "sample": f"{TITRANT} scenario sample --model {{run}} --patients 10000 --to {{run}}-sample.parquet",
    "compare": f"{TITRANT} scenario check {{run}} --to {{run}}-check.png",
    "rebuild": f"{TITRANT} build --mimic {{mimic}} --out {{run}} --vars 'window_minutes_after: 20'",
}


def timed(name: str, command: str) -> None:
    """Print the wall time, and the peak memory of the command's largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    outcome = "" if status == 0 else "  FAILED"
    print(f"  {name:<12}{time.perf_counter() - started:9.2f} s{megabytes:8.0f} MB{outcome}", flush=True)


def middle_ids(run: Path) -> dict[str, int]:
    decisions, _ = read_arrays(run / "tensors" / DECISIONS_FILE)
    return {name: decisions[name][len(decisions[name]) // 2] for name in ("decision_id", "episode_id")}


def measure(mimic: Path, run: Path, only: list[str], baseline: str | None) -> None:
    paths = {"mimic": shlex.quote(str(mimic)), "run": shlex.quote(str(run))}
    timed("plain read", f"{PYTHON} {shlex.quote(PLAIN_READ)} {paths['mimic']}")
    for name, command in STEPS.items():
        if not only or name in only:
            timed(name, command.format(**paths, **(middle_ids(run) if "_id}" in command else {})))
    print(f"  {'tensors':<12}{sum(file.stat().st_size for file in run.glob('tensors/*')) / 1e6:19.1f} MB on disk")
    if (run / "results.json").exists():
        print(f"  {'decisions':<12}{json.loads((run / 'results.json').read_text())['decisions']:9,}")
    if baseline:
        timed("baseline", baseline.replace("{mimic}", paths["mimic"]))


def main(
    patients: Annotated[list[int], typer.Option(help="Sizes of hospital to simulate.")] = [500, 15_300],  # noqa: B006
    mimic: Annotated[Path | None, typer.Option(help="Time these files instead.")] = None,
    only: Annotated[list[str], typer.Option(help=f"Some of: {', '.join(STEPS)}.")] = [],  # noqa: B006
    baseline: Annotated[str | None, typer.Option(help="A peer's shell command. {mimic} is the input.")] = None,
    keep: Annotated[Path | None, typer.Option(help="Work in this folder and leave the outputs there.")] = None,
) -> None:
    for size in [None] if mimic else patients:
        with nullcontext(keep / str(size)) if keep else tempfile.TemporaryDirectory() as scratch:
            print(mimic or f"{size:,} simulated patients")
            files = mimic or Path(scratch, "hospital")
            if size:
                timed("simulate", f"{TITRANT} simulate --patients {size} --out {shlex.quote(str(files))}")
            measure(files, Path(scratch, "run"), only, baseline)


if __name__ == "__main__":
    typer.run(main)
