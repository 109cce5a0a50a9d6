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
from titrant.warehouse.origin import Origin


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


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def results(content: dict[str, Any], path: Path) -> None:
    patients = f"{content['patients']['test']} {Origin.of(content).prefix}test patients"
    auroc, dose_error = content["cloning"]["auroc"], content["cloning"]["dose_mae"]
    table(
        f"Cloning the clinicians, on {patients}",
        [*(f"AUROC {kind}" for kind in auroc), "dose MAE, U/h"],
        [[*map(number, auroc.values()), number(dose_error)]],
    )
    _safety(content["safety"], patients)
    _values(content, patients)
    for note in content["notes"]:
        say(note)
    say(f"Wrote {path}")


def _safety(audits: dict[str, Any], patients: str) -> None:
    concerns = next(iter(audits.values()))["concerns"]
    table(
        f"Safety audit: how often each policy does this when it could, on {patients}",
        ["policy", *(f"{concern['concern']} (of {concern['occasions']})" for concern in concerns)],
        [[policy, *(percent(concern["share"]) for concern in audit["concerns"])] for policy, audit in audits.items()],
    )


def _values(content: dict[str, Any], patients: str) -> None:
    entries = {entry["policy"]: entry for entry in content["values"] if entry["estimator"] == content["recommended"]}
    columns = {
        "estimate": [number(entry["value"], 2) for entry in entries.values()],
        f"{content['interval_level']:.0%} interval": [
            _span([entry["low"], entry["high"]]) for entry in entries.values()
        ],
        "verdict": ["supported" if entry["supported"] else "unsupported" for entry in entries.values()],
    }
    if content["settings"]["seeds"] > 1:
        columns["over seeds"] = [_span(content["values_by_seed"][policy]) for policy in entries]
    if truth := content["truth"]:
        columns["simulated truth"] = [
            f"{truth[name]['value']:.2f} ± {truth[name]['standard_error']:.2f}" for name in entries
        ]
    table(
        f"Value by {content['recommended'].upper()} (discount: {content['discount']}), on {patients}",
        ["policy", *columns],
        [
            ["observed return", number(content["observed_return"], 2)],
            *map(list, zip(entries, *columns.values(), strict=True)),
        ],
    )
    for policy, entry in entries.items():
        if entry["objections"]:
            say(f"{policy} is unsupported: {'; '.join(entry['objections'])}.")
    best = content["best_supported"]
    say(f"Highest supported value: {best}." if best else "No policy is shown to be better than the clinicians.")


def _span(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{min(known):.2f} to {max(known):.2f}" if known else "-"


def calibration(content: dict[str, Any], path: Path) -> None:
    shares = {
        "error_of_all": "error, all",
        "share_supported": "supported",
        "error": "error, supported",
        "coverage": "coverage",
        "median_width": "width",
    }
    for condition, findings in content["conditions"].items():
        table(
            f"Simulated, {condition}, {findings['datasets']} datasets. Errors and widths are shares of the gap.",
            ["estimator", "Spearman", *shares.values()],
            [
                [name, number(score["spearman"], 2), *(percent(score[share]) for share in shares)]
                for name, score in findings["scores"].items()
            ],
        )
    say(f"A result in the simulator is no proof for patients.\nWrote {path}")


def encoders(comparison: dict[str, Any], path: Path) -> None:
    def spread(values: list[float | None]) -> str:
        known = [value for value in values if value is not None]
        return f"{number(statistics.mean(known))} ({number(min(known))} to {number(max(known))})" if known else "-"

    by_encoder, origin = comparison["encoders"], Origin.of(comparison)
    measures = next(iter(by_encoder.values()))
    table(
        f"Mean (range) over seeds, on {origin.prefix}test patients",
        ["", *by_encoder],
        [[measure, *(spread(results[measure]) for results in by_encoder.values())] for measure in measures],
    )
    if origin.caution:
        say(origin.caution)
    say(f"Wrote {path}")
