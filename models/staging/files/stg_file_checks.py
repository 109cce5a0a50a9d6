"""One row per source file, with any damage and, for delimited text, the `read_csv` call that reads it.

This is Python because DuckDB ignores a gzip file's checksum, and its sniffer's errors quote patients' rows.
titrant reads a scenario's own table through `inspect_file` too.
"""

import codecs
import csv
import glob
import importlib
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

BLOCK_BYTES = 1_000_000  # Half of DuckDB's limit for a line, so that any longer one fills a whole block.
MOST_TITLE_LINES = 20
# A rejected line goes to a temporary table, where `stop_on_rejected_lines` finds it, and not into an error.
ALWAYS = """auto_detect = false, header = true, quote = '"', escape = '"', hive_partitioning = false, """
ALWAYS += "store_rejects = true, rejects_limit = 1000"
# For each column: a mark that its numbers use, and whether any of them shows that to be a decimal mark.
MARKS_IN_NUMBERS = """
    select
        name,
        regexp_extract(trim(value), '^-?[0-9.,]*([.,])[0-9]+$', 1),
        bool_or(not regexp_full_match(trim(value), '-?[1-9][0-9]?[0-9]?([.,][0-9][0-9][0-9])+'))
"""


class FaultError(Exception):
    """What is wrong with a file, in words that quote none of it."""


def inspect_file(session: Any, path: str, file_format: str, wanted: list[str], whole: bool = True) -> dict[str, Any]:
    """Return `damage`, or for delimited text its `header`, `decimal_mark` and `scan`. `wanted` are lower-case names."""
    try:
        if file_format == "parquet":
            session.execute("describe from read_parquet(?)", [glob.escape(path)]).fetchall()
            return {}
        layout = inspect_text(path, file_format == "csv.gz", wanted, whole)
        if whole and layout["decimal_mark"] == ",":
            refuse_thousands_marks(session, layout["scan"], [name for name in wanted if name in layout["header"]])
        return layout
    except FaultError as fault:
        return {"damage": str(fault)}
    except csv.Error:
        return {"damage": "is damaged: a line has a quote that is not closed"}
    except (PermissionError, FileNotFoundError) as error:
        return {"damage": f"cannot be opened: {error.strerror}"}
    except Exception:  # gzip, isal and DuckDB each have error types of their own.
        return {"damage": f"is damaged, cut short or not a .{file_format} file. Download it again"}


def inspect_text(path: str, is_gzip: bool, wanted: list[str], whole: bool) -> dict[str, Any]:
    with opened(path, is_gzip) as file:
        start = file.read(BLOCK_BYTES)
    if not start.strip():
        raise FaultError("is empty")
    if start.startswith(b"<"):
        raise FaultError("is a web page, not a table. Log in to PhysioNet and download it again")
    line_ends = line_ends_of(path, is_gzip) if whole else set()
    encoding = "utf-16" if start.startswith(codecs.BOM_UTF16_LE) else "utf-8"
    lines = io.StringIO(start.decode(encoding, "replace").removeprefix("\ufeff"), newline=None)
    skipped, separator, header = find_header(lines, wanted)
    mixes_line_ends = len(line_ends) > 1
    # If every line were rejected, DuckDB would hold them all in memory before the build could stop.
    first_row = next((row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip()), header)
    if len(first_row) != len(header):
        raise FaultError("has a header and rows with different numbers of fields")
    if mixes_line_ends:  # Only DuckDB's lenient mode takes those, and it lets surplus fields and open quotes pass.
        with io.TextIOWrapper(opened(path, is_gzip), encoding, "replace", newline="") as text:
            line, ends = "", set()
            rows = csv.reader(((line := each) for each in text), delimiter=separator, strict=True)
            for row in islice(rows, skipped, None):
                ends.add(line[-1:])
                if len(row) > len(header):
                    raise FaultError("is damaged: a line has more fields than the header")
        if {"\r", "\n"} <= ends:  # DuckDB would lose the character after each lone CR.
            raise FaultError("ends some lines with a lone CR and others with LF. Save it with one kind of line end")

    columns = (
        f"{quoted(name if name in wanted else f'unused_{place}')}: 'varchar'" for place, name in enumerate(header)
    )
    options = {
        "columns": "{" + ", ".join(columns) + "}",
        "compression": quoted("gzip" if is_gzip else "none"),
        "encoding": quoted(encoding),
        "skip": skipped,
        "delim": quoted(separator),
        "strict_mode": whole and not mixes_line_ends,
    }
    arguments = [quoted(glob.escape(path)), *(f"{name} = {value}" for name, value in options.items()), ALWAYS]
    scan = f"read_csv({', '.join(arguments)})"
    # Semicolons separate fields where the comma is the decimal mark.
    return {"header": header, "decimal_mark": "," if separator == ";" else ".", "scan": scan}


def opened(path: str, is_gzip: bool) -> Any:
    # `titrant build` names isal's faster twin of the standard module.
    gzip = importlib.import_module(os.environ.get("TITRANT_GZIP_MODULE", "gzip"))
    return gzip.open(path) if is_gzip else Path(path).open("rb")


def line_ends_of(path: str, is_gzip: bool) -> set[str]:
    """Read to the end, where gzip checks its sum."""
    line_ends = set()
    with opened(path, is_gzip) as file:
        while block := file.read(BLOCK_BYTES):
            block += file.read(1) if block.endswith(b"\r") else b""
            if b"\r" in block:
                both = block.count(b"\r\n")
                counts = {"\r\n": both, "\r": block.count(b"\r") - both, "\n": block.count(b"\n") - both}
                line_ends |= {end for end, count in counts.items() if count}
            elif b"\n" in block:
                line_ends.add("\n")
            elif len(block) == BLOCK_BYTES:  # DuckDB may skip such a line without a word.
                raise FaultError("has a line longer than 1 MB")
    return line_ends


def refuse_thousands_marks(session: Any, scan: str, columns: list[str]) -> None:
    """Between semicolons either mark may be the decimal one, so 1.500 could mean 1.5 or 1500."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    uses = session.execute(
        f"{MARKS_IN_NUMBERS} from (unpivot (select {names} from {scan}) on columns(*)) group by all"
    ).fetchall()
    surely_decimal = {mark for _, mark, is_decimal in uses if mark and is_decimal}
    for name, mark, _ in uses:
        has_both = {".", ","} <= {each for column, each, _ in uses if column == name}
        if has_both or (mark and mark not in (surely_decimal or {","})):
            raise FaultError(f"has numbers in {name} whose dot or comma may mark thousands. Write numbers as 1234.5")


def find_header(text: io.StringIO, wanted: list[str]) -> tuple[int, str, list[str]]:
    """Return how many rows lie above the first that names two wanted columns, its separator, and its names.

    DuckDB's sniffer reads the rows below too, and one damaged row can make it skip all above it.
    """
    for separator in ",;\t|":
        text.seek(0)
        with suppress(csv.Error):
            rows = csv.reader(text, delimiter=separator, skipinitialspace=True)
            for skipped, fields in enumerate(islice(rows, MOST_TITLE_LINES + 1)):
                header = [name.strip().lower() for name in fields]
                for name in (name for name in wanted if header.count(name) > 1):
                    raise FaultError(f"has two columns named {name}")
                if len(set(wanted) & set(header)) > 1:
                    return skipped, separator, header
    raise FaultError(f"has no header with the columns {', '.join(wanted)}, or is neither UTF-8 nor UTF-16 text")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def model(dbt: Any, session: Any) -> Any:
    files = dbt.ref("stg_source_files").select("source_file, path, format, wanted_columns").fetchall()
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda file: inspect_file(session.cursor(), *file[1:3], file[3].split()), files))
    rows = (
        f"({quoted(file[0])}, {quoted(each.get('damage', ''))}, {quoted(json.dumps(each))})"
        for file, each in zip(files, found, strict=True)
    )
    return session.sql(f"from (values {', '.join(rows)}) as files (source_file, damage, layout)")
