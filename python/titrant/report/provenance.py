"""What a run was made from and with."""

import hashlib
import json
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from titrant.core.choices import Source
from titrant.core.config import flattened
from titrant.core.errors import MissingError
from titrant.core.files import write_json
from titrant.core.progress import log
from titrant.presentation.disclosure import without_identifiers
from titrant.report.material import Material
from titrant.warehouse.sources import source_files, staging_fingerprint

_PACKAGES = ("titrant", "dbt-core", "dbt-duckdb", "duckdb", "numpy", "scipy", "scikit-learn", "torch", "umap-learn")


def versions() -> dict[str, str]:
    def installed(package: str) -> str:
        try:
            return metadata.version(package)
        except metadata.PackageNotFoundError:
            return "not installed"

    return {"Python": platform.python_version(), **{package: installed(package) for package in _PACKAGES}}


def checksums(material: Material) -> dict[str, str]:
    """Return each source file's SHA-256. They are kept in the run, so they outlive the files."""
    if not (files := [row for row in material.warehouse.find("stg_source_files") if row["format"] != "table"]):
        raise MissingError("This run was not built from a source's files, so it has no checksums of them.")
    first, rules = files[0], material.warehouse.settings
    built_from, cache = (
        material.warehouse.build_info.get("staging_fingerprint"),
        material.run.folder / "cache" / "checksums.json",
    )
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):  # A damaged cache is made again.
        if (kept := json.loads(cache.read_bytes()))["built_from"] == built_from:
            return dict(kept["sha256"])
    data = Path(first["path"].rpartition(first["source_file"])[0])
    reading = rules.get("wards") == "true", rules.get("source", Source.MIMIC_IV)
    if not data.is_dir() or staging_fingerprint(data, int(rules["insulin_itemid"]), *reading) != built_from:
        raise MissingError(
            "There are no checksums, because the source files, or the code that reads them, have moved or changed "
            "since the build. Run `titrant build`."
        )
    sums = {path.relative_to(data).as_posix(): _sha256(path) for path in sorted(source_files(data, *reading))}
    write_json(cache, {"built_from": built_from, "sha256": sums})
    return sums


def _sha256(path: Path) -> str:
    log.info("Taking the checksum of %s", path.name)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def listed(settings: dict[str, Any]) -> dict[str, str]:
    flat = flattened(settings)
    return {
        name: without_identifiers(each if isinstance(each, str) else json.dumps(each)) for name, each in flat.items()
    }
