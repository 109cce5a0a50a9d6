"""The `titrant` command. Each subcommand loads what it needs when it runs, so that `--help` is instant."""

import os
import sys
from typing import Any

import typer

from titrant.cli import audit, exchange, inputs, policies, report, scenario, simulate, study
from titrant.core.errors import TitrantError

# Typer's own tracebacks print local variables, which here are patients' rows.
app = typer.Typer(
    help="Offline reinforcement learning on ICU insulin infusions. Research software, not for patient care.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
scenario_app = typer.Typer(help=scenario.HELP, no_args_is_help=True, rich_markup_mode=None)
modules: tuple[Any, ...] = (study, policies, report, audit, exchange, inputs, simulate, scenario)
for module in modules:
    for command in module.COMMANDS:
        (scenario_app if module is scenario else app).command(command.__name__.strip("_").replace("_", "-"))(command)
app.add_typer(scenario_app, name="scenario")


def main() -> None:
    os.umask(0o077)  # Nearly every output holds patient data, wherever it is put.
    try:
        app()
    except (TitrantError, OSError) as error:
        sys.exit(f"Error: {error}")
