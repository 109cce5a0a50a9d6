"""Running dbt in a subprocess, because it holds the database's lock until its process ends."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from titrant.core.errors import TitrantError
from titrant.core.files import cache_folder, fingerprint, replacing
from titrant.core.progress import log
from titrant.warehouse.project import PROJECT_DIR, project_digest
from titrant.warehouse.spark import Spark

# Other kinds of DuckDB error, such as a failed conversion, can quote a value.
_ERROR_WITHOUT_DATA = re.compile(r"(?:IO|Out of Memory|Binder|Parser|Catalog|TransactionContext|FATAL) Error: .*")
# So can Spark's. Of those only the class is shown, unless it is about the query's own text.
_SPARK_ERROR = re.compile(
    r"\[(?:UNRESOLVED_\w+|PARSE_SYNTAX_ERROR|SCHEMA_NOT_FOUND)[\w.]*\][^\n;]*|\[[A-Z]+(?:_[A-Z]+)+(?:\.[A-Z_]+)?\]"
)
_PARSES_KEPT = 20
_DOING = {"test": "Testing", "copy": "Copying"}


@dataclass(frozen=True)
class NodeResult:
    """How one model, seed or test ended."""

    name: str
    kind: str
    status: str
    message: str
    failing_rows: int
    source_tables: list[str]

    @property
    def cause(self) -> str:
        """As much of an error as cannot quote a patient's value, with a space after it if there is any."""
        if "Compilation Error" in self.message:
            return "".join(f"{line.strip()} " for line in self.message.splitlines()[1:2])
        found = _ERROR_WITHOUT_DATA.search(self.message) or _SPARK_ERROR.search(self.message)
        return f"{found[0].rstrip('.')}. " if found else ""


def run_dbt(
    arguments: Sequence[str],
    data: Path | None,
    database: Path,
    output: Path,
    spark: Spark | None = None,
) -> list[NodeResult]:
    """Run one dbt command on `database`, with target/ and logs/ under `output`. All paths are absolute.

    With `spark` it runs there, and its tables are then copied to `database`.
    """
    module, target = ("spark_process", "spark") if spark else ("dbt_process", "duckdb")
    profiles = spark.profiles.resolve() if spark and spark.profiles else PROJECT_DIR / "profiles"
    command = [
        *(sys.executable, "-P", "-m", f"titrant.warehouse.{module}", *arguments),
        *("--project-dir", str(PROJECT_DIR), "--profiles-dir", str(profiles), "--target", target),
        *("--target-path", str(output / "target"), "--log-path", str(output / "logs")),
        *("--log-level", "none", "--log-level-file", "none", "--no-use-colors", "--no-send-anonymous-usage-stats"),
        "--write-json" if arguments[0] == "parse" else "--no-write-json",
    ]
    # Settings meant for the user's other dbt projects must not steer this one.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")} | {
        **dict.fromkeys(("SOURCE_DIR", "MIMIC_DIR"), str(data or "")),
        # dbt-duckdb parses this as a URL, so it gets the bare name: the run's path may hold a `#`.
        "TITRANT_WAREHOUSE": database.name,
        "TITRANT_GZIP_MODULE": "isal.igzip",
        "PYTHONUTF8": "1",
        **(spark.environment if spark else {}),
    }
    errors = output / "logs" / "dbt-stderr.log"
    errors.parent.mkdir(exist_ok=True)
    report = None
    with (
        _parsed_before(output / "target" / "partial_parse.msgpack", [arguments[arguments.index("--vars") + 1], target]),
        errors.open("wb") as stderr,
        subprocess.Popen(
            command, cwd=database.parent, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
        ) as process,
    ):
        try:
            for line in process.stdout or ():
                message = json.loads(line) if line.startswith(b'{"') else {}
                if "started" in message:
                    log.info("%s %s", _DOING.get(message["kind"], "Building"), message["started"])
                elif "nodes" in message:
                    report = message
        except BaseException:
            process.kill()
            raise
        process.wait()
    if report is None or process.returncode:
        raise TitrantError(f"dbt ended early with code {process.returncode}, perhaps out of memory. See {errors}.")
    if report["exception"]:
        # After the cause, dbt lists the macros that it passed through.
        cause = report["exception"].partition("> in macro")[0]
        raise TitrantError(f"dbt could not run. {' '.join(cause.split())}")
    return [NodeResult(**node) for node in report["nodes"]]


@contextmanager
def _parsed_before(file: Path, settings: list[Any]) -> Iterator[None]:
    """Parsing is a third of a small build, so dbt's own cache of it is shared by all runs with the same vars."""
    shared = cache_folder() / f"parsed-{fingerprint(PROJECT_DIR, project_digest(), settings)}.msgpack"
    file.parent.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)
    with suppress(OSError):
        shared.parent.mkdir(0o700, parents=True, exist_ok=True)
        shutil.copyfile(shared, file)
    yield
    with suppress(OSError, TitrantError), FileLock(shared.parent / "parsed.lock"), replacing(shared) as scratch:
        shutil.move(file, scratch)
        for oldest in sorted(shared.parent.glob("parsed-*"), key=lambda each: -each.stat().st_mtime)[_PARSES_KEPT:]:
            oldest.unlink()


def read_manifest(variables: Mapping[str, Any]) -> dict[str, Any]:
    """`dbt docs generate` would open the warehouse for writing. Parsing opens no database."""
    with tempfile.TemporaryDirectory() as folder:
        run_dbt(["parse", "--vars", json.dumps(variables)], None, Path(folder, "warehouse.duckdb"), Path(folder))
        manifest = json.loads(Path(folder, "target", "manifest.json").read_bytes())
    for node in manifest["nodes"].values():
        node.pop("root_path", None)  # This names a folder on the user's machine.
    return manifest | {"disabled": {}}


def write_log(results: Sequence[NodeResult], file: Path) -> None:
    """dbt's own log would repeat the engine's errors whole, and those can quote the value that failed."""
    lines = (f"{result.status:<8}{result.kind} {result.name} {result.cause}".rstrip() + "\n" for result in results)
    file.write_text("".join(lines), encoding="utf-8")
