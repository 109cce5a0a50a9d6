"""Finding an algorithm, an encoder or an estimator by name. titrant's own are found in the same way as a user's."""

import hashlib
import importlib
import sys
from collections.abc import Iterator
from functools import cache, reduce
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from titrant.core.errors import TitrantError

Plugin = TypeVar("Plugin")


class MissingCodeError(TitrantError):
    """A name leads to code that cannot be imported here, or that has changed."""


def short_name(plugin: type) -> str:
    """Return its own `name`, or else its class's name in lower case."""
    return vars(plugin).get("name") or plugin.__name__.lower()


def reference_to(plugin: type) -> str:
    """Return the text by which `find` finds it again."""
    return short_name(plugin) if is_built_in(plugin) else f"{plugin.__module__}:{plugin.__qualname__}"


def is_built_in(plugin: type) -> bool:
    return plugin.__module__.startswith("titrant.")


def built_in(kind: type[Plugin]) -> list[type[Plugin]]:
    return [each for each in _subclasses(kind) if is_built_in(each) and "name" in vars(each)]


def find(kind: type[Plugin], reference: Any, also: Any = None) -> type[Plugin]:
    """`reference` is a class, a built-in's name, or `module:Class`. `also` is a built-in that is no subclass."""
    if also and reference in (also, also.name):
        return also
    found = reference
    if isinstance(reference, str):
        # A class of a script or a notebook cannot be imported, and of two with one name the newer is meant.
        loaded = {
            reference_to(each): each for each in _subclasses(kind) if "name" in vars(each) or not is_built_in(each)
        }
        if reference not in loaded and ":" not in reference:
            names = ", ".join(map(short_name, filter(None, [*built_in(kind), also])))
            raise TitrantError(
                f"There is no {kind.__name__.lower()} {reference!r}. Choose {names}, or give module:Class."
            )
        found = loaded.get(reference) or imported(reference)
    if not (isinstance(found, type) and issubclass(found, kind)):
        raise TitrantError(f"{reference} must be a subclass of titrant.{kind.__name__}, or the name of one.")
    if lacking := getattr(found, "__abstractmethods__", None):
        raise TitrantError(f"{found.__name__} must define {' and '.join(sorted(lacking))}.")
    return found


def imported(reference: str) -> Any:
    """Return what `module:name` names."""
    module, _, name = reference.rpartition(":")
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        advice = "Define it here first." if module == "__main__" else "Check the name, and PYTHONPATH."
        raise MissingCodeError(f"Cannot import {reference}: {error}. {advice}") from None


def from_command_line(reference: str) -> Any:
    """The same, also for a module in the working folder, and for `path/file.py:name`."""
    module, _, name = reference.rpartition(":")
    file = Path(module)
    sys.path.append(str(file.parent.resolve() if file.suffix == ".py" else Path.cwd()))
    if file.suffix != ".py":
        return imported(reference)
    if not file.is_file():
        raise TitrantError(f"There is no file {file}.")
    if not ((found := find_spec(file.stem)) and found.has_location and file.samefile(str(found.origin))):
        raise TitrantError(f"Another module is also named {file.stem}. Rename {file}.")
    return imported(f"{file.stem}:{name}")


@cache
def code_digest(*also: str) -> str:
    """Return a digest of the code that trains and evaluates, so that work done by other code is done again."""
    packages = ("core", "tensors", "networks", "algorithms", "policies", "simulator", "evaluation", "study", *also)
    files = sorted(file for package in packages for file in (Path(__file__).parents[1] / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def _subclasses(kind: type[Plugin]) -> Iterator[type[Plugin]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
