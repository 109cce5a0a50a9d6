"""The commands that look for a better policy, and make one readable."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import titrant
from titrant.cli.display import progress, show
from titrant.cli.options import Config, RunFolder, opened, plugin, policy_from, study_config
from titrant.cli.report import GlucoseUnit
from titrant.core.choices import Sex
from titrant.core.plugins import reference_to

PolicyName = Annotated[
    str, Argument(metavar="POLICY", help="A name in the run, a model's folder, a dosing table, or module:function.")
]


def sweep(
    folder: RunFolder,
    config: Annotated[
        Path, Option(metavar="FILE", help="A YAML file of settings, with the lists to try under `sweep`.")
    ],
) -> None:
    """Train each combination of some settings. The best on validation patients joins the run."""
    from titrant.core.config import read_settings
    from titrant.study.sweep import SweepConfig

    settings: dict[str, Any] = read_settings(SweepConfig, config, {}).model_dump(exclude_unset=True)
    for grid in settings["sweep"]:
        for name in grid.keys() & {"algo", "encoder"}:  # Loading a user's class lets it be found by its reference.
            given = grid[name] if isinstance(grid[name], list) else [grid[name]]
            grid[name] = [
                reference_to(found) if isinstance(found := plugin(str(each)), type) else found for each in given
            ]
    with progress("Sweeping"):
        found = titrant.open(folder).sweep(settings)
    print(f"{found}\nThe models and their figures are in {folder / 'sweeps'}")


def compare(folders: Annotated[list[Path], Argument(metavar="RUN RUN...")], config: Config = None) -> None:
    """Set evaluated runs side by side, with the settings that differ."""
    study_config(config)
    print(titrant.compare(*folders))


def distill(
    folder: RunFolder,
    policy: PolicyName,
    to: Annotated[Path, Option(metavar="TABLE.csv", help="The table. A page to print is written beside it.")],
    name: Annotated[str | None, Option(help="What results call the table.  [default: POLICY-table]")] = None,
    glucose_unit: GlucoseUnit = None,
    force: Annotated[bool, Option("--force", help="Replace another file, or an added policy of that name.")] = False,
    config: Config = None,
) -> None:
    """Fit a dosing table of at most 60 rows to a policy, and evaluate it as a policy of its own."""
    study = opened(folder, config, glucose_unit=glucose_unit)
    with progress("Distilling"):
        table = study.distill(policy_from(policy), to, name=name, force=force)
    show("distill", results=study.results, found=table)
    print(f"Wrote {to} and {to.with_suffix('.html')}")


def recommend(
    policy: PolicyName,
    chart: Annotated[Path, Argument(metavar="CHART.csv", help="One row for each check: time, glucose_mg_dl, rate.")],
    run: Annotated[
        Path | None, Option("--run", metavar="RUN", help="The records to compare with.  [default: the model's own run]")
    ] = None,
    age: Annotated[float | None, Option(help="In years.")] = None,
    sex: Sex | None = None,
    weight: Annotated[float | None, Option(help="In kg.")] = None,
    config: Config = None,
) -> None:
    """Say what a policy would do at the chart's last row, and why. Not for patient care."""
    study_config(config)
    is_female = sex == Sex.FEMALE if sex else None
    print(titrant.recommend(policy_from(policy), chart, run, age_years=age, is_female=is_female, weight_kg=weight))


COMMANDS = (sweep, compare, distill, recommend)
