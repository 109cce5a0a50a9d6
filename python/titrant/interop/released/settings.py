"""The vars that an imported warehouse is built with."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from titrant.core.errors import TitrantError
from titrant.interop.folder import Label
from titrant.warehouse.variables import resolve_variables

# The rules that are applied again on import. All others had their effect before the files were written.
_CHANGEABLE = re.compile(
    r"reward|best_reward|reward_tail_slope|magni_\w+|dose_change_sizes|evaluate_from_first_decision_on_insulin"
    r"|hypoglycaemia_mg_dl|low_normal_mg_dl|severe_hyperglycaemia_mg_dl|\w+_band_edges"
)
_NEEDS_DEATH_TIME = re.compile(r"magni_per_hour|guideline_band|survival_28d|ends_in_death|alive_28d", re.IGNORECASE)


def import_variables(label: Label | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the vars that made the files, which are the published ones unless titrant wrote them, under the user's."""
    made_with = _exported_variables(label, given) if label else {"rules": "published"}
    before, after = resolve_variables(made_with), resolve_variables({**made_with, **given})
    if fixed := [name for name in given if before[name] != after[name] and not _CHANGEABLE.fullmatch(name)]:
        raise TitrantError(f"The released files cannot be rebuilt with another {fixed[0]}. That needs MIMIC-IV.")
    if _NEEDS_DEATH_TIME.search(after["reward"]):
        raise TitrantError(
            f"The reward {after['reward']} needs times of death, which the released files lack. "
            "Choose another, such as --vars '{reward: magni}'."
        )
    return {**made_with, **given}


def _exported_variables(label: Label, given: Mapping[str, Any]) -> dict[str, Any]:
    defaults, variables = resolve_variables({}), {}
    for name, text in label.rule_settings.items():
        if name not in defaults:
            continue
        if not isinstance(defaults[name], str):
            variables[name] = _parsed(name, text)
        elif re.fullmatch(r"\w+", text):
            variables[name] = text
        # Other text is SQL, which is never run on the word of a data folder.
        elif name == "reward" and name not in given:
            raise TitrantError("These files were made with a reward written in SQL. Give the reward with --vars.")
    return variables


def _parsed(name: str, text: str) -> Any:
    try:
        return yaml.safe_load(re.sub(r"^(\d+)e", r"\1.0e", text))  # YAML takes 1e-05 for a word.
    except yaml.YAMLError:
        raise TitrantError(f"The export's label has a value of {name} that cannot be read.") from None
