"""A dosing table in a run, and the reasons for one decision."""

import re
import shutil

import numpy as np
import pytest

import titrant
from titrant.audit.case import Case, at_bedside
from titrant.audit.explain import _patient_of
from titrant.core.run import Run
from titrant.policies import Always
from titrant.warehouse.project import PROJECT_DIR

EXAMPLE = PROJECT_DIR / "examples" / "protocol.csv"
CHART = "time,glucose_mg_dl,rate\n23:00,207,2\n00:00,216,3\n"


def answer(folder, chart, policy=EXAMPLE, run=None):
    (folder / "chart.csv").write_text(chart)
    return " ".join(titrant.recommend(policy, folder / "chart.csv", run).split())


def test_a_typed_chart_gets_the_action_its_row_and_what_would_change_it(tmp_path):
    text = answer(tmp_path, CHART)
    assert "glucose 216 mg/dL, a trend of +9 an hour over the last 60 minutes, and insulin at 3 units/h" in text
    assert "protocol would: raise from 3 to 3.5 units/h. That is by rule 11 of the table, which says +0.5. Next" in text
    assert "With a reading of 190 mg/dL: keep 3 units/h. With a reading of 230 mg/dL: raise from 3 to 4" in text
    assert "not for patient care" in text
    assert "RISK" not in text
    assert "RISK OF HYPOGLYCAEMIA" in answer(tmp_path, CHART.replace("216", "60"), Always())
    for same in (
        "minute;glucose;rate\n0;207;2\n60;216;3,0",
        "time,glucose_mg_dl,rate\n2030-01-01 23:00,207,2\n2030-01-02 00:00,216,3",
    ):
        assert answer(tmp_path, same) == text
    assert "12.0 mmol/L, a trend of +0.5 an hour" in answer(
        tmp_path, "time,glucose_mmol_l,rate\n11:00 PM,11.5,2\n12:00 AM,12,3"
    )


@pytest.mark.parametrize(
    ("chart", "cause"),
    [
        ("time,glucose,rate\n10:00,11.1,2", "line 2: this reading could be in either unit"),
        ("time,glucose_mg_dl,rate\n10:00,11.1,2", "line 2: this is no reading in mg/dL"),
        (CHART.replace("00:00", "22:00"), "line 3: each check must be 5 minutes to 12 hours after"),
        ("time,glucose_mg_dl,rate\n00:15,60,3\n23:10,220,3", "Put the oldest first"),
        ("time,glucose_mmol_l,rate\n10:00,45,2", "line 2: this is no reading in mmol/L"),
        (CHART.replace(",3", ","), "line 3: rate must be"),
        (CHART.replace("23:00", "1/2/30 23:00"), "line 2: a time must be like"),
        ("time,rate\n10:00,2", "needs three columns"),
    ],
)
def test_a_doubtful_chart_is_refused_without_quoting_it(tmp_path, chart, cause):
    with pytest.raises(titrant.TitrantError, match=cause) as error:
        answer(tmp_path, chart)
    assert not re.search(r"11\.1|207|216", str(error.value))


def test_the_reasons_are_for_the_answer_that_a_model_gives_on_the_records(run, tmp_path):
    model, decisions = run.train("bc"), run.dataset.decisions
    stored = model(run.dataset.states)
    for row in np.random.default_rng(0).choice(len(stored), 8):
        patient = _patient_of(Run(run.folder), decisions["decision_id"][row])
        case = Case.recorded(patient, patient.decisions["decision_id"].tolist().index(decisions["decision_id"][row]))
        assert at_bedside(model, None, [case])[0] == pytest.approx(stored[row], abs=1e-4)
    assert "What would change the answer" in run.explain(decisions["decision_id"][row], "bc")

    states = run.dataset.states
    is_alike = (np.abs(np.log(states.glucose_mg_dl / 216)) <= 0.1) & (np.abs(states.trend_mg_dl_per_hour - 9) <= 15)
    count = (is_alike & (np.abs(states.rate - 3) <= 0.75)).sum()
    assert f"poor, so the answer is a guess. They hold {count} decisions" in answer(tmp_path, CHART, model)


def test_a_distilled_table_joins_the_run_prints_and_is_not_overwritten_once_edited(run, tmp_path):
    run.add_policy("ours", EXAMPLE)
    again = titrant.open(run.folder, run.config)
    table = again.distill("ours", file := tmp_path / "table.csv")
    assert titrant.read_table(file) == table
    assert {"ours", "ours-table"} <= again.results.by_policy.keys()
    assert "not for patient care" in file.with_suffix(".html").read_text()
    file.write_text(edited := file.read_text().replace("stop", "-50%"))
    with pytest.raises(titrant.TitrantError, match="left as it is"):
        again.distill("ours", file)
    assert file.read_text() == edited

    other = titrant.open(shutil.copytree(run.folder, tmp_path / "other"), run.config)
    other.evaluate(resamples=200)
    assert titrant.compare(run, other).differing == {"evaluation.resamples": [100, 200]}
