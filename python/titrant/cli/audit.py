"""The commands that show where a number came from."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
