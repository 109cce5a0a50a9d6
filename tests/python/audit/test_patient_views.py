"""The timeline and the trajectories."""

import sys

import duckdb
import numpy as np
import pytest

from titrant.audit import trajectories
from titrant.audit.course import read_course
from titrant.audit.timeline import draw


def test_the_figure_shows_the_course_as_charted(audited, ids):
    course = read_course(audited, ids["episode"])
    glucose, insulin, _, actions, dextrose = draw(course, course.decisions, "mmol/L").axes
    checks = [[0, 300], [2, 240], [3, 65], [4, 55], [6, 280], [7, 200]]
    assert glucose.lines[0].get_xydata() * [1, 18] == pytest.approx(np.array(checks))
    assert insulin.lines[0].get_ydata() == pytest.approx([0, 2, 4, 0, 1, 10, 10])
    drawn = {each.get_label(): each for each in insulin.collections}
    assert len(drawn["window"].get_paths()) == len(checks)
    assert drawn["label: increase"].get_offsets().tolist() == [[2, 4]]
    assert drawn["label: stop"].get_offsets().tolist() == [[4, 0]]
    assert dextrose.lines[0].get_xydata()[1:3].tolist() == [[4, 100], [6, 0]]
    assert [label.get_text() for label in actions.get_yticklabels()] == [
        "Clinicians",
        "<b>$protocol$</b>",
        "No insulin",
    ]
    assert sum(len(marks.get_offsets()) for marks in actions.collections) == 3 * len(course.decisions)


def test_policies_can_be_chosen_and_an_unknown_one_is_named(audited, ids, titrant):
    assert [*read_course(audited, ids["episode"], ["No insulin"]).recommendations] == ["never"]
    assert "has not evaluated nobody" in titrant("timeline", audited.folder, ids["episode"], "--policy", "nobody")[0]


def test_a_later_part_starts_from_the_rate_then_running(audited, ids):
    course = read_course(audited, ids["episode"])
    insulin = draw(course, course.between(4, 4), "mg/dL").axes[1]
    assert insulin.lines[0].get_xydata()[0].tolist() == [3, 4]


def test_the_page_is_private_and_keeps_text_as_text(titrant, copied, ids, in_browser):
    status, printed, _ = titrant("timeline", copied.folder, ids["episode"])
    assert status == 0
    assert "patient-level data" in printed
    [page] = (copied.folder / "patients").iterdir()
    assert page.stat().st_mode & 0o077 == 0
    document, console = in_browser(page.as_uri())
    assert console == []
    assert "<script" not in document
    assert "<b>" not in document
    assert "=1+1&lt;script&gt;" in document
    assert document.count("&lt;b&gt;$protocol$&lt;/b&gt;") == 2
    assert f"<td>{ids['10:00']}</td>" in document


def test_synthetic_patients_are_named_and_still_not_for_sharing(titrant, copied, ids, tmp_path):
    with duckdb.connect(copied.warehouse) as database:
        database.execute("insert into build_info values ('synthetic', '{}')")
    titrant("timeline", copied.folder, ids["episode"], "--to", picture := tmp_path / "course.svg")
    for text in (picture.read_text(), titrant("explain", copied.folder, ids["10:00"])[1]):
        assert "synthetic, from a learned scenario" in text
        assert "Share it only" in text


def test_a_picture_alone_carries_the_notice_and_needs_only_the_marts(titrant, marts_only, ids, tmp_path):
    status, printed, _ = titrant("timeline", marts_only.folder, ids["episode"], "--to", tmp_path / "course.svg")
    assert status == 0
    assert "no recommendations yet" in printed
    assert "does not record the windows" in printed
    assert "This holds patient-level data" in (tmp_path / "course.svg").read_text()


def test_bad_requests_are_refused(titrant, copied, ids):
    assert "no episode with that" in titrant("timeline", copied.folder, 7)[0]
    assert "between those hours" in titrant("timeline", copied.folder, ids["episode"], "--from-hour", 99)[0]
    assert (
        "kept for the run's own files"
        in titrant("timeline", copied.folder, ids["episode"], "--to", copied.warehouse)[0]
    )
    assert "no episode with that" in titrant("trajectories", copied.folder, 7)[0]
    assert "No network has been trained" in titrant("trajectories", copied.folder)[0]


def test_trajectories_follow_the_episodes_asked_for(titrant, copied, ids, monkeypatch):
    assert titrant("train", copied.folder, "--algo", "bc", "--epochs", 1)[0] == 0
    monkeypatch.setitem(sys.modules, "umap", None)
    assert "umap-learn" in titrant("trajectories", copied.folder)[0]

    # UMAP takes half a minute to compile, so two of the model's own dimensions stand in for it.
    monkeypatch.setattr(trajectories, "umap_embedding", lambda hidden, seed: hidden[:, :2])
    page = copied.folder / "patients" / "trajectories.html"
    assert titrant("trajectories", copied.folder)[0] == 0
    assert page.read_text().count(">Episode ") == 2
    assert titrant("trajectories", copied.folder, ids["episode"])[0] == 0
    assert page.read_text().count(">Episode ") == page.read_text().count(f">Episode {ids['episode']}<") == 1
    assert "This holds patient-level data" in page.read_text()
