"""The Medical Event Data Standard: events by patient, with labels and splits beside them."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from titrant.core.files import write_json
from titrant.core.origin import Origin
from titrant.core.progress import log
from titrant.core.rules import SPLITS
from titrant.interop.extras import optional_package
from titrant.warehouse.reader import Warehouse

PATIENTS_PER_SHARD = 500
_LABEL_TASKS = {"action_id": "integer_value", "action": "categorical_value", "reward": "float_value"}


def write_meds(warehouse: Warehouse, folder: Path, digest: str) -> None:
    meds, origin, sql = optional_package("meds"), warehouse.origin, warehouse.database.sql

    def write(path: str, schema: Any, table: pyarrow.Table) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(schema.align(table), folder / path, compression="zstd")

    survival = dict.fromkeys(
        (name for name in sql("from decisions").columns if name.startswith("alive_")), "boolean_value"
    )
    splits = []
    for split, name in zip(SPLITS, (meds.train_split, meds.tuning_split, meds.held_out_split), strict=True):
        members = sorted(row["subject_id"] for row in warehouse.rows("cohort", f"split = '{split}'"))
        splits += [{"subject_id": member, "split": name} for member in members]
        for shard, start in enumerate(range(0, len(members), PATIENTS_PER_SHARD)):
            log.info("Writing %s patients: %d of %d", split, start, len(members))
            warehouse.give(
                split=split, first_subject_id=members[start], last_subject_id=members[: start + PATIENTS_PER_SHARD][-1]
            )
            write(
                f"{meds.data_subdirectory}/{name}/{shard}.parquet",
                meds.DataSchema,
                warehouse.table("export_meds_events"),
            )
        for task, kind in (_LABEL_TASKS | survival).items():
            columns = f"subject_id, decision_time as prediction_time, {task}{'::float' * (task == 'reward')} as {kind}"
            labels = sql(
                f"select {columns} from decisions where split = '{split}' and {task} is not null order by all"
            ).to_arrow_table()
            write(f"labels/{task}/{name}.parquet", meds.LabelSchema, labels)
    write(
        meds.subject_splits_filepath, meds.SubjectSplitSchema, pyarrow.Table.from_pylist(splits).sort_by("subject_id")
    )
    codes = warehouse.table("export_meds_codes")
    no_parents = pyarrow.nulls(len(codes), pyarrow.list_(pyarrow.string()))
    write(meds.code_metadata_filepath, meds.CodeMetadataSchema, codes.append_column("parent_codes", no_parents))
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
