"""The report of a simulated study, whole and with steps missing."""

import csv
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pytest

import titrant
from titrant.algorithms.models import Model
from titrant.core.config import Report
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.evaluation.cloning import cloning_metrics
from titrant.networks.embedding import umap_embedding
from titrant.report.comparison import Verification
from titrant.report.figures import FIGURES
from titrant.report.material import Material
from titrant.report.page import SECTIONS, write_report
from titrant.report.provenance import checksums
from titrant.simulator.items import INSULIN
from titrant.tensors.export import load
from titrant.warehouse.reader import open_warehouse
from titrant.warehouse.sources import staging_fingerprint


def execute(run, statement):
    with duckdb.connect(run.warehouse) as database:
        return database.execute(statement).fetchall()


def test_a_whole_run_gives_every_part_and_no_patient_s_own(study, run, report):
    page = report(run)
    assert "Not shown" not in page.text
    assert {path.stem for path in (run.folder / "figures").glob("*.svg")} == set(FIGURES) - {"trade-off"}
    assert "No policy is recommended" in page.section("summary").text
    assert all("Simulated patients" in drawing for drawing in page.drawings)

    dataset = load(run)
    scores = cloning_metrics(
        dataset,
        Model.read(next(run.models.glob("bc-*")))(dataset.states)[dataset.rows("validation")],
        dataset.rows("validation"),
    )
    assert f"Increase (AUROC) {scores['auroc']['increase']:.3f} 0.897" in page.text
    source = study[0] / "icu" / "chartevents.csv.gz"
    assert f"icu/chartevents.csv.gz {hashlib.sha256(source.read_bytes()).hexdigest()}" in page.text

    words = set(re.findall(r"\w+", page.text))
    for column in ("subject_id", "episode_id", "decision_id"):
        assert not words & set(map(str, dataset.decisions[column].tolist()))
    assert not re.search(r"\d{4}-\d\d-\d\d", page.text)
    assert str(study[0]) not in page.source


def test_chromium_shows_every_section_without_an_error_or_a_request(run, report, in_browser, tmp_path):
    page = report(run)
    document, console = in_browser((run.folder / "report.html").as_uri())
    assert console == []
    assert re.findall(r'<section id="(\w+)"', document) == list(SECTIONS)
    assert all(target.startswith(("data:", "#")) for target in re.findall(r'(?:src|href)="([^"]*)', document))

    # The page's own policy turns any request into a console error, so a silent console means that there was none.
    (control := tmp_path / "control.html").write_text(page.source.replace("<main>", '<main><img src="other.png">'))
    assert "Content Security Policy" in "".join(in_browser(control.as_uri())[1])


def test_no_name_is_out_of_view_at_any_width_or_in_either_unit(run, report, out_of_view):
    pages = [report(run, glucose_unit=unit).source for unit in ("mg/dL", "mmol/L")]
    assert out_of_view(*pages) == []
    broken = pages[0].replace("position: sticky", "position: static").replace("<main>", "<main style='width: 500px'>")
    assert {"390: the page", "390: Clinicians"} <= set(out_of_view(broken))


def test_every_table_is_a_file_that_hides_what_the_page_hides_and_holds_no_formula(run, report):
    execute(run, "create or replace table data_quality as select * replace ('=1+1' as reason) from data_quality")
    page, files = report(run), sorted((run.folder / "figures").glob("table-*.csv"))
    assert len(files) == page.source.count("<table")
    cells = {file.stem: list(csv.reader(file.read_text("utf-8-sig").splitlines())) for file in files}
    assert ["Female", "hidden", "hidden", "hidden"] in cells["table-cohort-2"]
    assert any("'=1+1" in cell.lower() for row in cells["table-quality-1"] for cell in row)
    files[0].write_text("mine")
    with pytest.raises(TitrantError, match="not an earlier table"):
        report(run)


def test_the_dosing_table_has_the_clinicians_mean_change_at_that_rate(run, report):
    [(mean,)] = execute(
        run,
        """select avg(rate_change) from report_decisions
        where is_running and old_rate < 2 and trend = 'steady' and glucose_band = '100 to under 140'""",
    )
    report(run)
    rows = list(csv.reader((run.folder / "figures" / "table-doses-1.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][0] == "Units/h running: under 2"
    assert next(row for row in rows if row[0] == "100 to under 140")[2].endswith(f"({mean:+z.1f})")


def test_only_a_supported_policy_is_named_the_best(run, report):
    results = json.loads(run.results.read_text())
    entry = next(
        each for each in results["values"] if (each["policy"], each["estimator"]) == ("bc", results["recommended"])
    )
    entry |= {"value": 99.0, "supported": False, "objections": ["small_effective_sample"], "effective_episodes": 3}
    run.results.write_text(json.dumps(results))
    page = report(run)
    assert "No policy is recommended" in page.text
    assert "99.00" not in page.section("summary").text + page.section("truth").text
    assert "Cloning (unsupported)" in page.section("values").text
    assert "Cloning: its effective sample size is under 10." in page.text

    entry |= {"supported": True, "objections": []}
    run.results.write_text(json.dumps(results | {"best_supported": "bc"}))
    assert "Cloning has the highest estimated value: 99.00" in report(run).text


def test_changed_data_leaves_old_results_and_their_figures_out(run, report):
    (old_figure := run.folder / "figures" / "values.svg").parent.mkdir()
    old_figure.touch()
    execute(run, "update decisions set reward = reward + 1")
    page = report(run)
    for name in ("summary", "values", "doses", "safety", "truth"):
        assert "The data changed after the policies were evaluated" in page.section(name).text
    assert "No policy has been trained on this data" in page.section("cloning").text
    assert not old_figure.exists()


def test_a_run_of_marts_alone_says_what_it_lacks(run, report):
    shutil.rmtree(run.models)
    run.results.unlink()
    execute(run, "drop table stg_source_files; drop view core_doses; delete from comorbidities")
    execute(run, "update episodes set hadm_id = null; delete from data_quality")
    page = report(run)
    assert "No policy has been evaluated" in page.section("summary").text
    assert "No policy has been trained" in page.section("learning").text
    assert "not built from a source's files" in page.section("repeat").text
    for line in ("Obesity", "White", "Elective", "subcutaneous"):
        assert f"{line} not recorded" in page.text


def test_without_umap_the_rest_of_the_section_stays(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    source = write_report(run, Report()).read_text()
    assert "UMAP is not installed" in source
    assert "Increase (AUROC)" in source


def test_a_cohort_under_the_smallest_count_shows_nothing_of_itself(run, report):
    page = report(run, smallest_count=100_000)
    assert "too few patients for a map" in page.text
    assert "too few patients to show doses" in page.text
    assert "Age (years) hidden" in page.text
    assert "Increase (AUROC) too few cases" in page.text
    assert f"{len(load(run)):,}" not in page.text


def test_text_stays_text_and_glucose_takes_the_chosen_unit(run, report):
    text = "<script>x</script> & $y$"
    execute(run, f"update data_quality set reason = '{text}'; update attrition set description = '{text}'")
    page = report(run, glucose_unit="mmol/L")
    assert "<script" not in page.source + "".join(page.drawings)
    assert text in page.section("quality").text
    assert text in page.section("attrition").text
    assert "mg/dL" not in page.text
    assert "Fails to stop insulin below 3.9 mmol/L" in page.text
    assert "Checks under 4.0 mmol/L" in page.text


def test_changed_source_files_get_no_checksum(run, report):
    execute(run, "update build_info set value = 'another' where name = 'staging_fingerprint'")
    assert "There are no checksums" in report(run).section("repeat").text


def test_a_run_with_wards_has_the_checksums_of_their_files(study, run):
    built_from = staging_fingerprint(study[0].resolve(), INSULIN.itemid, wards=True)
    execute(run, f"update build_info set value = '{built_from}' where name = 'staging_fingerprint'")
    execute(run, "update rule_settings set value = 'true' where name = 'wards'")
    with open_warehouse(run) as warehouse:
        assert {"hosp/labevents.csv.gz", "hosp/transfers.csv.gz"} < checksums(Material(run, warehouse, Report())).keys()


def test_synthetic_patients_are_called_so_and_have_no_truth(run, report):
    words, before = "synthetic, from a learned scenario", json.loads(run.results.read_bytes())
    execute(run, "update build_info set name = 'synthetic' where name = 'simulated'")
    results = titrant.open(run, before["settings"]).evaluate()
    assert (results.synthetic, results.simulated, bool(results.truth)) == (True, False, False)
    assert before["truth"]
    assert json.loads(run.results.read_bytes())["values"] == before["values"]

    printed, page = str(results), report(run)
    for text in (printed, page.text):
        assert words in text
        assert "treat this run as patient data" in text
        assert "simulated" not in text.lower()
    assert "real records" not in page.text
    assert {"Synthetic patients" in drawing for drawing in page.drawings} == {True}
    with open_warehouse(run) as warehouse:
        assert words in Verification(Material(run, warehouse, Report())).cautions[0]


def test_a_folder_with_no_warehouse_is_refused(tmp_path):
    with pytest.raises(TitrantError, match="no warehouse"):
        write_report(Run(tmp_path), Report())


def test_umap_keeps_two_clusters_apart():
    with pytest.raises(TitrantError, match="too few"):
        umap_embedding(np.zeros((10, 4)), seed=0)
    script = """if True:
        import numpy as np
        from titrant.networks.embedding import umap_embedding
        hidden = np.random.default_rng(0).normal(size=(24, 4)) + np.repeat([[0], [50]], 12, axis=0)
        one, other = umap_embedding(hidden, 0).reshape(2, 12, 2)
        assert np.linalg.norm(one.mean(0) - other.mean(0)) > 3 * one.std(0).max()
    """
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
