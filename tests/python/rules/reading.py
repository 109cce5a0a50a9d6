"""Short ways for a test to read a warehouse."""

import duckdb

from hospital import Patient
from titrant.core.run import Run


class Marts:
    def __init__(self, run: Run) -> None:
        self._path = run.warehouse

    def query(self, sql: str, *parameters) -> list:
        """Return the rows as tuples, or as bare values if there is one column."""
        with duckdb.connect() as connection:
            connection.execute(f"attach '{self._path}' as warehouse (read_only); use warehouse")
            rows = connection.execute(sql, parameters).fetchall()
        return [row[0] if len(row) == 1 else row for row in rows]

    def of(self, patient: Patient, table: str, columns: str) -> list:
        return self.query(f"select {columns} from {table} where subject_id = ? order by all", patient.subject_id)

    def decisions(self, patient: Patient, columns: str) -> list:
        return self.query(
            f"select {columns} from decisions where subject_id = ? order by decision_id", patient.subject_id
        )

    def steps(self, patient: Patient, domain: str, columns: str) -> list:
        sql = f"select {columns} from domain_{domain} where patient = ? order by stay, step"
        return self.query(sql, patient.subject_id)

    def events(self, patient: Patient, feature: str, columns: str = "raw_value") -> list:
        sql = f"select {columns} from events where subject_id = ? and feature = ? order by event_time, raw_value"
        return self.query(sql, patient.subject_id, feature)

    def counted(self, source_table: str, reason: str) -> int:
        return sum(
            self.query("select rows from data_quality where source_table = ? and reason = ?", source_table, reason)
        )
