"""Says where two warehouses differ: floats by more than 1e-9, and anything else at all.

python benchmarks/same_tables.py RUN OTHER_RUN
"""

from pathlib import Path

import duckdb
import numpy as np
import typer

from titrant.core.run import Run

# How it was built and with what, and a check that only DuckDB needs.
ABOUT_THE_BUILD = {"main.build_info", "main.stg_file_checks", "main.stg_source_files"}
TOLERANCE = 1e-9


def differences(one: Run, other: Run) -> list[str]:
    """Compare every table and view. Numbers are compared by value, whatever their type."""
    with duckdb.connect(one.warehouse, read_only=True) as a, duckdb.connect(other.warehouse, read_only=True) as b:
        listing = "select table_schema || '.' || table_name from information_schema.tables"
        in_a, in_b = ({name for (name,) in each.sql(listing).fetchall()} - ABOUT_THE_BUILD for each in (a, b))
        found = [f"{name}: in only one" for name in sorted(in_a ^ in_b)]
        for name in sorted(in_a & in_b):
            found += [f"{name}: {fault}" for fault in _faults(a.sql(f"from {name}"), b.sql(f"from {name}"))]
    return found


def _faults(a: duckdb.DuckDBPyRelation, b: duckdb.DuckDBPyRelation) -> list[str]:
    if a.columns != b.columns or len(a) != len(b):
        return [f"shapes {a.shape} and {b.shape}"]
    types = {name: {x.id, y.id} for name, x, y in zip(a.columns, a.types, b.types, strict=True)}
    floats = [name for name, ids in types.items() if ids & {"double", "float", "decimal"}]
    exact = [name for name in types if name not in floats]
    columns = [f'"{name}"::text as "{name}"' for name in exact] + [f'"{name}"::double as "{name}"' for name in floats]
    x, y = (each.select(", ".join(columns)).order("all").to_arrow_table() for each in (a, b))

    def is_close(name: str) -> bool:
        return np.allclose(x[name].to_numpy(), y[name].to_numpy(), rtol=0, atol=TOLERANCE, equal_nan=True)

    return [name for name in exact if x[name] != y[name]] + [name for name in floats if not is_close(name)]


def main(run: Path, other_run: Path) -> None:
    found = differences(Run(run), Run(other_run))
    print("\n".join(found) or "The same.")
    raise typer.Exit(bool(found))


if __name__ == "__main__":
    typer.run(main)
