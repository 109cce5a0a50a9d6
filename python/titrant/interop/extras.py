"""Loading a package that only some exports need."""

import importlib
from types import ModuleType

from titrant.core.errors import TitrantError


def optional_package(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise TitrantError(f"This needs the {name} package. Install it with: pip install {name}") from None
