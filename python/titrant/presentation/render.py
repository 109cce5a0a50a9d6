"""Fills in a template. Each calls the same few macros, such as `table`, which come in an HTML and a plain form."""

import re
from pathlib import Path
from typing import Any

import jinja2

from titrant.core.errors import MissingError
from titrant.presentation import text, wording
from titrant.presentation.disclosure import Disclosure

TEMPLATES = Path(__file__).parent / "templates"


def as_text(template: str, **content: Any) -> str:
    lines = (line.rstrip() for line in _environment("text", content).get_template(template).render().splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n").replace(wording.MINUS, "-")


def as_html(template: str, **content: Any) -> str:
    return _environment("html", content).get_template(template).render()


def _environment(form: str, content: dict[str, Any]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=form == "html",
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def as_far_as_possible(template: str) -> str:
        """Return as much of a template as the run has the data for, and then the reason why there is no more."""
        parts = []
        try:
            for part in environment.get_template(template).generate():
                parts.append(part)
        except MissingError as error:
            parts.append(macros["missing"](error))
        return "".join(parts)

    environment.filters |= wording.FILTERS | {
        "disclosure": Disclosure,
        "zip": zip,
        "glucose_in": wording.Glucose,
        "cell": text.cell,
        "aligned": text.aligned,
    }
    environment.tests["search"] = lambda text, pattern: re.search(pattern, text)
    environment.globals |= content | {"as_far_as_possible": as_far_as_possible}
    environment.globals |= (macros := vars(environment.get_template(f"layout/{form}.jinja").module))
    return environment
