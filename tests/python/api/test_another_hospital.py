"""A simulated hospital written as plain tables, and a validation on it."""

import json
import shutil

import duckdb
import pytest

import titrant
from as_tables import write_tables
from titrant import Objection

DECISIONS = """
    select replace(source_id, 'P-', '') as patient,
        decisions.* exclude (decision_id, subject_id, episode_id, split)
    from decisions join cohort using (subject_id) order by patient, decision_time
"""


@pytest.fixture(scope="module")
def as_tables(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return titrant.build(write_tables(built.warehouse, folder / "files"), folder / "other", source="tables")


def test_plain_tables_give_the_same_decisions_as_mimic_files(run, as_tables):
    ours, theirs = (each.sql(DECISIONS) for each in (run, as_tables))
    # Tables end their follow-up, and cannot tell a hospital that gives no injections from one that records none.
    compared = [name for name in ours.column_names if not name.startswith(("alive_", "bolus_"))]
    assert (set(ours["bolus_in_window_units"].to_pylist()), theirs["bolus_in_window_units"].null_count) == (
        {0},
        len(ours),
    )
    assert len(ours) > 500
    assert ours.select(compared) == theirs.select(compared)


def test_a_validation_takes_all_patients_names_what_is_missing_and_goes_by_site(run, as_tables, out_of_view):
    model = run.train("bc")
    run.add_policy("mine", lambda states: states.one_hot(0 * states.minute))
    results = titrant.open(run.folder, run.config).validate(as_tables, trial_patients=1)
    assert (results.patients["test"], results.safety["bc"].decisions) == (run.dataset.patient_count(), len(run.dataset))
    assert results.left_out == ["mine"]
    assert results.models == {"bc": model.folder.name}
    assert {each.group for each in results.validation.sites} == {"North", "South"}
    assert all(abs(each.standardised_difference or 0) < 1e-6 for each in results.validation.traits)
    assert results.validation.missing_features == []
    folder = run.folder / "validation" / "other"
    assert json.loads((folder / "results.json").read_text())["recommended_policy"] is None
    page = (folder / "report.html").read_text()
    assert ("North" in page, "P-7" in page) == (True, False)
    assert out_of_view(page) == []


def test_a_validation_on_the_same_people_or_without_their_features_says_so(run, tmp_path):
    run.train("bc")
    with pytest.raises(titrant.TitrantError, match="Both runs hold the same records"):
        run.validate(run)
    (tmp_path / "poorer").mkdir()
    with duckdb.connect(shutil.copy(run.folder / "warehouse.duckdb", tmp_path / "poorer")) as database:
        database.execute("delete from events where feature = 'Lactate'")
        database.execute("update decisions set weight_kg = weight_kg + 10")
    results = run.validate(tmp_path / "poorer")
    assert Objection.SEEN_TEST_PATIENTS in results.by_policy["bc"].objections
    assert results.validation.missing_features == ["Lactate"]
    assert "read these as never given: Lactate" in str(results)
    [weight] = [each for each in results.validation.traits if each.name == "Weight, kg"]
    assert weight.standardised_difference == pytest.approx(10 / weight.trained.deviation, rel=1e-4)
    (namesake := tmp_path / "elsewhere" / "poorer").mkdir(parents=True)
    shutil.copy(run.folder / "warehouse.duckdb", namesake)
    with pytest.raises(titrant.TitrantError, match="another run of that name"):
        run.validate(namesake)
