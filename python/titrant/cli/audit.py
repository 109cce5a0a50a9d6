"""The commands that show where a number came from."""

import gc
import math
import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from titrant.cli.display import progress
from titrant.cli.options import Config, Force, RunFolder, Seed, opened
from titrant.core.run import Run

Picture = Annotated[
    Path | None, Option(metavar="FILE", help="An .html, .svg, .png or .pdf file.  [default: a page in RUN/patients]")
]


def explain(
    folder: RunFolder,
    decision_id: Annotated[int, Argument(metavar="DECISION_ID", help="From the table `decisions`.")],
    policy: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose reasons to give.  [default: the one chosen on validation patients]"),
    ] = None,
    config: Config = None,
) -> None:
    """Print the source rows and rules behind one decision. This is patient data."""
    # Searching torch's objects for garbage, as it loads and again at exit, is time that the reader waits.
    gc.disable()
    try:
        print(opened(folder, config).explain(decision_id, policy))
    finally:
        gc.freeze()
        gc.enable()


def timeline(
    folder: RunFolder,
    episode_id: Annotated[int, Argument(metavar="EPISODE_ID", help="From the table `episodes`.")],
    to: Picture = None,
    from_hour: Annotated[float, Option(help="Start this long after the episode's first decision.")] = 0,
    to_hour: Annotated[float, Option(help="End this long after it.", show_default=False)] = math.inf,
    policy: Annotated[
        list[str] | None, Option(help="A policy to show, or `all`. Can be repeated.  [default: the leading one]")
    ] = None,
    force: Force = False,
    config: Config = None,
) -> None:
    """Draw one episode, with what a policy would have done. This is patient data."""
    from titrant.audit.timeline import write_timeline

    unit = opened(folder, config).config.report.glucose_unit
    path = to or folder / "patients" / f"timeline-{episode_id}.html"
    with progress("Drawing"):
        notes = write_timeline(
            Run(folder), episode_id, path, unit, from_hour, to_hour, policies=policy or (), force=force
        )
    print("\n".join([f"Wrote {path}", *notes]))


def trajectories(
    folder: RunFolder,
    episode_ids: Annotated[
        list[int] | None, Argument(metavar="[EPISODE_ID]...", help="Up to four.  [default: two, drawn by the seed]")
    ] = None,
    to: Picture = None,
    force: Force = False,
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Draw episodes' paths through a model's learned states. This is patient data."""

    settings = opened(folder, config, seed=seed).config
    path = to or folder / "patients" / "trajectories.html"
    with progress("Mapping the states"):
        from titrant.audit.trajectories import write_trajectories

        notice = write_trajectories(
            Run(folder), episode_ids or [], path, settings.report.glucose_unit, settings.seed, force=force
        )
    print(f"Wrote {path}\n{notice}")


def sql(
    folder: RunFolder,
    query: Annotated[
        str | None, Argument(metavar="[QUERY]", help="One SELECT, or an analysis by name. Leave it out to list those.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print every row, as CSV.")] = False,
    max_rows: Annotated[int, Option(min=1, max=10**9, help="The most rows that a table shows.")] = 100,
    config: Config = None,
) -> None:
    """Ask the warehouse and the policies' recommendations a question, read-only."""
    from titrant.audit.query import ask, questions
    from titrant.presentation.text import text_table, write_csv

    if query is None:
        print(text_table(["analysis", "question"], list(questions().items())))
        return
    opened(folder, config)
    with ask(Run(folder), query) as (database, statement, caveat):
        headings = [column[0] for column in database.execute(statement).description]
        rows = chain.from_iterable(iter(lambda: database.fetchmany(2048), []))
        if csv:
            write_csv(sys.stdout, headings, rows)
        else:
            print(text_table(headings, list(islice(rows, max_rows))))
            if next(rows, None) is not None:
                print(f"These are the first {max_rows:,} rows. Use --max-rows or --csv for more.", file=sys.stderr)
    if caveat:
        print(caveat, file=sys.stderr)


def docs(
    folder: RunFolder,
    to: Annotated[Path | None, Option(metavar="FILE", help="The page to write.  [default: RUN/docs.html]")] = None,
    force: Force = False,
    config: Config = None,
) -> None:
    """Write the lineage and column documentation as one page that opens offline."""
    from titrant.audit.lineage import write_docs

    opened(folder, config)
    path = to or folder / "docs.html"
    with progress("Reading the project"):
        absent = write_docs(Run(folder), path, force=force)
    print(f"Wrote {path}")
    if absent:
        print(f"This warehouse lacks {len(absent)} of the project's models. The page lists them.")


COMMANDS = (explain, timeline, trajectories, sql, docs)
