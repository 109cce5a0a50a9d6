"""Dosing tables: their meaning, the forms in which spreadsheets save them, and distilling one."""

import re

import numpy as np
import pytest

import titrant
from made_up import bedside
from titrant.policies import Controller, Feedback, protocol, random_action
from titrant.policies.imitation import imitate
from titrant.policies.table_file import as_csv, parse_table
from titrant.report.dosing_page import grids

HEADER = "glucose_from,glucose_below,trend_from,trend_below,rate_from,rate_below,change\n"
TABLE = HEADER + ",75,,,,,stop\n160,,,,,0.1,=2\n140,200,0,,0.1,3,+0.5\n75,100,,,,,-50%\n300,,,,3,,=4.2\n"


def rate_after(policy, *state):
    states = bedside(*state)
    return (policy(states) * states.rules.intended_rates(states.rate)).sum(axis=1)


def random_states(seed, count):
    random = np.random.default_rng(seed)
    glucose = random.integers(45, 400, count)
    return bedside(glucose, random.integers(-60, 40, count), random.choice([0, 0.5, 1, 2, 3.5, 6, 9], count))


@pytest.mark.parametrize(
    ("glucose", "trend", "rate", "expected"),
    [
        (74, 0, 3, 0),
        (75, 0, 3, 1.5),
        (160, 0, 0, 2),
        (159, 0, 0, 0),
        (140, 0, 2.9, 3.4),
        (140, -1, 2.9, 2.9),
        (200, 0, 2, 2),
        (140, 0, 3, 3),
        (90, 0, 12, 7),
        (90, 0, 0.3, 0.3),
        (120, 0, 0.2, 0.2),
        (300, 0, 3, 4),
        (300, 0, 12, 7),
        (300, 0, 20, 0),
    ],
)
def test_the_first_row_that_matches_gives_the_nearest_action(glucose, trend, rate, expected):
    assert rate_after(parse_table(TABLE, "t"), glucose, trend, rate) == pytest.approx(expected)


def test_a_threshold_in_mmol_includes_the_reading_that_equals_it():
    table = parse_table("# glucose in mmol/L\nglucose_below,trend_below,change\n3.9,,stop\n,-1.5,-1\n", "t")
    assert rate_after(table, np.float32([3.9, 3.8, 9, 9]) * 18.0, [0, 0, -27, -28], [2] * 4).tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + TABLE.replace("\n", "\r\n").encode(),
        ("sep=;\n" + TABLE.replace(",", ";").replace(".", ",") + ";;;;;;\n").encode(),
        TABLE.replace("+0.5", "0.5").replace("-50%", "-50.00%").replace("=4.2", "'=4.2").encode(),
        TABLE.replace("+", "Up ").replace("=", "set ").replace("-", "\N{MINUS SIGN}").replace("stop", " STOP").encode(),
        ('"# glucose in mg/dL",,,\r\r' + TABLE.replace("_", " ").title().replace("\n", ",,\r")).encode(),
        TABLE.replace("change", "change,note").replace("stop", 'stop,"caf\xe9, or\nnot"').encode("cp1252"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_is_the_same_table(saved, tmp_path):
    (tmp_path / "ours.csv").write_bytes(saved)
    assert titrant.read_table(tmp_path / "ours.csv") == parse_table(TABLE, "t")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "200,100,,,,,stop", "line 2: this row can never apply"),
        (HEADER + ",,,,,0,stop", "line 2: this row can never apply"),
        (
            HEADER + ",100,,,,,stop\n\n100,200,,,,,-1\n90,150,,,2,,+1",
            "line 5: this row can never apply, since the rows",
        ),
        (HEADER + ",,,,0,,stop\n,70,,,,,stop", "line 3: this row can never apply"),
        (HEADER + "high,,,,,,+1", "line 2: glucose_from must be a number"),
        (HEADER + "nan,,,,,,+1", "line 2: glucose_from must be a number"),
        (HEADER + "#REF!,,,,,,+1", "line 2: glucose_from must be a number"),
        (HEADER + "180,,,,,,#NAME?", "line 2: change must be like"),
        (HEADER + "180,,,,,,", "line 2: change must be like"),
        (HEADER + "180,,,,,,-150%", "line 2: change must be like"),
        (HEADER + "180,,,,,,+1,5", "line 2: a number or a word has no column"),
        ("glucose_from,change,note\n180,up 1,5", "line 2: a number or a word has no column"),
        (HEADER + ",69,,,,,stop\n70,100,,,,,-1", "line 2: a reading of 69 falls between"),
        (HEADER + ",70,,,,,0\n70,100,,-10,,,-1", "line 2: this change has no sign"),
        (HEADER + "70,100,,,,,50%\n100,,,-10,,,-1", "line 2: this change has no sign"),
        (HEADER + ",100,,,,,-50%\n150,200,,,,,2\n200,,,,,,4", "line 3: this change has no sign"),
        (HEADER + ",70,,,,,stop\n150,200,,,,,2\n200,,,,,,4", "line 3: this change has no sign"),
        (HEADER + "180,,,,,,+1\n,3.9,,,,,stop", "line 3: a threshold is too low for mg/dL"),
        ("# glucose in mmol/L\n" + TABLE, "too high for mmol/L"),
        ("# all in mmol\n" + TABLE, "line 1: to change the unit"),
        (TABLE.replace("trend_from", "trend_form"), "column 3 of the header has none of the names"),
        (HEADER, "must have a header and 1 to 1,000 rows"),
    ],
)
def test_a_fault_is_named_with_its_line(text, cause):
    with pytest.raises(titrant.TitrantError, match=re.escape(cause)):
        parse_table(text, "t")


@pytest.mark.parametrize("unit", ["mg/dL", "mmol/L"])
@pytest.mark.parametrize("policy", [protocol, Controller(), random_action])
def test_a_distilled_table_is_small_rises_with_glucose_stops_at_lows_and_reads_back(policy, unit):
    states = random_states(0, 5000)
    table = imitate([(states, policy(states))], unit, 1)
    assert len(table.rows) <= 60
    assert parse_table(as_csv(table), "t") == table
    glucose = np.arange(40, 450)
    for trend in (-60, -20, 0, 20, 39, *(glucose - before for before in (60, 100, 180, 250))):
        for rate in (0, 0.3, 1, 2.5, 4, 12):
            rates = rate_after(table, glucose, trend + 0 * glucose, np.full(len(glucose), rate))
            assert (np.diff(rates) >= 0).all()
            assert not rates[glucose < 70].any()
            assert (rates[glucose < 100] <= rate).all()


def test_a_distilled_table_doses_like_its_policy_and_its_page_like_the_table():
    states, new, policy = random_states(0, 5000), random_states(1, 300), Controller(level_gain=1.5)
    table = imitate([(states, policy(states))], "mg/dL", 1)
    doses = [(each(new) * new.rules.intended_rates(new.rate)).sum(axis=1) for each in (table, policy)]
    assert np.abs(doses[0] - doses[1]).mean() < 0.3 * np.abs(new.rate - doses[1]).mean()
    for place, action in enumerate(table(new).argmax(axis=1)):
        [(trends, lines)] = [grid for (low, high), grid in grids(table).items() if low <= new.rate[place] < high]
        [changes] = [line for (low, high), line in lines.items() if low <= new.glucose_mg_dl[place] < high]
        column = np.searchsorted([high for _, high in trends], new.trend_mg_dl_per_hour[place], "right")
        assert changes[column].actions(new)[place] == action


@pytest.mark.parametrize("seed", range(5))
def test_no_feedback_rule_takes_an_action_that_the_audit_counts_as_a_risk_of_a_low(seed):
    random, states = np.random.default_rng(seed), random_states(seed, 2000)
    rule = Feedback(
        **dict(zip(Feedback.model_fields, [random.uniform(60, 180), *random.uniform(0, 8, 7)], strict=True))
    )
    assert not (rule(states) * states.rules.risks_hypoglycaemia(states.glucose_mg_dl, states.rate)).any()
