"""Downloads the open MIMIC-IV demo. Nothing else in titrant uses the network."""

import hashlib
import re
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from titrant.core.errors import TitrantError
from titrant.core.files import replacing
from titrant.core.progress import log
from titrant.warehouse.project import source_tables

CHECKSUMS_FILE = "SHA256SUMS.txt"
LICENCE_FILE = "LICENSE.txt"
LARGEST_FILE_BYTES = 100_000_000
_TIMEOUT_SECONDS = 60


def fetch_demo(folder: Path, url: str) -> list[str]:
    """Download the licence and the tables that a build can read. Return the names of the files that were missing."""
    if not url.startswith(("https://", "http://")):
        raise TitrantError(f"The address must begin with https:// or http://, and {url} does not.")
    url = url.rstrip("/")
    checksums = _wanted_checksums(url)
    missing = [name for name in checksums if not (folder / name).exists()]
    for name in sorted(checksums.keys() - missing):
        with (folder / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != checksums[name]:
                raise TitrantError(f"{folder / name} is not the demo's file. Remove it, or name another folder.")
    for name in missing:
        log.info("Downloading %s", name)
        content = _download(f"{url}/{name}")
        if hashlib.sha256(content).hexdigest() != checksums[name]:
            raise TitrantError(f"{url}/{name} does not match its checksum, and was not kept. Try again.")
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    return missing


def _wanted_checksums(url: str) -> dict[str, str]:
    """Only names that titrant expects are taken from the server's list, so that it cannot choose where files go."""
    listing = _download(f"{url}/{CHECKSUMS_FILE}").decode(errors="replace")
    wanted = {LICENCE_FILE: re.escape(LICENCE_FILE)}
    wanted |= {
        table: rf"(?:hosp|icu)/{table}\.csv\.gz" for table in (each["name"] for each in source_tables(wards=True))
    }
    checksums = {}
    for name, pattern in wanted.items():
        found = re.search(rf"^([0-9a-f]{{64}}) +\*?({pattern})\s*$", listing, re.MULTILINE)
        if not found:
            raise TitrantError(f"{url}/{CHECKSUMS_FILE} does not list {name}, so this is not the MIMIC-IV demo.")
        checksums[found[2]] = found[1]
    return checksums


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(LARGEST_FILE_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise TitrantError(f"Cannot download {url}: {getattr(error, 'reason', error)}.") from None
    if len(content) > LARGEST_FILE_BYTES:
        raise TitrantError(f"{url} is larger than {LARGEST_FILE_BYTES:,} bytes, so it is not a file of the demo.")
    return content
