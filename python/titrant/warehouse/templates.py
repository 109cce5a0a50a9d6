"""The one way to dbt's Jinja without dbt, which takes seconds to start. It renders macros, models and analyses."""

import re
from collections.abc import Mapping
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2
import jinja2.sandbox

from titrant.core.errors import TitrantError
from titrant.warehouse.project import PROJECT_DIR, project_file, read_yaml

BAD_INPUT = "Bad input: "
"""What the macros put before a message that is meant for the user."""
_MACRO = re.compile(r"{%-? macro (\w+)(\(.*?endmacro -?%})", re.DOTALL)
_JINJA = jinja2.sandbox.SandboxedEnvironment(extensions=["jinja2.ext.do"], undefined=jinja2.StrictUndefined)
_compiled = cache(_JINJA.from_string)


class Templates:
    """The macros, for DuckDB, with these vars. `context` adds more of dbt's, and `overrides` replaces some macros."""

    def __init__(
        self, context: Mapping[str, Any] | None = None, overrides: str = "", variables: Mapping[str, Any] | None = None
    ) -> None:
        files = (file.read_text("utf-8") for file in PROJECT_DIR.glob("macros/**/*.sql"))
        self._macros = dict(_MACRO.findall("".join([*files, overrides])))
        variables = read_yaml("dbt_project.yml")["vars"] | dict(variables or {})
        self._context = (
            {name: partial(self.call, name) for name in self._macros}
            | {"var": variables.get, "ref": str, "config": lambda **_: "", "return": _give_back}
            | {"adapter": SimpleNamespace(dispatch=self._on_duckdb), "target": {"type": "duckdb"}}
            | {"execute": True, "exceptions": SimpleNamespace(raise_compiler_error=_refuse), **(context or {})}
        )

    def call(self, macro: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Each macro is compiled on its own, so that every call passes here and can end in dbt's `return`."""
        module: Any = _compiled("{% macro this" + self._macros[macro]).make_module(self._context)
        try:
            return module.this(*arguments, **keywords)
        except _ReturnedError as returned:
            return returned.args[0]

    def model(self, name: str) -> str:
        """Return the SQL of a model or an analysis."""
        return self.render(project_file(name).read_text("utf-8"))

    def render(self, source: str) -> str:
        return _compiled(source).render(self._context)

    def _on_duckdb(self, macro: str, _package: str) -> Any:
        return self._context.get(f"duckdb__{macro}") or self._context[f"default__{macro}"]


class _ReturnedError(Exception):
    """Carries the value of dbt's `return` out of a macro."""


def _refuse(message: str) -> NoReturn:
    raise TitrantError(message.removeprefix(BAD_INPUT))


def _give_back(value: Any) -> NoReturn:
    raise _ReturnedError(value)
