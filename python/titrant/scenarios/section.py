"""Settings as people write them in YAML."""

from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from titrant.core.config import Settings


def not_yes_or_no(value: Any) -> Any:
    """It would otherwise pass for the number 1 or 0."""
    if isinstance(value, bool):
        raise ValueError("YAML reads yes, no, on and off as true or false. If this is a name, put it in quotes")
    return value


Whole = Annotated[int, BeforeValidator(not_yes_or_no)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
"""One name needs no brackets."""


class Section(Settings):
    """A name with nothing after it has its default."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, written: Any) -> Any:
        if not isinstance(written, dict | None):
            return written
        return {
            name: value for name, value in (written or {}).items() if value is not None or name not in cls.model_fields
        }
