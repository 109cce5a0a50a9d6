"""The commands that need no patient data."""

from pathlib import Path
from typing import Annotated

from typer import Option

import titrant
from titrant.cli.display import progress, show
from titrant.cli.options import Config, Epochs, Seed


def simulate(
    patients: Annotated[int, Option(help="How many patients to admit. About nine in ten get insulin.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, or an earlier simulated hospital.")],
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Write a simulated hospital as MIMIC-IV files."""
    with progress("Simulating"):
        titrant.simulate(out, patients, seed, config)
    print(f"Wrote {patients:,} simulated patients to {out}")


def calibrate(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for calibration.json. A rerun there resumes.")],
    datasets: Annotated[int | None, Option(help="How many independent logged datasets.  [default: 20]")] = None,
    repeats: Annotated[int | None, Option(help="How many of them under each other condition.  [default: 3]")] = None,
    without_room: Annotated[
        int | None, Option(help="How many of them with clinicians who follow the best policy.  [default: 10]")
    ] = None,
    patients: Annotated[int | None, Option(help="Patients in each.  [default: 2000]")] = None,
    epochs: Epochs = None,
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Hold each estimator against the simulator's truth."""
    from titrant.calibration.plan import CalibrationConfig
    from titrant.core.config import read_settings

    given = {"datasets": datasets, "repeats": repeats, "without_room": without_room, "patients": patients, "seed": seed}
    settings = read_settings(CalibrationConfig, config, given | {"study": {"training": {"epochs": epochs}}})
    with progress("Calibrating"):
        from titrant.calibration.run import calibrate

        calibration = calibrate(out, settings)
    show("calibration", **calibration)
    print(f"Wrote {out / 'calibration.json'}")


COMMANDS = (simulate, calibrate)
