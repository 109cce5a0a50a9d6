"""Reads a domain's records: from a run's warehouse, or from a user's Parquet table and its schema."""

from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow
import pyarrow.dataset

from titrant.core.choices import DomainName
from titrant.core.config import read_settings
from titrant.core.errors import TitrantError
from titrant.core.ragged import run_bounds
from titrant.core.run import Run
from titrant.scenarios.domain import Domain, Variable
from titrant.scenarios.domains import built_in
from titrant.scenarios.records import Records
from titrant.warehouse.build_info import read_build_info
from titrant.warehouse.marts import open_warehouse
from titrant.warehouse.rules import read_rules

# By the patient's id alone. The study's split balances groups, so there one patient can move another.
_HELD_OUT_ONE_IN = 5


class Source(NamedTuple):
    training: Records
    held_out: Records
    is_simulated: bool = False
    mixes_patients: bool = False
    """Whether one patient's rows can depend on another's, which voids a promise made to each patient."""


class Schema(Domain):
    table: Path
    """A Parquet file or a folder of them, from the schema's own folder."""


def read_source(path: Path | str, domain: str | None = None) -> Source:
    """`path` is a run's folder, or the schema of a table of one's own."""
    path = Path(path)
    if not path.exists():
        raise TitrantError(f"There is no run or schema at {path}.")
    if path.is_file() and domain:
        raise TitrantError(f"{path} is a domain of its own, so it cannot be {domain}.")
    return _from_table(path) if path.is_file() else _from_run(Run(path), str(domain or DomainName.ICU))


def _from_run(run: Run, name: str) -> Source:
    is_simulated = "simulated" in read_build_info(run.warehouse)
    with open_warehouse(run) as database:
        rules = read_rules(database)
        domain = built_in(name, rules)
        if not database.execute("from information_schema.tables where table_name = ?", [f"domain_{name}"]).fetchall():
            option = " --vars '{wards: true}'" if name == "wards" else ""
            raise TitrantError(f"{run.folder} has no {name} domain. Make it with `titrant build{option}`.")
        mixes_patients = name == "icu" and rules.settings["patients_are_independent"] != "true"
        return Source(*_records(database.table(f"domain_{name}"), domain), is_simulated, mixes_patients)


def _from_table(file: Path) -> Source:
    if file.suffix.lower() not in {".yml", ".yaml"}:
        raise TitrantError(f"{file} is neither a run's folder nor a YAML schema. A table of your own needs a schema.")
    schema = read_settings(Schema, file, {})
    if not (table := file.parent / schema.table).exists():
        raise TitrantError(f"{file} names the table {table}, which is not there.")
    with duckdb.connect(config={"temp_directory": ""}) as database:  # Or rows could spill into the working folder.
        try:
            rows = database.from_arrow(pyarrow.dataset.dataset(table, format="parquet"))
            return Source(*_records(rows, Domain(**schema.model_dump(exclude={"table"}))))
        except (duckdb.Error, pyarrow.ArrowException) as error:  # Their messages can quote a cell.
            raise TitrantError(f"Cannot read {table} as Parquet ({type(error).__name__}).") from None


def _records(table: duckdb.DuckDBPyRelation, domain: Domain) -> tuple[Records, Records]:
    columns = _sorted_columns(table, domain)
    if not len(columns["minute"]):
        raise TitrantError(f"The domain {domain.name} has no rows.")
    is_first = np.diff(columns["stay"], prepend=0) != 0
    start, length = run_bounds(is_first)
    gaps = np.where(np.roll(is_first, -1), np.nan, np.diff(columns["minute"], append=0))
    _refuse(gaps == 0, "the same time as the next row of its stay")
    _refuse(columns["action"] < 0, "an action that the schema does not list")

    values = {}
    for number, (name, variable) in enumerate(domain.variables.items()):
        if variable.is_yes_or_no:  # Clipping would turn a code of 1 and 2, or a number with no bounds, into all yes.
            is_other = ~np.isin(np.nan_to_num(columns[f"variable_{number}"]), (0, 1))
            _refuse(is_other, f"a {name} that is neither yes (1) nor no (0). Give it bounds and a resolution")
        is_dosed = domain.dosing is not None and name == domain.dosing.variable
        values[name] = _charted(columns[f"variable_{number}"], variable, is_rounded=not is_dosed)
        _refuse(np.isnan(values[name]) & variable.required, f"no {name}, which is required")
    static = np.column_stack([np.empty((len(start), 0)), *(values[name][start] for name in domain.static)])
    observations = np.column_stack([values[name] for name in domain.observed])
    action, gaps = columns["action"].astype(np.int64), _charted(gaps, domain.gap)
    records = Records(domain, columns["patient"][start] - 1, length, static, observations, action, gaps)
    is_held_out = columns["is_held_out"][start]
    training, held_out = (records.of_stays(np.flatnonzero(is_held_out == side)).cut() for side in (False, True))
    return training, held_out


def _sorted_columns(table: duckdb.DuckDBPyRelation, domain: Domain) -> dict[str, np.ndarray]:
    present = {column.lower(): kind for column, kind in zip(table.columns, table.types, strict=True)}
    time, stay = "minute" if "minute" in present else "step", "stay" if "stay" in present else "patient"
    if absent := [name for name in ("patient", time, "action", *domain.variables) if name.lower() not in present]:
        names = ", ".join("minute or step" if name == time else name for name in absent)
        raise TitrantError(f"The table has no column {names}.")

    cells = {name: _as_number(name, variable) for name, variable in domain.variables.items()}
    is_clock = str(present[time]).startswith(("TIMESTAMP", "DATE", "INTERVAL"))
    cells[time] = f"epoch({_quoted(time)}) / 60" if is_clock else f"try_cast({_quoted(time)} as double)"
    numbers = {name: f"nullif({cell}, 'nan')" for name, cell in cells.items()}
    faults = {f"no {name}": f"coalesce(trim(cast({name} as text)), '') in ('', 'nan')" for name in ("patient", stay)}
    faults[f"no number as its {time}"] = f"not coalesce(isfinite({numbers[time]}), false)"
    for name in domain.variables:
        faults[f"a {name} that is no number"] = f"{cells[name]} is null and trim(cast({_quoted(name)} as text)) != ''"
    counts = table.aggregate(", ".join(f"count(*) filter ({test})" for test in faults.values())).fetchall()[0]
    for fault, count in zip(faults, counts, strict=True):
        _refuse(count, fault)

    variables = (
        f"coalesce({'first_value' if name in domain.static else 'last_value'}({numbers[name]} ignore nulls) "
        f"over {'whole' if name in domain.static else 'so_far'}, 'nan') as variable_{number}"
        for number, name in enumerate(domain.variables)
    )
    names = ", ".join(str(duckdb.ConstantExpression(action)) for action in domain.actions)
    by_number = " ".join(f"when {number} then {place}" for number, place in domain.action_by_number.items())
    rows = table.query(
        "domain",
        f"""
        select
            dense_rank() over (order by domain.patient) as patient,
            dense_rank() over (order by domain.patient, domain.{stay}) as stay,
            md5_number_lower(cast(domain.patient as text)) % {_HELD_OUT_ONE_IN} = 0 as is_held_out,
            {numbers[time]} as minute,
            coalesce(
                list_position([{names}], cast(action as text)) - 1,
                case try_cast(action as double) {by_number} else -1 end
            ) as action,
            {", ".join(variables)}
        from domain
        window
            so_far as (partition by domain.patient, domain.{stay} order by {numbers[time]}),
            whole as (so_far rows between unbounded preceding and unbounded following)
        order by 2, 4
        """,
    )
    assert rows is not None
    return rows.fetchnumpy()


def _as_number(name: str, variable: Variable) -> str:
    number, word = f"try_cast({_quoted(name)} as double)", f"try_cast(cast({_quoted(name)} as text) as boolean)"
    return f"coalesce({number}, cast({word} as double))" if variable.is_yes_or_no else number


def _charted(values: np.ndarray, variable: Variable, *, is_rounded: bool = True) -> np.ndarray:
    return np.clip(variable.rounded(values) if is_rounded else values, variable.lower, variable.upper)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _refuse(is_faulty: np.ndarray | int, fault: str) -> None:
    if count := int(np.sum(is_faulty)):
        raise TitrantError(f"The table has {count:,} {'row' if count == 1 else 'rows'} with {fault}.")
