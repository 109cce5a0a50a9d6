"""The subprocess in which dbt runs on Spark. While the session lasts, it copies the tables into a DuckDB file."""

import logging
import os
import sys
from typing import Any
from urllib.parse import unquote

import duckdb
import pyarrow
from pyspark.sql import SparkSession

from titrant.warehouse.dbt_process import invoke, report, send

# Enough to tell a cohort that is too small from another failure.
_AFTER_A_FAILURE = {"decisions", "rule_settings"}


def copy_table(spark: SparkSession, relation: str, database: duckdb.DuckDBPyConnection, name: str) -> None:
    """Go through the driver, which can read wherever the cluster writes. A file holds at most a million rows."""
    table = spark.table(relation)
    database.from_arrow(_without_zones(table.limit(0).toArrow())).create(name)
    for file in table.inputFiles():
        rows = spark.read.schema(table.schema).option("__globPaths__", "false").parquet(unquote(file)).toArrow()
        database.from_arrow(_without_zones(rows)).insert_into(name)


def _without_zones(rows: pyarrow.Table) -> pyarrow.Table:
    """Spark marks every time as UTC. MIMIC-IV's are in no zone."""
    return rows.cast(
        pyarrow.schema(
            field.with_type(pyarrow.timestamp("us")) if pyarrow.types.is_timestamp(field.type) else field
            for field in rows.schema
        )
    )


def _copy_tables(results: list[Any], file: str) -> None:
    has_failed = any(result.status in {"error", "fail"} for result in results)
    spark = SparkSession.builder.getOrCreate()
    with duckdb.connect(file, config={"memory_limit": "1GB"}) as database:
        for result in results:
            node = result.node
            is_stored_test = node.resource_type == "test" and node.config.store_failures
            is_table = node.resource_type == "seed" or (
                node.resource_type == "model" and node.config.materialized == "table"
            )
            is_wanted = node.name in _AFTER_A_FAILURE if has_failed else is_table or is_stored_test
            if is_wanted and result.status in {"success", "pass", "warn"}:
                send(started=node.name, kind="copy")
                schema = f"main_{node.config.schema}" if is_stored_test else "main"
                database.execute(f"create schema if not exists {schema}")
                copy_table(spark, node.relation_name, database, f"{schema}.{node.alias}")
        database.execute("checkpoint")


def main(arguments: list[str]) -> None:
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):  # They repeat errors that quote a value.
        logging.getLogger(name).disabled = True
    outcome = invoke(arguments)
    try:
        if outcome.result:
            _copy_tables(list(outcome.result), os.environ["TITRANT_WAREHOUSE"])
    except Exception as error:
        cause = f" {error}" if isinstance(error, duckdb.IOException) else ""
        outcome.exception = f"The tables could not be copied from Spark ({type(error).__name__}).{cause}"
    report(outcome)
    if session := SparkSession.getActiveSession():
        session.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
