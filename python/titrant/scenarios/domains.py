"""The two domains that the warehouse holds, described by its seeds."""

from titrant.core.errors import TitrantError
from titrant.core.rules import FIRST_CHANGE, Rules
from titrant.scenarios.domain import Domain, Dosing, Variable
from titrant.warehouse.project import read_seed
from titrant.warehouse.rules import default_rules, seed_rows


def built_in(name: str, rules: Rules | None = None) -> Domain:
    """`rules` are those of a warehouse whose vars may have changed the actions."""
    rows = [row for row in read_seed("domains/domain_variables") if row["domain"] == name]
    rows.sort(key=lambda row: int(row["position"]))
    if not rows:
        raise TitrantError(f"There is no domain {name!r}. Choose icu or wards.")
    static, observed, gap = (
        {row["variable"]: _variable(row) for row in rows if row["role"] == role}
        for role in ("static", "observed", "gap")
    )
    actions, dosing = _insulin_actions(rules or default_rules()) if name == "icu" else (_ward_actions(), None)
    return Domain(
        name=name, actions=actions, static=static, observed=observed, gap=gap["minutes_to_next"], dosing=dosing
    )


def _variable(row: dict[str, str]) -> Variable:
    columns = {"lower": "lower_bound", "upper": "upper_bound", "log": "is_log", "required": "is_required"}
    return Variable.model_validate(
        {"resolution": row["resolution"]} | {ours: row[its] for ours, its in columns.items()}
    )


def _insulin_actions(rules: Rules) -> tuple[tuple[str, ...], Dosing]:
    names = (*rules.actions["action"][:FIRST_CHANGE], *(f"{dose:+g} units/h" for dose in rules.doses[FIRST_CHANGE:]))
    return names, Dosing(
        variable="insulin_rate",
        changes=tuple(rules.doses),
        possible_from=tuple(rules.possible_from),
        lowest_running=rules.number("stop_below_rate"),
    )


def _ward_actions() -> tuple[str, ...]:
    rows = seed_rows("domains/ward_actions", "action_id")
    return tuple(rows[number]["action"] for number in sorted(rows, key=int))
