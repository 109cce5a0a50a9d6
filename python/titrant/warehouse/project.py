"""Where the dbt project is, and digests of its files."""

import csv
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from titrant.core.choices import Source

_PACKAGED = Path(__file__).parent / "project"

# A wheel carries the project beside this file. In a checkout it is the repository's root.
PROJECT_DIR = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).resolve().parents[3]


def file_models(source: str) -> str:
    """Return the folder of the models that read a source's files. A rebuild keeps their tables if it can."""
    return f"models/staging/{source.replace('-', '_')}/files"


def read_yaml(name: str) -> Any:
    return yaml.load((PROJECT_DIR / name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def project_file(name: str) -> Path:
    """Return the file of a model or an analysis."""
    return next(file for folder in ("models", "analyses") for file in PROJECT_DIR.glob(f"{folder}/**/{name}.sql"))


def read_seed(seed: str) -> list[dict[str, str]]:
    with (PROJECT_DIR / "seeds" / f"{seed}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def source_tables(source: str = Source.MIMIC_IV, wards: bool = False) -> list[dict[str, Any]]:
    """Return the tables that a build reads, as their sources.yml lists them. One can be listed twice."""
    folders = [file_models(source), *[f"{file_models(source)}/wards"] * wards]
    return [table for folder in folders for table in read_yaml(f"{folder}/sources.yml")["sources"][0]["tables"]]


def digest_files(patterns: Iterable[str]) -> dict[str, str]:
    """Return a digest of each project file that matches one of the patterns, by its path in the project."""
    return {
        path.relative_to(PROJECT_DIR).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for pattern in patterns
        for path in PROJECT_DIR.glob(pattern)
        if path.suffix in {".sql", ".py", ".yml", ".csv"}
    }


def with_their_macros(patterns: Iterable[str]) -> list[str]:
    """Return the project files that match, and each file of macros that they call, however indirectly."""
    files = [path for pattern in patterns for path in PROJECT_DIR.glob(pattern) if path.is_file()]
    defined = {
        path: set(re.findall(r"{%-? macro (?:\w+__)?(\w+)", path.read_text("utf-8")))
        for path in PROJECT_DIR.glob("macros/**/*.sql")
    }
    for file in files:  # The list grows as it is read.
        words = set(re.findall(r"\w+(?=\(|', 'titrant')", file.read_text("utf-8")))
        files += [path for path, macros in defined.items() if macros & words and path not in files]
    return [path.relative_to(PROJECT_DIR).as_posix() for path in files]


def project_digest() -> dict[str, str]:
    return digest_files(("dbt_project.yml", "models/**/*", "macros/**/*", "seeds/**/*", "tests/dbt/**/*"))
