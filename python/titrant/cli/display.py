"""What the commands print."""

import logging
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from titrant.core.progress import log


def _console(*, stderr: bool = False) -> Console:
    # Paths and names are the user's text, not markup.
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def say(text: str) -> None:
    _console().print(text, soft_wrap=True)


@contextmanager
def progress(title: str) -> Iterator[None]:
    """On a terminal, show the latest thing that the running step has logged."""
    console = _console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as line:
        task = line.add_task(title)

        class Relay(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                line.update(task, description=record.getMessage())

        log.setLevel(logging.INFO)
        log.addHandler(relay := Relay())
        try:
            yield
        finally:
            log.removeHandler(relay)


def table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, heading in enumerate(headings):
        shown.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        shown.add_row(*row)
    say(f"\n{title}")
    _console().print(shown)


def number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def results(content: dict[str, Any], path: Path) -> None:
    patients = f"{content['patients']['test']} {'simulated ' if content['simulated'] else ''}test patients"
    auroc, dose_error = content["cloning"]["auroc"], content["cloning"]["dose_mae"]
    table(
        f"Cloning the clinicians, on {patients}",
        [*(f"AUROC {kind}" for kind in auroc), "dose MAE, U/h"],
        [[*map(number, auroc.values()), number(dose_error)]],
    )
    headings = ["policy", "estimate", f"{content['interval_level']:.0%} interval"]
    rows = [
        [entry["policy"], number(entry["value"]), f"{number(entry['low'])} to {number(entry['high'])}"]
        for entry in content["values"]
    ]
    if content["truth"]:
        headings.append("simulated truth")
        for row in rows:
            truth = content["truth"][row[0]]
            row.append(f"{truth['value']:.3f} ± {truth['standard_error']:.3f}")
    table(
        f"Value by FQE under the {content['discount'].upper()} discount, on {patients}",
        headings,
        [["observed return", number(content["observed_return"])], *rows],
    )
    for note in content["notes"]:
        say(note)
    say(f"Wrote {path}")


def encoders(comparison: dict[str, Any], path: Path) -> None:
    def spread(values: list[float | None]) -> str:
        known = [value for value in values if value is not None]
        return f"{number(statistics.mean(known))} ({number(min(known))} to {number(max(known))})" if known else "-"

    by_encoder = comparison["encoders"]
    measures = next(iter(by_encoder.values()))
    table(
        f"Mean (range) over seeds, on {'simulated ' if comparison['simulated'] else ''}test patients",
        ["", *by_encoder],
        [[measure, *(spread(results[measure]) for results in by_encoder.values())] for measure in measures],
    )
    say(f"Wrote {path}")
