"""The open MIMIC-IV demo against an independent implementation, and against the released pipeline's own output."""

import pytest

from rules.reading import Marts


@pytest.fixture
def reference(demo_dir):
    folder = demo_dir.resolve().parent / "reference"
    if not folder.is_dir():
        pytest.skip("There is no reference folder beside the demo.")
    return folder


def test_totals(demo_run):
    marts = Marts(demo_run)
    assert marts.query("select count(distinct subject_id), count(*) from episodes") == [(27, 31)]
    actions = dict(marts.query("select action, count(*) from decisions group by all"))
    assert actions == {"maintain": 505, "change": 205, "stop": 26}
    assert marts.query("select round(sum(reward), 3), count_if(unlabelled_change) from decisions") == [(125.748, 59)]
    assert marts.counted("chartevents", "rate change is too large") == 5


def assert_same_rows(ours, theirs):
    assert len(ours) == len(theirs) > 0
    # Only positions are reported, to keep patients' rows out of test logs.
    rows = enumerate(zip(ours, theirs, strict=True))
    different = [place for place, (our_row, their_row) in rows if our_row != pytest.approx(their_row, abs=1e-6)]
    assert different == []


def test_every_decision_of_the_independent_implementation(demo_run, reference):
    marts, file = Marts(demo_run), str(reference / "decisions.csv")
    columns = (
        "subject_id, epoch(decision_time), step, glucose_mg_dl, old_rate, new_rate, action, sojourn_minutes, reward, "
        "is_terminal"
    )
    assert_same_rows(
        marts.query(f"select {columns} from decisions semi join read_csv(?) using (subject_id) order by all", file),
        marts.query(f"select {columns} from read_csv(?) order by all", file),
    )


def test_the_published_rules_give_638_decisions(published_demo_run):
    assert Marts(published_demo_run).query("select count(*) from decisions") == [638]


def test_the_published_rules_give_the_released_labels(published_demo_run, reference):
    marts, file = Marts(published_demo_run), str(reference / "released_all_data.parquet")
    released_names = {
        "subject_id": "subject_id",
        "epoch(decision_time)": "epoch(labeltime)",
        "step": "step_num",
        "old_rate": "insulin_old_rate",
        "new_rate": "insulin_new_rate",
        "rate_change": "insulin_delta_change",
        "sojourn_minutes": "time_until_next_bm",
        "is_terminal::int": "is_done",
        "age_years": "value[1]",
        "is_female::int": "value[2]",
    }
    released_names |= {f"(action = '{action}')::int": f"insulin_{action}" for action in ("maintain", "change", "stop")}
    for days in (1, 3, 7, 14, 28):
        released_names[f"alive_{days}d::int"] = f'"{days}-day-alive"'
        released_names[f"alive_{days}d_after_episode::int"] = f'"{days}-day-alive-final"'
    ours, theirs = ", ".join(released_names), ", ".join(released_names.values())
    assert_same_rows(
        marts.query(f"select {ours} from decisions semi join read_parquet(?) using (subject_id) order by all", file),
        marts.query(f"select {theirs} from read_parquet(?) order by all", file),
    )


def test_released_glucose_differs_only_between_simultaneous_readings(published_demo_run, reference):
    # Of two readings in one minute, the released pipeline takes whichever comes last in the file.
    unexplained = Marts(published_demo_run).query(
        "select count(*) from read_parquet(?) as released left join decision_windows as windows "
        "on released.subject_id = windows.subject_id and labeltime = decision_time "
        "anti join events on windows.subject_id = events.subject_id and charted_at = event_time "
        "and events.feature = 'Bedside Glucose' and abs(raw_value - current_bm) < 1e-6",
        str(reference / "released_all_data.parquet"),
    )
    assert unexplained == [0]


def test_the_icu_domain_has_every_decision_and_the_latest_potassium(demo_run):
    [(steps, different)] = Marts(demo_run).query(
        "select count(*), count_if(potassium_meq_l is distinct from ("
        "  select round(raw_value, 1) from events where subject_id = patient and feature = 'Potassium' "
        "  and visible_at <= step_time and event_time >= step_time - to_minutes(minute) - interval 7 day "
        "  and raw_value between 1.5 and 10 order by event_time desc, visible_at desc, raw_value desc limit 1"
        ")) from domain_icu"
    )
    assert (steps, different) == (736, 0)


def test_the_wards_domain(demo_dir, shared_run):
    marts = Marts(shared_run("wards_demo_run", demo_dir, {"wards": True}))
    assert marts.query("select count(distinct patient), count(distinct stay) from domain_wards") == [(60, 158)]
    assert marts.query("select count(*) from domain_wards group by action order by action") == [
        *(564, 211, 61, 20, 94, 69, 18, 7)
    ]
    in_icu = "join stg_icu_stays on patient = subject_id and step_time >= intime and step_time < outtime"
    assert marts.query(f"select count(*) from domain_wards {in_icu}") == [0]
    different = marts.query(
        "select count_if(glucose_mg_dl is distinct from ("
        "  select valuenum from stg_lab_events where subject_id = patient and itemid = 50931 "
        "  and storetime <= step_time order by charttime desc, storetime desc, valuenum desc limit 1"
        ")) from domain_wards"
    )
    assert different == [0]
