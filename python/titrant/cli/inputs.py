"""The commands that fetch and check source files."""

import io
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from titrant.cli.display import progress, show
from titrant.cli.options import Config, Data, Files, Kind, Vars, study_config, with_source
from titrant.core.errors import TitrantError

DEMO_URL = "https://physionet.org/files/mimic-iv-demo/2.2/"


def check(
    data: Data = None, source: Kind = None, mimic: Files = None, variables: Vars = None, config: Config = None
) -> None:
    """Say in seconds which tables were found, what is not recognised, and what would stop a build."""
    from titrant.presentation.text import write_csv
    from titrant.warehouse.check import check_sources

    folder, settings = with_source(study_config(config, variables), data, source, mimic)
    if not folder:
        raise TitrantError("Give --data DIR with --source, or --mimic DIR.")
    with progress("Checking"):
        checked = check_sources(folder, settings.vars)
    write_csv(names := io.StringIO(), ["local_name", "name"], checked.suggested_names.items())
    show("sources", folder=folder, checked=checked, names=names.getvalue())
    if faults := dict.fromkeys(found.fault for found in checked.tables if found.fault):
        raise TitrantError("\n  ".join(["These files are not ready to build.", *faults]))
    if lacking := {"Bedside Glucose", "Regular Insulin rate"} & {each["name"] for each in checked.lacking}:
        raise TitrantError(f"No row that was read is a {' or a '.join(sorted(lacking))}, in a unit that is known.")
    print(f"Ready to build. The first {checked.sampled_rows:,} rows of each table were read; a build checks the rest.")


def fetch_demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to download into. A rerun there resumes.")],
    url: Annotated[str, Option(help="Where the demo and its SHA256SUMS.txt are.")] = DEMO_URL,
    config: Config = None,
) -> None:
    """Download the open MIMIC-IV demo of 100 patients, and verify its checksums."""
    from titrant.warehouse import demo

    study_config(config)
    with progress("Downloading"):
        downloaded = demo.fetch_demo(folder, url)
    print(f"The demo is in {folder}, and its checksums match. Files downloaded: {len(downloaded)}.")
    print(f"Its terms of use are in {folder / demo.LICENCE_FILE}")


COMMANDS = (check, fetch_demo)
