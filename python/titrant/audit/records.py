"""Small look-ups in a warehouse, which may lack tables if it was imported and not built."""

from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection

from titrant.warehouse.origin import Origin

Row = dict[str, Any]


class Records:
    """Ids are written into the SQL as integers, because binding a parameter makes DuckDB load pandas."""

    def __init__(self, database: DuckDBPyConnection) -> None:
        self.database = database

    def rows(self, query: str) -> list[Row]:
        result = self.database.execute(query)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def first(self, query: str) -> Row | None:
        return next(iter(self.rows(query)), None)

    def missing(self, *tables: str) -> list[str]:
        return [table for table in tables if table not in self._tables]

    def rows_if_there(self, table: str, query: str) -> list[Row]:
        return [] if self.missing(table) else self.rows(query)

    @cached_property
    def settings(self) -> dict[str, str]:
        return {row["name"]: row["value"] for row in self.rows("from rule_settings")}

    @cached_property
    def origin(self) -> Origin:
        rows = self.rows_if_there("build_info", "from build_info where value != 'null'")
        return Origin.of({row["name"]: row["value"] for row in rows})

    @cached_property
    def action_names(self) -> dict[int, str]:
        """`maintain`, `stop`, or a change in units/h with its sign, by action_id."""
        return {
            row["action_id"]: f"{row['dose_change']:+g}" if row["action"] == "change" else row["action"]
            for row in self.rows("from actions")
        }

    @cached_property
    def _tables(self) -> set[str]:
        return {row["name"] for row in self.rows("show tables")}
