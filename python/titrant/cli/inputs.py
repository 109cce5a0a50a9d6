"""The commands that fetch and check source files."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
