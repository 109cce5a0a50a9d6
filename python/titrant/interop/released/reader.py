"""Reading the released files into raw tables, and refusing those that cannot be trusted."""

from pathlib import Path

import duckdb
import pyarrow
import pyarrow.parquet

from titrant.core.config import parse_mapping
from titrant.core.errors import TitrantError
from titrant.core.progress import log
from titrant.core.rules import STATIC_FEATURES
from titrant.interop.released import layout
from titrant.interop.released.layout import DATA_FILE, MAPPING_FILE, SEGMENTS, STATE_TYPES, SURVIVAL_COLUMNS

DECISIONS_PER_BATCH = 2048
_LARGEST_MAPPING_BYTES = 1 << 20
_COLUMN_TYPES = {
    "data_segment": "varchar",
    **dict.fromkeys(("subject_id", "episode_num", "step_num"), "bigint"),
    **dict.fromkeys(("labeltime", "insulin_changetime"), "timestamp"),
    **dict.fromkeys(("current_bm", "insulin_old_rate", "insulin_new_rate"), "double"),
    **dict.fromkeys(("is_done", "insulin_change", "insulin_stop", *SURVIVAL_COLUMNS), "boolean"),
}
_UNEVEN_STATES = 'from batch where (len(feature) = len("time") and len("time") = len(value)) is not true limit 1'

# Each query finds the rows that have the fault.
_FAULTS = {
    "has no rows": "select 1 where not exists (from raw_decisions)",
    **{
        f"has a row whose {column} is missing or cannot be read": f'from raw_decisions where "{column}" is null'
        for column in _COLUMN_TYPES
        if column != "insulin_changetime"
    },
    "has a split other than train, val and test": "from raw_decisions anti join raw_segments using (data_segment)",
    "lacks one of train, val and test": "from raw_segments anti join raw_decisions using (data_segment)",
    "has a subject_id below 0 or above 90 billion": "from raw_decisions where subject_id not between 0 and 9e10",
    "has a labeltime that is not a whole minute": """
        from raw_decisions where not isfinite(labeltime) or labeltime != date_trunc('minute', labeltime)""",
    "has a current_bm that is not a glucose in mmol/L": """
        from raw_decisions where current_bm * $mg_dl_per_mmol_l not between $lowest_glucose and $highest_glucose""",
    "has an insulin rate that is negative or not finite": """
        from raw_decisions
        where insulin_old_rate not between -1e-9 and 1e9 or insulin_new_rate not between -1e-9 and 1e9""",
    "has two rows for one patient and labeltime": """
        select 1 from raw_decisions group by subject_id, labeltime having count(*) > 1""",
    "has a patient in two splits": """
        select 1 from raw_decisions group by subject_id having count(distinct data_segment) > 1""",
    "has an episode of two patients": """
        select 1 from raw_decisions group by episode_num having count(distinct subject_id) > 1""",
    "has an episode with steps missing or out of order": """
        from raw_decisions window steps as (partition by episode_num order by labeltime)
        qualify step_num != row_number() over steps or is_done != (lead(step_num) over steps is null)""",
    "has episodes that overlap": """
        from raw_decisions
        qualify step_num > 1 and episode_num != lag(episode_num) over (partition by subject_id order by labeltime)""",
    f"has a feature code that {MAPPING_FILE} lacks": "from raw_sightings anti join raw_features using (code)",
    f"has a state without one each of {', '.join(STATIC_FEATURES)}": """
        from raw_decisions anti join (
            select subject_id, event_time as labeltime from raw_sightings inner join raw_features using (code)
            where is_current and list_contains($static, feature) and abs(value) < 1e6
            group by all having list_sort(list(feature)) = list_sort($static)
        ) as described using (subject_id, labeltime)""",
}


def read_mapping(folder: Path) -> dict[int, str]:
    """Return each code's feature name, having made sure that the two files that an import needs are there."""
    if not folder.is_dir():
        raise TitrantError(f"There is no folder at {folder}.")
    if missing := [name for name in (DATA_FILE, MAPPING_FILE) if not (folder / name).is_file()]:
        raise TitrantError(f"{folder} lacks {' and '.join(missing)}.")
    path = folder / MAPPING_FILE
    if path.stat().st_size > _LARGEST_MAPPING_BYTES:
        raise TitrantError(f"{path} is over 1 MB, which is too large for a list of features.")
    mapping: dict = parse_mapping(path.read_bytes(), str(path))
    are_pairs = all(type(code) is int and 0 <= code < 2**15 and type(name) is str for code, name in mapping.items())
    if not (mapping and are_pairs and len(set(mapping.values())) == len(mapping)):
        raise TitrantError(f"{path} must give each code its own name, such as `0: ALP`.")
    return mapping


def read_released(
    folder: Path, mapping: dict[int, str], glucose_range: tuple[float, float], database: duckdb.DuckDBPyConnection
) -> None:
    """Make the tables whose names begin with `raw_`."""
    _store(database, "raw_features", pyarrow.table({"code": list(mapping), "feature": list(mapping.values())}))
    _store(database, "raw_segments", pyarrow.table({"split": list(SEGMENTS), "data_segment": list(SEGMENTS.values())}))
    for name, read in ((DATA_FILE, _read_data), (layout.DEMOGRAPHICS_FILE, _read_demographics)):
        try:
            read(folder / name, database)
        except duckdb.OperationalError:
            raise
        except (pyarrow.ArrowException, OSError, duckdb.Error):
            # Their messages can quote a value.
            raise TitrantError(f"{folder / name} is damaged, or is not Parquet with the released types.") from None
    known = {
        "mg_dl_per_mmol_l": layout.mg_dl_per_mmol_l(),
        # The change of unit may have moved a reading at the limit by a rounding error.
        "lowest_glucose": glucose_range[0] - 1e-3,
        "highest_glucose": glucose_range[1] + 1e-3,
        "static": list(STATIC_FEATURES),
    }
    for fault, query in _FAULTS.items():
        parameters = {name: value for name, value in known.items() if f"${name}" in query}
        if database.execute(f"select 1 from ({query}) limit 1", parameters).fetchall():
            raise TitrantError(f"{folder / DATA_FILE} {fault}.")


def _store(database: duckdb.DuckDBPyConnection, name: str, table: pyarrow.Table, columns: str = "*") -> None:
    database.register("incoming", table)
    database.execute(f"create table {name} as select {columns} from incoming")
    database.unregister("incoming")


def _read_data(path: Path, database: duckdb.DuckDBPyConnection) -> None:
    # The released file can be one row group, so it is read page by page.
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        if missing := [name for name in (*_COLUMN_TYPES, *STATE_TYPES) if name not in file.schema_arrow.names]:
            raise TitrantError(f"{path} lacks the columns {', '.join(missing)}.")
        typed = ", ".join(f'try_cast("{name}" as {kind}) as "{name}"' for name, kind in _COLUMN_TYPES.items())
        _store(database, "raw_decisions", file.read(list(_COLUMN_TYPES)), typed)
        columns = ["subject_id", "labeltime", *STATE_TYPES]
        database.register("batch", file.schema_arrow.empty_table().select(columns))
        database.execute(f"create table raw_sightings as {layout.query('sightings')}")
        for number, batch in enumerate(file.iter_batches(DECISIONS_PER_BATCH, columns=columns, use_threads=False)):
            log.info("Reading states: %d of %d", number * DECISIONS_PER_BATCH, file.metadata.num_rows)
            database.register("batch", pyarrow.Table.from_batches([batch]))
            if database.execute(_UNEVEN_STATES).fetchall():
                raise TitrantError(f"{path} has a state whose feature, time and value differ in length.")
            database.execute(f"insert into raw_sightings {layout.query('sightings')}")
        database.unregister("batch")


def _read_demographics(path: Path, database: duckdb.DuckDBPyConnection) -> None:
    """Which columns this optional file has depends on its patients, so it becomes one row per episode and column."""
    database.execute("create table raw_demographics (episode_num bigint, name varchar, value bigint)")
    if path.is_file():
        with pyarrow.parquet.ParquetFile(path) as file:
            database.register("demographics", file.read())
        database.execute(
            "insert into raw_demographics unpivot (select try_cast(columns(*) as bigint) from demographics) "
            "on columns(* exclude (episode_num))"
        )
        database.unregister("demographics")
