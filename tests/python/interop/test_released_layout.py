"""The released layout, both ways."""

import shutil

import duckdb
import numpy as np
import pyarrow.parquet
import pytest
import yaml
from safetensors.numpy import load_file
from typer.testing import CliRunner

import titrant
from titrant import TitrantError
from titrant.cli import app
from titrant.core.choices import Format
from titrant.core.run import Run
from titrant.interop.export import export_to
from titrant.interop.folder import Label
from titrant.interop.released.importer import import_released
from titrant.interop.released.settings import import_variables


def rows(run, query):
    with duckdb.connect(run.warehouse, read_only=True) as database:
        return database.sql(query).fetchall()


def columns(run, table):
    return dict(rows(run, f"select column_name, column_type from (describe {table})"))


@pytest.mark.parametrize(
    "query",
    [
        "select * exclude (episode_id, bolus_in_window_units) from decisions",
        "select decision_id, sex, age, diabetes, ethnicity, glucose_band from decision_groups",
        "select subject_id, first_decision_time, hadm_id, decisions, is_elective, weight_kg from episodes",
        "select subject_id, comorbidity from comorbidities",
        "select subject_id, split, episodes, decisions from cohort",
        "from safety_occasions",
        "from rule_settings",
    ],
)
def test_export_then_import_gives_the_same_marts(own_run, imported_run, query):
    names = ", ".join(sorted(columns(own_run, f"({query})")))
    ordered = f"select {names} from ({query}) order by all"
    assert rows(own_run, ordered)
    assert rows(imported_run, ordered) == rows(own_run, ordered)


def test_export_then_import_gives_the_same_states(own_run, imported_run):
    before, after = titrant.load(own_run.folder), titrant.load(imported_run.folder)
    states = [before.state(decision) for decision in before.decisions["decision_id"]]
    assert max(map(len, states)) == 30
    assert [after.state(decision) for decision in before.decisions["decision_id"]] == states
    assert after.simulated == before.simulated is not None


def test_each_event_is_recovered_once(own_run, imported_run):
    first_patient = (
        "select event_time, feature, value::float from events "
        "where subject_id = (select min(subject_id) from cohort) order by all"
    )
    assert rows(imported_run, first_patient) == rows(own_run, first_patient)
    unlisted = rows(imported_run, "select feature, value > 0 from events where not is_time_known order by visible_at")
    assert unlisted == [("Propofol rate", True), ("Propofol rate", False)]


@pytest.mark.parametrize("mart", ["decisions", "episodes", "events", "feature_rules", "merged_rates", "attrition"])
def test_an_imported_mart_has_every_column_of_a_built_one(own_run, imported_run, mart):
    assert columns(own_run, mart).items() <= columns(imported_run, mart).items()


def test_an_imported_run_exports_the_table_that_it_came_from(imported_run, released_folder, tmp_path):
    export_to(imported_run, Format.INSULIN4RL, tmp_path / "again")
    before, after = (
        duckdb.read_parquet(str(each / "all_data.parquet")) for each in (released_folder, tmp_path / "again")
    )
    assert before.filter("insulin_changetime is not null").fetchall()
    assert repr(after.fetchall()) == repr(before.fetchall())


def test_tensors_are_the_table_standardised_on_training_states(released_folder):
    table = pyarrow.parquet.read_table(released_folder / "all_data.parquet", filters=[("data_segment", "=", "train")])
    feature, time, value = (np.array(table[name].to_pylist()) for name in ("feature", "time", "value"))
    tensors = {path.stem: load_file(path) for path in (released_folder / "train").iterdir()}
    states, is_entry = {name: part[..., 0] for name, part in tensors["states"].items()}, time >= 0
    assert all((np.isnan(part) == ~is_entry).all() for part in states.values())

    names = yaml.safe_load((released_folder / "metadata/feature_mapping.yaml").read_text())
    is_glucose = is_entry & (feature == list(names.values()).index("Bedside Glucose"))
    for got, raw in [
        (states["value"][is_glucose], np.arcsinh(value[is_glucose])),
        (states["time"][is_entry], np.log1p(time[is_entry])),
    ]:
        np.testing.assert_allclose(got, (raw - raw.mean()) / raw.std(ddof=1), atol=1e-5)

    is_done = tensors["dones"]["is_done"][:, 0]
    assert is_done.tolist() == [step == 0 for step in table["steps_remaining"].to_pylist()]
    for kind, key in [("states", "value"), ("actions", "insulin_delta_change")]:
        following = tensors[f"next_{kind}"][key]
        np.testing.assert_array_equal(following[~is_done], tensors[kind][key][np.flatnonzero(~is_done) + 1])
        assert np.isnan(following[is_done]).all()


@pytest.fixture(scope="module")
def sample(demo_dir):
    path = demo_dir.parent / "reference" / "released_all_data.parquet"
    if not path.exists():
        pytest.skip("There is no sample of the released files beside MIMIC_DEMO_DIR.")
    return path


def test_the_table_has_the_columns_of_the_released_sample(released_folder, sample):
    ours, theirs = (duckdb.read_parquet(str(path)) for path in (released_folder / "all_data.parquet", sample))
    assert (ours.columns, ours.types) == (theirs.columns, theirs.types)


def test_the_released_sample_imports_with_its_own_states_and_splits(sample, tmp_path):
    (tmp_path / "in/metadata").mkdir(parents=True)
    shutil.copy(sample, tmp_path / "in/all_data.parquet")
    mapping = shutil.copy(
        sample.with_name("released_feature_mapping.yaml"), tmp_path / "in/metadata/feature_mapping.yaml"
    )
    result = CliRunner().invoke(app, ["import", str(tmp_path / "in"), "--out", str(tmp_path / "run")])
    assert result.exit_code == 0, result.exception

    dataset, names = titrant.load(tmp_path / "run"), yaml.safe_load(mapping.read_text())
    released = duckdb.read_parquet(str(sample)).order("subject_id, labeltime").to_arrow_table().to_pylist()
    assert [split[:3] for split in dataset.to_arrow()["split"].to_pylist()] == [r["data_segment"][:3] for r in released]
    for decision, row in zip(dataset.decisions["decision_id"], released, strict=True):
        if row["time"][-1] < 0:  # Full states break ties in another order.
            entries = zip(row["feature"], row["time"], np.float32(row["value"]).tolist(), strict=True)
            theirs = [(names[code], time, value) for code, time, value in entries if time >= 0]
            assert sorted(dataset.state(decision)) == sorted(theirs)
    assert dataset.groups["diabetes"] == dataset.groups["ethnicity"] == ["unknown"]
    assert dataset.simulated is None
    assert rows(Run(tmp_path / "run"), "select distinct end_reason, has_diabetes from episodes") == [("unknown", None)]


@pytest.mark.parametrize(
    ("altered", "cause"),
    [
        ("select * exclude (current_bm) from data", "lacks the columns current_bm"),
        ("from data where false", "has no rows"),
        ("select * replace ('soon' as insulin_old_rate) from data", "insulin_old_rate is missing or cannot be read"),
        ("select * replace (current_bm * 18 as current_bm) from data", "not a glucose in mmol/L"),
        ("select * replace (-insulin_new_rate as insulin_new_rate) from data", "rate that is negative"),
        ("from data union all from data", "two rows for one patient"),
        ("from data where step_num != 2", "steps missing"),
        ("from data where data_segment != 'val'", "lacks one of train, val and test"),
        ("select * replace (if(step_num = 1, 'test', data_segment) as data_segment) from data", "in two splits"),
        ("select * replace (value[:5] as value) from data", "differ in length"),
        ("select * replace ([999] || feature[2:] as feature) from data", "a feature code that"),
        ("select * replace ([0] || feature[2:] as feature) from data", "a state without one each of age"),
        ("select * replace ('secret' as value) from data", "damaged, or is not Parquet with the released types.$"),
    ],
)
def test_a_faulty_table_is_named_and_leaves_the_last_warehouse(released_folder, imported_run, tmp_path, altered, cause):
    shutil.copytree(released_folder / "metadata", tmp_path / "metadata")
    with duckdb.connect() as database:
        database.read_parquet(str(released_folder / "all_data.parquet")).to_table("data")
        database.sql(altered).write_parquet(str(tmp_path / "all_data.parquet"))
    before = imported_run.warehouse.read_bytes()
    with pytest.raises(TitrantError, match=cause):
        import_released(tmp_path, imported_run)
    assert imported_run.warehouse.read_bytes() == before


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("all_data.parquet", None, "lacks all_data.parquet"),
        ("all_data.parquet", "a,b", "is not Parquet"),
        ("metadata/feature_mapping.yaml", "ALP: 0", "must give each code its own name"),
        ("titrant.json", '{"format_version": 99}', "Upgrade titrant"),
        ("titrant.json", Label(format="insulin4rl", simulated=None, rule_settings={}).model_dump_json(), "not finish"),
    ],
)
def test_a_faulty_folder_is_named(released_folder, tmp_path, file, content, cause):
    folder = shutil.copytree(released_folder, tmp_path / "in")
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(TitrantError, match=cause):
        import_released(folder, Run(tmp_path / "run"))


def test_an_import_does_not_replace_a_built_warehouse(released_folder, own_run):
    with pytest.raises(TitrantError, match="built from a source's files"):
        import_released(released_folder, own_run)


def test_only_rules_that_are_applied_again_can_be_changed():
    assert import_variables(None, {"best_reward": 1}) == {"rules": "published", "best_reward": 1}
    with pytest.raises(TitrantError, match="another episode_gap_hours"):
        import_variables(None, {"episode_gap_hours": 12})
    with pytest.raises(TitrantError, match="needs times of death"):
        import_variables(None, {"reward": "survival_28d"})


def test_sql_in_a_label_is_not_run():
    label = Label(format="insulin4rl", simulated=None, rule_settings={"reward": "-abs(next_glucose_mg_dl - 110)"})
    with pytest.raises(TitrantError, match="written in SQL"):
        import_variables(label, {})
    assert import_variables(label, {"reward": "magni"}) == {"reward": "magni"}
