"""Reads the rule tables from a warehouse or, for the simulator, runs their SQL without one."""

import csv
from functools import cache
from typing import Any, NoReturn

import duckdb
import jinja2
import jinja2.sandbox
import yaml

from titrant.core.rules import Rules
from titrant.warehouse.project import PROJECT_DIR

_STANDALONE_MODELS = ("rule_settings", "actions", "glucose_rewards", "safety_concerns", "int_feature_visibility")


def read_rules(database: duckdb.DuckDBPyConnection) -> Rules:
    def table(name: str, key: str) -> dict[str, list[Any]]:
        result = database.execute(f"select * from {name} order by {key}")
        return dict(
            zip(
                (column[0] for column in result.description),
                map(list, zip(*result.fetchall(), strict=True)),
                strict=True,
            )
        )

    settings = table("rule_settings", "name")
    return Rules(
        table("feature_rules", "code"),
        table("actions", "action_id"),
        table("glucose_rewards", "glucose_mg_dl"),
        table("safety_concerns", "concern, action_id"),
        dict(zip(settings["name"], settings["value"], strict=True)),
    )


@cache
def default_rules() -> Rules:
    """Return the rules of a warehouse built with no vars, but for its outlier limits, which need data."""
    with duckdb.connect() as database:
        database.read_csv(str(PROJECT_DIR / "seeds" / "features.csv")).to_table("features")
        for model, sql in _rendered_models().items():
            database.execute(f"create table {model} as {sql}")
        no_limits = "null as lower_limit, null as upper_limit"
        database.execute(f"create view feature_rules as select *, {no_limits} from int_feature_visibility")
        return read_rules(database)


@cache
def seed_rows(seed: str, key: str) -> dict[str, dict[str, str]]:
    """Return a seed's rows, as text, by one of its columns."""
    with (PROJECT_DIR / "seeds" / f"{seed}.csv").open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


class _ReturnedError(Exception):
    """Carries the value of dbt's `return` out of a macro."""


def _give_back(value: Any) -> NoReturn:
    raise _ReturnedError(value)


class _Templates(jinja2.sandbox.SandboxedEnvironment):
    """Jinja whose macros can return values, as dbt's can."""

    def call(self, context: jinja2.runtime.Context, callee: Any, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().call(context, callee, *arguments, **keywords)
        except _ReturnedError as returned:
            if not isinstance(callee, jinja2.runtime.Macro):
                raise
            return returned.args[0]


def _rendered_models() -> dict[str, str]:
    """dbt takes seconds to start, and these few models need no more of it than `var`, `ref` and `return`."""
    variables = yaml.safe_load((PROJECT_DIR / "dbt_project.yml").read_bytes())["vars"]
    templates = _Templates(extensions=["jinja2.ext.do"], undefined=jinja2.StrictUndefined)
    templates.globals.update({"var": variables.get, "ref": str, "config": lambda **_: "", "return": _give_back})
    macros = templates.from_string("".join(file.read_text("utf-8") for file in PROJECT_DIR.glob("macros/*.sql")))
    files = {model: next(PROJECT_DIR.glob(f"models/**/{model}.sql")) for model in _STANDALONE_MODELS}
    return {
        model: templates.from_string(file.read_text("utf-8")).render(vars(macros.module))
        for model, file in files.items()
    }
