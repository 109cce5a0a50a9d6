"""Builds the same files on DuckDB and on Spark, compares the tables, and says what each build took.

python benchmarks/engines.py DIR [DIR ...] [--workers 2]
"""

import os
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from same_tables import differences
from spark_cluster import cluster, finished_tasks, logging_events
from titrant.core.run import Run
from titrant.warehouse.build import build
from titrant.warehouse.spark import Spark


def timed(mimic: Path, run: Run, spark: Spark | None) -> float:
    started = time.perf_counter()
    build(mimic, run, spark=spark)
    return time.perf_counter() - started


def describe(tasks: list[dict[str, Any]]) -> None:
    def shuffled(task: dict[str, Any]) -> float:
        return sum(task["Shuffle Read Metrics"][f"{place} Bytes Read"] for place in ("Local", "Remote")) / 1e6

    longest, widest = max(tasks, key=lambda task: task["Executor Run Time"]), max(tasks, key=shuffled)
    seconds = sum(task["Executor Run Time"] for task in tasks) / 1000
    written = sum(task["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in tasks) / 1e6
    print(f"  {len(tasks):,} tasks took {seconds:.0f} s in all, and shuffled {written:.1f} MB")
    read = longest["Input Metrics"]
    print(f"  longest task: {longest['Executor Run Time'] / 1000:.1f} s, ", end="")
    print(f"reading {read['Records Read']:,} rows in {read['Bytes Read'] / 1e6:.1f} MB")
    print(f"  most shuffled to one task: {shuffled(widest):.1f} MB")


def main(
    folders: list[Path],
    workers: Annotated[int, typer.Option(help="Start a standalone cluster of this many, and not a local Spark.")] = 0,
) -> None:
    for mimic in folders:
        with tempfile.TemporaryDirectory() as scratch:
            on_duckdb, on_spark, settings = Run(Path(scratch, "a")), Run(Path(scratch, "b")), Path(scratch, "settings")
            print(f"{mimic}\n  DuckDB: {timed(mimic, on_duckdb, None):.1f} s", flush=True)
            with cluster(Path(scratch), workers) if workers else nullcontext(("local[*]", [])) as (master, _):
                os.environ.update(logging_events(settings), TITRANT_SPARK_MASTER=master)
                print(f"  Spark: {timed(mimic, on_spark, Spark()):.1f} s")
            describe([task["Task Metrics"] for task in finished_tasks(settings) if "Task Metrics" in task])
            print("  differences:", ", ".join(differences(on_duckdb, on_spark)) or "none", flush=True)


if __name__ == "__main__":
    typer.run(main)
