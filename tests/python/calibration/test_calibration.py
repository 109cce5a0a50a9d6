import json

import pytest

from titrant.calibration import run
from titrant.calibration.plan import CalibrationConfig, conditions
from titrant.calibration.summary import scores
from titrant.core.config import StudyConfig, Training


def test_scores_against_hand_arithmetic():
    truths = {"never": {"value": 0}, "nurse": {"value": 1}, "controller": {"value": 3}}
    entries = [
        {"seed": 0, "truth": truth, "value": value, "low": value - 0.25, "high": value + 0.25, "supported": supported}
        for truth, value, supported in [(0, 9, True), (1, 1.2, True), (2, 3.2, True), (3, 2.8, False), (4, 4.4, True)]
    ]
    assert scores(entries, truths) == pytest.approx(
        {
            "gap": 2,
            "spearman": 0.8,
            "error_of_all": 0.25,
            "share_supported": 0.75,
            "error": 0.3,
            "share_off_by_half_the_gap": 1 / 3,
            "coverage": 1 / 3,
            "median_width": 0.25,
        }
    )


def test_a_small_calibration_from_end_to_end_and_again_from_what_it_kept(tmp_path, monkeypatch):
    config = CalibrationConfig(
        datasets=1, repeats=1, patients=150, truth_patients=200, study=StudyConfig(training=Training(epochs=2))
    )
    monkeypatch.setattr(run, "cpu_count", lambda: 1)
    monkeypatch.setattr(run, "conditions", lambda config: [conditions(config)[0], conditions(config)[-1]])
    run.calibrate(tmp_path, config)
    written = json.loads((tmp_path / "calibration.json").read_text())
    recommended = {
        entry["policy"]: entry for entry in written["estimates"] if entry["estimator"] == written["recommended"]
    }
    assert len(written["estimates"]) == 4 * len(recommended) == 4 * 13
    assert {"seed", "truth", "value", "low", "high", "supported"} <= set(recommended["iql-smdp"])
    assert recommended["controller"]["truth"] > recommended["nurse"]["truth"] > recommended["never"]["truth"]
    assert not any(entry["supported"] for entry in written["estimates"])
    assert written["conditions"]["binned to 4 h"]["policies"]["nurse"]["value"] == recommended["nurse"]["truth"]

    kept = {file: file.stat().st_mtime_ns for file in tmp_path.glob("trials/*")}
    assert run.calibrate(tmp_path, config) == written
    assert {file: file.stat().st_mtime_ns for file in tmp_path.glob("trials/*")} == kept
