"""What a build reads, described without opening a table, so that a later build can tell whether it has changed."""

from pathlib import Path

import duckdb

from titrant.core.choices import Source
from titrant.core.errors import TitrantError
from titrant.core.files import fingerprint
from titrant.core.origin import LABELLED
from titrant.warehouse.project import digest_files, file_models, read_seed, source_tables, with_their_macros
from titrant.warehouse.templates import Templates

# The models that read files use only these columns of these seeds. Changing a unit or a feed is a change of rule.
_WANTED_KEYS = {
    "items": "itemid",
    "extended/extended_items": "itemid",
    "feeds": "itemid",
    "steroids": "drug",
    "extended/extended_steroids": "drug",
    "mimic_iii/carevue_items": "itemid",
    "eicu/eicu_labs": "labname",
    "eicu/eicu_drugs": "first_word",
}
_WARD_KEYS = {"domains/ward_labs": "itemid", "domains/ward_drugs": "name_prefix"}


def require_folder(data: Path) -> None:
    if data.is_file():
        raise TitrantError(f"{data} is a file, and a folder is needed. Unpack it first if it is an archive.")
    if not data.is_dir():
        raise TitrantError(f"There is no folder at {data}.")


def staging_fingerprint(data: Path, insulin_itemid: int, wards: bool = False, source: str = Source.MIMIC_IV) -> str:
    """Return a digest of everything that the staging tables depend on."""
    files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in source_files(data, wards, source)]
    keys = _WANTED_KEYS | (_WARD_KEYS if wards else {})
    wanted = {seed: _seed_keys(seed, column) for seed, column in keys.items()}
    code = ["models/staging/files/*", f"{file_models(source)}/*", *[f"{file_models(source)}/wards/*"] * wards]
    return fingerprint(files, wanted, insulin_itemid, digest_files(with_their_macros(code)))


def source_files(data: Path, wards: bool = False, source: str = Source.MIMIC_IV) -> list[Path]:
    """Return every copy of every source table under the folder, found by the macro that dbt uses."""
    templates = Templates()
    with duckdb.connect() as database:
        return [
            Path(path)
            for table in dict.fromkeys(each["name"] for each in source_tables(source, wards))
            for (path,) in database.sql(templates.call("find_source_files", str(data), table)).select("path").fetchall()
        ]


def origin_label(data: Path) -> dict[str, str]:
    """Return the text of simulated.json or synthetic.json by its origin. Real records have neither."""
    label = {}
    for origin in LABELLED:
        if (file := data / f"{origin}.json").is_file():
            try:
                label[origin.value] = file.read_text(encoding="utf-8")
            except UnicodeDecodeError:
                raise TitrantError(f"{file} is not UTF-8 text.") from None
    if len(label) > 1:
        raise TitrantError(f"{data} has both simulated.json and synthetic.json. Remove the one that is not true of it.")
    return label


def _seed_keys(seed: str, column: str) -> list[str]:
    return sorted({row[column] for row in read_seed(seed)})
