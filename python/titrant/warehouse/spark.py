"""What a build on Spark needs before it starts."""

import importlib.util
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from titrant.core.errors import TitrantError

_OLDEST_JAVA = 17
_GET_JAVA = f"Install Java {_OLDEST_JAVA} or later, and put `java` on PATH or set JAVA_HOME."


@dataclass(frozen=True)
class Spark:
    profiles: Path | None = None
    """A folder whose profiles.yml names a cluster. With none, Spark starts on this machine."""
    schemas: str | None = None
    """The catalog's schemas that hold the sources, between commas, in place of files."""

    def check(self) -> None:
        if self.profiles and not (self.profiles / "profiles.yml").is_file():
            raise TitrantError(f"There is no profiles.yml in {self.profiles}.")
        if not all(importlib.util.find_spec(module) for module in ("pyspark", "dbt.adapters.spark")):
            raise TitrantError("Building on Spark needs an extra: pip install 'titrant[spark]'.")
        home = os.environ.get("JAVA_HOME")
        if not (java := shutil.which("java", path=Path(home, "bin") if home else None)):
            where = f"under JAVA_HOME, {home}" if home else "on PATH"
            raise TitrantError(f"Spark needs Java, and there is none {where}. {_GET_JAVA}")
        version = re.search(
            r'version "(\d+)', subprocess.run([java, "-version"], capture_output=True, text=True).stderr
        )
        if not version or int(version[1]) < _OLDEST_JAVA:
            raise TitrantError(f"Spark cannot run on {java}. {_GET_JAVA}")

    @property
    def environment(self) -> dict[str, str]:
        # A metastore is slow to start, and a build from files has no use for one.
        return {"MIMIC_SCHEMAS": self.schemas or "", "TITRANT_SPARK_CATALOG": "hive" if self.schemas else "in-memory"}
