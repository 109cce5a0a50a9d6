"""The commands that need no patient data."""

from pathlib import Path
from typing import Annotated

from typer import Option

from titrant.cli.options import Config, Seed


def simulate(
    patients: Annotated[int, Option(help="How many patients to admit. About nine in ten get insulin.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, or an earlier simulated hospital.")],
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Write a simulated hospital as MIMIC-IV files."""
    from titrant.cli import display
    from titrant.core.config import read_settings
    from titrant.simulator.config import SimulatorConfig
    from titrant.simulator.files.writer import write_hospital

    settings = read_settings(SimulatorConfig, config, {"seed": seed})
    with display.progress("Simulating"):
        write_hospital(out, patients, settings)
    display.say(f"Wrote {patients:,} simulated patients to {out}")
