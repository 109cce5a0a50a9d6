"""The Medical Event Data Standard: events by patient, with labels and splits beside them."""

from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow
from duckdb import DuckDBPyConnection
from pyarrow.parquet import ParquetWriter

from titrant.core.files import write_json
from titrant.core.progress import log
from titrant.core.rules import SPLITS
from titrant.interop.extras import optional_package
from titrant.warehouse.marts import stream
from titrant.warehouse.origin import Origin

PATIENTS_PER_SHARD = 500
ROWS_PER_GROUP = 1 << 18

# MEDS tools let a prediction see all that is at or before its time, so an event's time is when it became visible.
_SHARD = """
    with shard as (select unnest($patients) as subject_id),
    shard_decisions as (from decisions semi join shard using (subject_id))
    select subject_id, visible_at as time, feature as code, value::float as numeric_value, event_time
    from events semi join shard using (subject_id)
    where value is not null
    union all
    select subject_id, null, 'gender', is_female::int, null from cohort semi join shard using (subject_id)
    union all
    select subject_id, decision_time, 'age', age_years, decision_time from shard_decisions
    union all
    select subject_id, decision_time, 'patientweight', weight_kg::float, decision_time from shard_decisions
    union all
    select subject_id, death_time, $death, null, death_time from cohort semi join shard using (subject_id)
    where death_time is not null
    order by subject_id, time nulls first, code, numeric_value, event_time
"""
_CODES = """
    select feature as code, concat(feature, ' (', kind, ', ' || nullif(unit, ''), ')') as description from feature_rules
    union all
    select $death, 'Death'
    order by code
"""
_LABEL_TASKS = {"action_id": "integer_value", "action": "categorical_value", "reward": "float_value"}


def write_meds(database: DuckDBPyConnection, folder: Path, origin: Origin, digest: str) -> None:
    meds = optional_package("meds")

    def write(path: str, schema: Any, query: str, **parameters: object) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            writer = None
            for batch in stream(database, query, parameters, ROWS_PER_GROUP):
                table = pyarrow.table(batch)
                if schema is meds.CodeMetadataSchema:
                    no_parents = pyarrow.nulls(len(table), pyarrow.list_(pyarrow.string()))
                    table = table.append_column("parent_codes", no_parents)
                table = schema.align(table)
                writer = writer or stack.enter_context(ParquetWriter(folder / path, table.schema, compression="zstd"))
                writer.write_table(table)

    names = [meds.train_split, meds.tuning_split, meds.held_out_split]
    survival = [column for column in database.sql("from decisions").columns if column.startswith("alive_")]
    for split, name in zip(SPLITS, names, strict=True):
        members = database.execute("select subject_id from cohort where split = ? order by all", [split]).fetchall()
        for shard, start in enumerate(range(0, len(members), PATIENTS_PER_SHARD)):
            log.info("Writing %s patients: %d of %d", split, start, len(members))
            patients = [patient for (patient,) in members[start : start + PATIENTS_PER_SHARD]]
            path = f"{meds.data_subdirectory}/{name}/{shard}.parquet"
            write(path, meds.DataSchema, _SHARD, patients=patients, death=meds.death_code)
        for task, kind in (_LABEL_TASKS | dict.fromkeys(survival, "boolean_value")).items():
            column = f"{task}::float" if kind == "float_value" else task
            query = f"select subject_id, decision_time as prediction_time, {column} as {kind} from decisions"
            write(f"labels/{task}/{name}.parquet", meds.LabelSchema, f"{query} where split = $s order by all", s=split)

    splits = "select subject_id, $names[list_position($splits, split)] as split from cohort order by all"
    write(meds.subject_splits_filepath, meds.SubjectSplitSchema, splits, names=names, splits=list(SPLITS))
    write(meds.code_metadata_filepath, meds.CodeMetadataSchema, _CODES, death=meds.death_code)
    description = {
        "dataset_name": "ICU insulin infusions" + ("" if origin is Origin.REAL else f" ({origin.description})"),
        "dataset_version": digest,
        "etl_name": "titrant",
        "etl_version": version("titrant"),
        "meds_version": meds.__version__,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "other_extension_columns": ["event_time"],
    }
    write_json(folder / meds.dataset_metadata_filepath, description)
