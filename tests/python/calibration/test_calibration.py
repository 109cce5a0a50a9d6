import json

import pytest

from titrant.calibration import run
from titrant.calibration.plan import CalibrationConfig, conditions
from titrant.calibration.summary import recommendations, scores
from titrant.core.config import StudyConfig, Training
from titrant.core.outcomes import TRADE_OFF
from titrant.warehouse.outcomes import outcome_definitions


def test_scores_against_hand_arithmetic():
    entries = [
        {"seed": 0, "policy": policy, "truth": truth, "clinicians_truth": 1, "unit": 2, "true_strength": 2}
        | {"value": value, "low": value - 0.25, "high": value + 0.25, "supported": supported}
        | {"difference_from_logged": {"value": value - 1}, "confounding": {"slope": 0.2, "strength_to_erase": None}}
        for policy, truth, value, supported in [
            ("never", 0, 9, True),
            ("a", 1, 1.2, True),
            ("b", 2, 3.2, True),
            ("c", 3, 2.8, False),
            ("d", 4, 4.4, True),
        ]
    ]
    assert scores(entries) == pytest.approx(
        {
            "spearman": 0.8,
            "error_of_all": 0.25,
            "share_supported": 0.75,
            "supported": 4,
            "error": 1.35,
            "error_at_95_percent": 0.6 + 0.85 * 3.9,
            "share_off_by_half_the_gap": 0.5,
            "coverage": 0.25,
            "median_width": 0.25,
            "right_direction": 2 / 3,
            "coverage_of_bounds": 0.5,
        }
    )


def test_recommendations_are_scored_by_the_truth_where_there_is_one():
    def hospital(recommended, lows):
        outcomes = {
            "dataset": (0.7, 0.004, 0.001),
            "controller": (0.9, 0, 0),
            "ours": (0.88, lows, 0.0005),
            "table": (0.85, 0.003, 0.001),
        }
        truth = {name: {"outcomes": dict(zip(TRADE_OFF, each, strict=True))} for name, each in outcomes.items()}
        return {"recommended_policy": recommended, "truth": truth}

    found = recommendations([hospital("ours", 0.002), hospital("ours", 0.005), hospital(None, 1)])
    assert (found["recommended"], found["hospitals"]) == (2, 3)
    assert found["policy"] == pytest.approx({"gain": 0.9, "below_70": 0.875, "below_54": 0.5, "no_more_lows": 0.5})
    assert found["table"] == pytest.approx({"gain": 0.75, "below_70": 0.75, "below_54": 1, "no_more_lows": 1})


@pytest.mark.slow
def test_a_small_calibration_from_end_to_end_and_again_from_what_it_kept(tmp_path, monkeypatch):
    config = CalibrationConfig(
        datasets=1,
        repeats=1,
        without_room=0,
        patients=60,
        truth_patients=400,
        study=StudyConfig(training=Training(epochs=2)),
    )
    monkeypatch.setattr(run, "cpu_count", lambda: 1)
    monkeypatch.setattr(run, "conditions", lambda config: [conditions(config)[0], conditions(config)[-1]])
    run.calibrate(tmp_path, config)
    written = json.loads((tmp_path / "calibration.json").read_text())
    recommended = {
        entry["policy"]: entry for entry in written["estimates"] if entry["estimator"] == written["recommended"]
    }
    assert len(written["estimates"]) == 5 * len(recommended) == 5 * 16
    assert {"seed", "truth", "value", "low", "high", "supported"} <= set(recommended["iql-smdp"])
    assert recommended["controller"]["truth"] > recommended["nurse"]["truth"] > recommended["never"]["truth"]
    assert not any(entry["supported"] for entry in written["estimates"] if entry["policy"] in ("never", "random"))
    assert set(written["conditions"]["main"]["outcome_scores"]) == set(outcome_definitions())
    assert written["conditions"]["binned to 4 h"]["policies"]["nurse"]["value"] == recommended["nurse"]["truth"]

    kept = {file: file.stat().st_mtime_ns for file in tmp_path.glob("trials/*")}
    assert run.calibrate(tmp_path, config) == written
    assert {file: file.stat().st_mtime_ns for file in tmp_path.glob("trials/*")} == kept
