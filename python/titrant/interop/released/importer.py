"""Building a run's warehouse from the released files: they are loaded, and models/staging/insulin4rl takes over."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.interop.folder import finished_label
from titrant.interop.released.reader import read_mapping, read_released
from titrant.interop.released.settings import import_variables
from titrant.warehouse.dbt import run_dbt
from titrant.warehouse.failures import stop_on_failure
from titrant.warehouse.replace import previous_build, replacing_warehouse
from titrant.warehouse.variables import as_dbt_argument

_TESTS = "every_prepared_check_* every_decision_has_a_reward every_episode_is_one_chain every_logged_action_*"
_MARTS = (
    "+prepared +cohort +decision_groups +feature_rules +glucose_rewards +rule_settings +safety_occasions "
    "+step_outcomes outcome_definitions"
)
_REPORTING = "+report_cohort +report_decisions +report_episodes +report_histograms +report_limits"


def import_released(folder: Path, run: Run, variables: Mapping[str, Any] | None = None) -> None:
    """Replace `run.warehouse`. A failure leaves the last good one whole."""
    mapping, label = read_mapping(folder), finished_label(folder)
    chosen = as_dbt_argument(import_variables(label, variables or {}) | {"importing": True})
    if (previous := previous_build(run)) and "imported" not in previous:
        raise TitrantError(f"{run.folder} holds a warehouse built from a source's files. Import into another folder.")
    info = {"imported": "insulin4rl"}
    if label and label.synthetic:
        info["synthetic"] = "{}"  # An export does not say which scenario.
    elif label and label.simulated:
        info["simulated"] = json.dumps(label.simulated)
    try:
        run.create()
        with run.locked(), replacing_warehouse(run, info) as scratch:
            with duckdb.connect(scratch, config={"memory_limit": "2GB"}) as database:
                database.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
                read_released(folder, mapping, database)
            arguments = [
                "build",
                "--select",
                _TESTS,
                _MARTS,
                _REPORTING,
                "--indirect-selection",
                "empty",
                "--vars",
                chosen,
            ]
            stop_on_failure(run_dbt(arguments, None, scratch, run.folder.resolve()), scratch, run)
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise TitrantError(f"The files could not be imported. {error}") from None
