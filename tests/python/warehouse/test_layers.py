"""A source's words end in its staging folder."""

import re

import pytest

from titrant.warehouse.project import PROJECT_DIR, read_seed, read_yaml, source_tables

SQL = [
    file for folder in ("models", "macros", "analyses", "tests/dbt") for file in PROJECT_DIR.glob(f"{folder}/**/*.sql")
]
ITEM_IDS = {
    row["itemid"]
    for seed in ("items", "extended/extended_items", "feeds", "domains/ward_labs")
    for row in read_seed(seed)
}
CATEGORIES = [
    *("Continuous Med", "Continuous IV", "Drug Push", "Non Iv Meds", r"\d\d-[A-Z]\w+", "Rewritten", "FinishedRunning"),
    *("ChangeDose/Rate", "Paused", "Administered", "PO/NG", "SURGICAL SAME DAY", "EW EMER"),
]
# The marts keep `hadm_id` and `anchor_year_group` as the names of columns. The rest are ordinary words.
SHARED_NAMES = {
    "subject_id",
    "hadm_id",
    "stay_id",
    "anchor_year_group",
    "rate",
    "amount",
    "label",
    "gender",
    "patientweight",
    *("medication", "drug", "route", "icd_code", "icd_version"),
}
COLUMNS = {column["name"] for table in source_tables(wards=True) for column in table["columns"]} - SHARED_NAMES
MIMIC_WORDS = re.compile(rf"\b({'|'.join([*ITEM_IDS, *CATEGORIES, *COLUMNS])})\b")


UNCHANGED_REASON = "has no storetime, so is visible at charttime"  # Users' queries of data_quality may name it.


def is_staging(file):
    return "staging" in file.relative_to(PROJECT_DIR).parts


def test_no_item_id_category_or_column_of_mimic_is_outside_staging():
    found = {file: set(MIMIC_WORDS.findall(file.read_text().replace(UNCHANGED_REASON, ""))) for file in SQL}
    assert {file.name: words for file, words in found.items() if words and not is_staging(file)} == {}
    assert {"Rewritten", "itemid", "Continuous Med"} < set().union(*found.values())
    assert MIMIC_WORDS.search("where id = 223258")


def test_only_the_core_reads_staging():
    readers = {
        file.name
        for file in SQL
        if not is_staging(file) and re.search(r"'(stg|mimic|insulin4rl|carevue|eicu|tables|named)_\w", file.read_text())
    }
    assert readers <= {"read_source.sql", "csv.sql", "inspect_source.sql"}  # These macros are how staging reads files.


@pytest.mark.parametrize("file", sorted(PROJECT_DIR.glob("models/core/**/*.sql")), ids=lambda file: file.stem)
def test_a_core_table_has_a_contract_for_each_column(file):
    assert read_yaml("dbt_project.yml")["models"]["titrant"]["core"]["+contract"] == {"enforced": True}
    [model] = read_yaml(file.with_suffix(".yml"))["models"]
    assert all(column["data_type"] and column["description"] for column in model["columns"])
