"""The parts of dbt's Jinja context that sqlfluff needs to render this project's models."""

from pathlib import Path
from types import SimpleNamespace

import yaml
from jinja2 import pass_context

_VARS = yaml.safe_load((Path(__file__).resolve().parents[2] / "dbt_project.yml").read_text())["vars"]


def var(name, default=None):
    return _VARS.get(name, default)


@pass_context
def _dispatch(context, name, _package=None):
    return context.get(f"duckdb__{name}") or context.get(f"default__{name}")


adapter = SimpleNamespace(dispatch=_dispatch)
target = SimpleNamespace(type="duckdb")
# As when dbt parses the project: macros do not open the data.
execute = False
