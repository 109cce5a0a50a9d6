"""The folder that holds everything one study makes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from titrant.core.errors import TitrantError
from titrant.core.outputs import is_litter

_OUTPUTS = (
    *(
        "/warehouse.duckdb*",
        "/tensors/",
        "/models/*-*-*/",
        "/results.json",
        "/results/",
        "/policies/*.safetensors",
        "/patients/",
        "/encoders/",
        "/sweeps/",
        "/validation/",
    ),
    *("/cache/", "/logs/", "/target/", "/.*.building/", "/.lock", "/.*.partial", "/scenarios/*.safetensors"),
)


@dataclass(frozen=True)
class Run:
    """Where each output of a study lives."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def warehouse(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def tensors(self) -> Path:
        return self.folder / "tensors"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def policies(self) -> Path:
        return self.folder / "policies"

    @property
    def scenarios(self) -> Path:
        return self.folder / "scenarios"

    @property
    def results(self) -> Path:
        return self.folder / "results.json"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def recommendations(self) -> Path:
        return self.folder / "results" / "recommendations.parquet"

    def validation(self, other: Path) -> Path:
        return self.folder / "validation" / other.expanduser().resolve().name

    def create(self) -> None:
        """Make the folder, private to its owner and ignored by git, because it will hold patient data."""
        if self.folder.is_file():
            raise TitrantError(f"{self.folder} is a file. Choose a folder for the run.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignored = self.folder / ".gitignore"
        # A folder that already holds someone's files keeps its mode, and git still sees those files.
        if is_new := all(map(is_litter, self.folder.iterdir())):
            self.folder.chmod(0o700)
        listed = ignored.read_text("utf-8", "replace").splitlines() if ignored.exists() else []
        if "*" not in listed and (unlisted := [name for name in (["*"] if is_new else _OUTPUTS) if name not in listed]):
            with ignored.open("a", encoding="utf-8") as file:
                file.write("\n" * bool(listed) + "\n".join([*unlisted, ""]))

    def require_warehouse(self) -> None:
        if not self.warehouse.exists():
            raise TitrantError(f"There is no warehouse in {self.folder}. Make one with `titrant build`.")

    @property
    def is_read_only(self) -> bool:
        return self.folder.is_dir() and not os.access(self.folder, os.W_OK)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from writing to this run. One process may nest these."""
        if not self.folder.is_dir():
            raise TitrantError(f"There is no run at {self.folder}. Make one with `titrant build`.")
        if self.is_read_only:
            raise TitrantError(f"{self.folder} is read-only, and this command writes to it. Work on a copy.")
        lock = FileLock(self.folder.resolve() / ".lock", timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise TitrantError(f"Another titrant command is writing to {self.folder}. Let it finish first.") from None
        try:
            yield
        finally:
            lock.release()
