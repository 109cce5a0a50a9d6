"""Spark builds what DuckDB builds. `make test-slow` runs the tests that are marked slow."""

import gzip
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest
import yaml

import titrant as package
from awkward_tables import write_awkward
from same_tables import differences
from spark_cluster import cluster, finished_tasks, kill, logging_events
from titrant.core.run import Run
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital
from titrant.warehouse.build import build
from titrant.warehouse.dbt import run_dbt
from titrant.warehouse.failures import why_unreadable
from titrant.warehouse.project import PROJECT_DIR, source_tables
from titrant.warehouse.spark import Spark

WARDS = {"wards": True}


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    write_hospital(folder := tmp_path_factory.mktemp("spark") / "it's [a] {hospital}", 200, SimulatorConfig(seed=9))
    return folder


@pytest.mark.slow
def test_the_demo_gives_the_same_tables_and_later_commands_take_them(java, titrant, demo_dir, demo_run, tmp_path):
    run, command = Run(tmp_path / "a run [1]"), ["build", "--mimic", demo_dir, "--out", tmp_path / "a run [1]"]
    assert titrant(*command, "--target", "spark")[0] == 0
    assert differences(demo_run, run) == []
    assert "pass    test every_episode_is_one_chain" in (run.folder / "logs/dbt.log").read_text()
    assert {file.name for file in run.folder.iterdir()} == {".gitignore", ".lock", "logs", "target", "warehouse.duckdb"}
    assert all("Already up to date" in titrant(*command, "--target", target)[1] for target in ("spark", "duckdb"))

    shutil.copy(demo_run.warehouse, tmp_path)
    on_spark, on_duckdb = package.load(run.folder), package.load(tmp_path)
    decision = int(on_duckdb.decisions["decision_id"][300])
    assert on_spark.state(decision) == [pytest.approx(entry) for entry in on_duckdb.state(decision)]
    assert titrant("explain", run.folder, decision) == titrant("explain", tmp_path, decision)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["tables", "mimic-iii", "eicu"])
def test_every_other_source_gives_the_same_tables(java, demo_dir, source, tmp_path):
    folder = write_awkward(tmp_path / "files") if source == "tables" else demo_dir.parent / f"{source}-demo"
    on_duckdb, on_spark = Run(tmp_path / "duckdb"), Run(tmp_path / "spark")
    build(folder, on_duckdb, {"source": source})
    build(folder, on_spark, {"source": source}, Spark())
    assert differences(on_duckdb, on_spark) == []


def test_the_comparison_sees_a_small_difference(demo_run, tmp_path):
    with duckdb.connect(shutil.copy(demo_run.warehouse, tmp_path)) as database:
        database.execute("update decisions set reward = reward + 2e-9 where step = 50; drop table comorbidities")
        database.execute("update cohort set split = 'test'")
        database.execute("create table comorbidities as select 1 as episode_id, 1 as subject_id, 'a' as comorbidity")
    found = differences(demo_run, Run(tmp_path))
    assert {"main.decisions: reward", "main.cohort: split"} < set(found)
    assert any(each.startswith("main.comorbidities: shapes") for each in found)


@pytest.mark.slow
def test_a_damaged_file_is_named_and_never_quoted(java, hospital, tmp_path):
    mimic = shutil.copytree(hospital, tmp_path / hospital.name)

    def spoil(table, change):
        lines = gzip.decompress((file := mimic / f"{table}.csv.gz").read_bytes()).decode().splitlines()
        lines[20] = change(lines[20])
        file.write_bytes(gzip.compress("\n".join(lines).encode()))

    spoil("hosp/patients", lambda line: line + ",SECRET")
    spoil("icu/icustays", lambda line: line.rpartition(",")[0] + ',"SECRET')
    spoil("hosp/transfers", lambda line: "SECRET" + line)
    models = ["stg_source_files", "stg_patients", "stg_icu_stays", "stg_transfers"]
    arguments = ["run", "--vars", "wards: true", "--select", *models]
    results = run_dbt(arguments, mimic, tmp_path / "warehouse.duckdb", tmp_path, Spark())
    assert sorted(why_unreadable(result.message) for result in results if result.status == "error") == [
        "hosp/patients.csv.gz is damaged: a line has more or fewer fields than the header.",
        "hosp/transfers.csv.gz has a row whose subject_id is not a whole number.",
        "icu/icustays.csv.gz is damaged: a line has a quote that is not closed.",
    ]
    assert (
        "SECRET" not in "".join(result.message for result in results) + (tmp_path / "logs/dbt-stderr.log").read_text()
    )


@pytest.mark.parametrize(
    ("options", "java_says", "cause"),
    [
        (["--target", "spark"], None, "Spark needs Java, and there is none on PATH"),
        (["--target", "spark"], 'openjdk version "1.8.0_392"', "Install Java 17"),
        (["--target", "spark", "--profiles-dir", "."], None, "no profiles.yml"),
        (["--target", "spark", "--schemas", "hosp"], None, "either --data or --mimic, or --schemas"),
        (["--schemas", "hosp"], None, "are for --target spark"),
    ],
)
def test_what_is_missing_is_said_before_anything_starts(titrant, tmp_path, monkeypatch, options, java_says, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    if java_says:
        (tmp_path / "java").write_text(f"#!/bin/sh\necho '{java_says}' >&2")
        (tmp_path / "java").chmod(0o700)
    assert cause in titrant("build", "--mimic", ".", "--out", "run", *options)[0]
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_builds_the_same_simulated_hospital(java, hospital, tmp_path, monkeypatch):
    for name, value in logging_events(tmp_path / "settings").items():
        monkeypatch.setenv(name, value)
    profile = yaml.safe_load((PROJECT_DIR / "profiles/profiles.yml").read_text())
    with cluster(tmp_path, workers=2) as (master, workers):
        profile["titrant"]["outputs"]["spark"]["server_side_parameters"]["spark.master"] = master
        (tmp_path / "profiles.yml").write_text(yaml.safe_dump(profile))
        killer = threading.Timer(1, kill, [workers[0]])

        def on_progress(_, *step):
            if step == ("Building", "stg_chart_events") and not killer.ident:
                killer.start()

        monkeypatch.setattr("titrant.warehouse.dbt.log.info", on_progress)
        build(hospital, on_spark := Run(tmp_path / "spark"), WARDS, Spark(profiles=tmp_path))
        assert workers[0].returncode == -9

    last_by_executor = {
        task["Task Info"]["Executor ID"]: n for n, task in enumerate(finished_tasks(tmp_path / "settings"))
    }
    killed, survivor = sorted(last_by_executor.values())
    assert 10 < killed < survivor / 2
    build(hospital, on_duckdb := Run(tmp_path / "duckdb"), WARDS)
    assert differences(on_duckdb, on_spark) == []


@pytest.mark.slow
def test_catalog_tables_and_other_rules_give_the_same_tables(java, titrant, demo_dir, tmp_path, monkeypatch):
    """The catalog's tables are typed, and those of hosp and icu are in two schemas."""
    (tmp_path / "spark-defaults.conf").write_text(
        f"spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:{tmp_path}/metastore;create=true\n"
        f"spark.sql.warehouse.dir {tmp_path}/lake\nspark.driver.host 127.0.0.1\nspark.ui.enabled false"
    )
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    statements = ["create schema hosp", "create schema icu"]
    for table in (each["name"] for each in source_tables()):
        (file,) = demo_dir.glob(f"*/{table}.csv.gz")
        duckdb.execute(f"copy (from read_csv('{file}', sample_size = -1)) to '{tmp_path}/{table}.parquet'")
        statements.append(
            f"create table {file.parent.name}.{table} using parquet location '{tmp_path}/{table}.parquet'"
        )
    script = "import sys, pyspark.sql as s; spark = s.SparkSession.builder.enableHiveSupport().getOrCreate()"
    script += "\nfor statement in sys.argv[1:]: spark.sql(statement)"
    subprocess.run([sys.executable, "-c", script, *statements], cwd=tmp_path, check=True)

    rules = {"rules": "published", "features": "extended", "reward": "magni_per_hour"}
    rules |= {"episode_filter": "ethnicity != 'Asian'"}
    options = ["--schemas", "hosp, icu", "--target", "spark", "--vars", yaml.safe_dump(rules), "--epochs", 1]
    assert titrant("run", "--out", tmp_path / "spark", *options)[0] == 0
    build(demo_dir, on_duckdb := Run(tmp_path / "duckdb"), rules)
    assert differences(on_duckdb, Run(tmp_path / "spark")) == []


@pytest.mark.slow
def test_dbt_alone_passes_its_unit_and_data_tests(java, hospital, tmp_path):
    places = ["--project-dir", PROJECT_DIR, "--profiles-dir", PROJECT_DIR / "profiles"]
    places += ["--target-path", tmp_path / "target", "--log-path", tmp_path / "logs"]
    command = [Path(sys.executable).with_name("dbt"), "build", "--target", "spark", "--vars", "wards: true", *places]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"MIMIC_DIR": str(hospital)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "PASS int_action_labels::labels_at_the_edges_of_each_class" in done.stdout
