"""One row per source file, with any damage. This is Python because DuckDB ignores a gzip file's checksum."""

import glob
import importlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BLOCK_BYTES = 1_000_000  # Half of DuckDB's limit for a line, so that any longer one fills a whole block.


def has_endless_line(path: str, is_gzip: bool) -> bool:
    """Read to the end, where gzip checks its sum. DuckDB may skip an overlong line without a word."""
    # `titrant build` names isal's faster twin of the standard module.
    gzip = importlib.import_module(os.environ.get("TITRANT_GZIP_MODULE", "gzip"))
    with gzip.open(path) if is_gzip else Path(path).open("rb") as text:
        blocks = iter(lambda: text.read(BLOCK_BYTES), b"")
        return any(len(block) == BLOCK_BYTES and b"\n" not in block for block in blocks)


def find_damage(session: Any, path: str, file_format: str) -> str | None:
    try:
        if file_format == "parquet":
            session.cursor().execute("describe from read_parquet(?)", [glob.escape(path)]).fetchall()
        elif has_endless_line(path, is_gzip=file_format == "csv.gz"):
            return "has a line longer than 1 MB"
    except (PermissionError, FileNotFoundError) as error:
        return f"cannot be opened: {error.strerror}"
    except Exception:  # gzip, isal and DuckDB each have error types of their own, and some quote the file's bytes.
        return f"is damaged, cut short or not a .{file_format} file. Download it again"
    return None


def model(dbt: Any, session: Any) -> Any:
    files = dbt.ref("stg_source_files").select("source_file, path, format").fetchall()
    with ThreadPoolExecutor() as pool:
        damage = list(pool.map(lambda file: find_damage(session, *file[1:]), files))
    names = [file[0] for file in files]
    return session.sql("select unnest(?) as source_file, unnest(?::text[]) as damage", params=[names, damage])
