"""The commands that make aggregates to share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from titrant.cli.options import Config, RunFolder

if TYPE_CHECKING:
    from titrant.core.config import Report

GlucoseUnit = Annotated[str | None, Option(metavar="UNIT", help="mg/dL or mmol/L.  [default: mg/dL]")]
SmallestCount = Annotated[int | None, Option(help="Hide counts under this.  [default: 10]")]


def report(
    folder: RunFolder,
    glucose_unit: GlucoseUnit = None,
    smallest_count: SmallestCount = None,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, help="Sets the UMAP.  [default: the model's]")] = None,
    config: Config = None,
) -> None:
    """Write RUN/report.html, which can be shared, and its figures as SVG."""
    from titrant.cli import display
    from titrant.core.run import Run

    settings = _settings(config, glucose_unit, smallest_count)
    with display.progress("Writing the report"):
        from titrant.report.page import write_report

        path = write_report(Run(folder), settings, seed)
    display.say(f"Wrote {path}")


def verify(
    folder: RunFolder,
    strict: Annotated[bool, Option("--strict", help="Exit with status 1 unless the run agrees.")] = False,
    glucose_unit: GlucoseUnit = None,
    smallest_count: SmallestCount = None,
    config: Config = None,
) -> None:
    """Set a build of MIMIC-IV 3.1 against the paper's counts and its Tables 1 and A2."""
    from titrant.cli import display
    from titrant.core.run import Run
    from titrant.report.verify import verify

    found = verify(Run(folder), _settings(config, glucose_unit, smallest_count))
    for table in found.tables:
        rows = [[f"  {row[0]}", *row[1:]] if len(row) > 1 else list(row) for row in table.rows]
        display.table(table.title, list(table.headings), rows)
    display.say(", ".join(f"{verdict}: {count}" for verdict, count in found.verdicts.most_common()))
    for caution in found.cautions:
        display.say(caution)
    display.say(f"This run {'agrees' if found.agrees else 'does not agree'} with the paper.")
    if strict and not found.agrees:
        raise Exit(1)


def _settings(file: Path | None, glucose_unit: str | None, smallest_count: int | None) -> "Report":
    from titrant.core.config import StudyConfig, read_settings

    given = {"glucose_unit": glucose_unit, "smallest_count": smallest_count}
    return read_settings(StudyConfig, file, {"report": given}).report


COMMANDS: dict[str, Callable[..., None]] = {"report": report, "verify": verify}
