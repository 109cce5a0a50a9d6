"""A study from Python, with a user's own algorithm, estimator and policies."""

import json
import re
import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow
import pytest

import titrant as package
from discrete_bcq import DiscreteBCQ
from titrant import TitrantError
from titrant.algorithms import CQL
from titrant.policies import protocol
from titrant.scenarios import Scenario, Simulation, fit
from titrant.study import train


def stop_below_90(states):
    """Stops insulin under 90 mg/dL."""
    return np.where(states.glucose_mg_dl < 90, 1, protocol(states).argmax(axis=1))


class MeanReturn(package.Estimator):
    def estimate(self, episodes):
        return episodes.mean((episodes.discount * episodes.reward).sum(axis=1))


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_whole_study(run):
    assert run.table("decisions").num_rows == run.sql("select count(*) as n from decisions")["n"][0].as_py() > 500
    cautious, own = run.train("cql", name="cautious", cql_alpha=5), run.train(DiscreteBCQ(threshold=0.5))
    assert (cautious.algorithm, own.algorithm.threshold, own.name) == (CQL(cql_alpha=5), 0.5, "discretebcq-smdp")
    run.add_policy("mine", stop_below_90)
    run.add_policy("twin", cautious.folder)
    results = run.evaluate(estimators=[MeanReturn])

    assert isinstance(results.values, pyarrow.Table)
    assert {"cautious", "discretebcq-smdp", "mine", "twin", "protocol"} < set(results.values["policy"].to_pylist())
    assert results.truth["twin"] == results.truth["cautious"]
    by_estimator = {each.estimator: each.value for each in results.estimates if each.policy == "dataset"}
    assert by_estimator["meanreturn"] == pytest.approx(by_estimator["wis"])
    assert package.Objection.SMALL_SAMPLE in results.by_policy["mine"].objections
    assert results == package.open(run).results
    assert "<td>cautious</td>" in results._repr_html_()
    assert "Stops insulin under 90 mg/dL." in (page := run.report().read_text())
    assert not re.search("&lt;/?[a-z]|&amp;[a-z]+;", page)
    assert run.table("recommendations").num_rows == 8 * len(run.dataset)
    assert package.load_model(run.folder / "models/cautious").folder == cautious.folder


def test_the_clinicians_time_in_range_is_that_of_lines_between_checks(run):
    outcomes = {
        row["outcome"]: row["value"] for row in run.evaluate().outcomes.to_pylist() if row["policy"] == "dataset"
    }
    decisions, lived = run.dataset.decisions, []
    for start, length in zip(*run.dataset.episode_bounds, strict=True):
        rows = np.arange(start, start + length)
        for row in rows[np.cumsum(decisions["old_rate"][rows] >= 0.1) > 0][:-1]:
            gap, ends = decisions["sojourn_minutes"][row], decisions["glucose_mg_dl"][row : row + 2]
            lived.append(np.interp(np.arange(0.05, min(gap, 240), 0.1), [0, gap], ends))
    lived = np.concatenate(lived)
    shares = [np.mean(is_in) for is_in in ((lived >= 70) & (lived <= 180), lived > 180, lived < 70, lived < 54)]
    assert list(outcomes)[:4] == ["time_in_70_to_180", "time_above_180", "time_below_70", "time_below_54"]
    assert list(outcomes.values())[:4] == pytest.approx(shares, abs=1e-4)


def test_a_name_never_comes_to_mean_another_model(run):
    first = run.train("cql", name="a")
    assert run.train("cql", name="a").folder == first.folder
    with pytest.raises(TitrantError, match="already has a policy named a"):
        run.train("cql", name="a", cql_alpha=9)
    with pytest.raises(TitrantError, match="already has a policy named a"):
        run.train("cql", name="a", seed=7)
    with pytest.raises(TitrantError, match="already has"):
        run.add_policy("A", protocol)
    assert [run.train("cql", cql_alpha=alpha).name for alpha in (2, 3, 2)] == ["cql-smdp", "cql-smdp-2", "cql-smdp"]
    run.add_policy("b", protocol)
    with pytest.raises(TitrantError, match="another policy named b"):
        run.add_policy("b", stop_below_90)
    run.add_policy("b", stop_below_90, replace=True)
    for name in ("protocol", "Clinicians", "../up", ""):
        with pytest.raises(TitrantError, match="name"):
            run.add_policy(name, protocol)


def test_what_an_algorithm_was_given_wins_over_a_file_of_settings(run):
    study = package.open(run, run.config.changed(cql_alpha=2))
    assert [study.train(each).algorithm.cql_alpha for each in (CQL(), CQL(cql_alpha=5))] == [2, 5]
    with pytest.raises(TitrantError, match="cql_alpha is given twice"):
        study.train(CQL(cql_alpha=5), cql_alpha=3)


def test_e2_evaluate_keeps_every_model_under_its_own_name_whatever_came_last(run):
    run.train("iql", iql_beta=1)
    before = run.evaluate().models
    later = run.train("iql", iql_beta=9)
    assert run.evaluate().models == before | {"iql-smdp-2": later.folder.name}


def test_e3_other_code_trains_again(run, monkeypatch):
    first = run.train("bc")
    monkeypatch.setattr(train, "code_digest", lambda: "another")
    assert run.train("bc").name == run.evaluate().cloning["model"] == "bc-2"
    assert run.models["bc"] == first.folder


def test_e4_e5_the_report_gives_each_model_its_own_settings_and_says_what_was_repeated(run):
    run.train("bc", hidden=16, learning_rate=0.0123)
    results = run.evaluate(seeds=2)
    page = " ".join(run.report().read_text().split())
    assert "<dt>training.learning_rate</dt><dd>0.0123</dd>" in page.partition("The model bc")[2]
    assert (results.training_seeds, len(results.values_by_seed["bc"])) == ({"bc": 1}, 2)
    run.train("bc", hidden=16, learning_rate=0.0123, seeds=2)
    assert run.evaluate().training_seeds == {"bc": 2}


def test_the_command_line_adds_a_function_and_another_run_s_model(run, titrant, tmp_path, monkeypatch, format_1):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "ward_rule.py").write_text("def wait(states):\n    return [0] * len(states)\n")
    (tmp_path / "quick.yml").write_text(run.config.model_dump_json())
    with pytest.raises(TitrantError, match="with `features: paper`"):
        run.add_policy("old", next(format_1.glob("run/models/rql-*")))
    other = shutil.move(run.train("rql").folder, tmp_path / "theirs")
    policies = ["--policy", "wait=ward_rule:wait", "--policy", f"theirs={other}"]
    assert titrant("evaluate", run.folder, *policies, "--config", "quick.yml")[0] == 0
    truth = json.loads((run.folder / "results.json").read_text())["truth"]
    assert truth["wait"] == truth["maintain"] != truth["theirs"]
    assert "Cannot import nowhere:f" in titrant("evaluate", run.folder, "--policy", "x=nowhere:f")[0]
    assert "NAME=" in titrant("evaluate", run.folder, "--policy", "ward_rule:wait")[0]


def test_a_query_leaves_the_user_s_own_connection_as_it_was(run):
    with duckdb.connect(run.folder / "warehouse.duckdb", read_only=True) as mine:
        assert len(run.sql("from actions")) == len(run.table("actions")) == 16
        assert mine.sql("select current_setting('enable_external_access')").fetchall() == [(True,)]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda run: package.open(run.folder / "absent"), "no warehouse"),
        (lambda run: package.open(run, {"vars": {"reward": "guideline_band"}}), "not built with"),
        (lambda run: package.simulate(100, "hospital"), "folder first"),
        (lambda run: package.load_model(run.folder), "not a model's folder"),
        (lambda run: run.table("decision"), "decisions"),
        (lambda run: run.train("dqn"), "Choose bc, cql, iql, rql"),
        (lambda run: run.train("iql", cql_alpha=3), "this algorithm has no setting"),
        (lambda run: run.train("iql", epoch=3), "Did you mean epochs"),
        (lambda run: run.train("iql", encoder="lstm"), "Choose"),
        (lambda run: run.train(dict), "subclass of titrant.Algorithm"),
        (lambda run: run.train("bc")({"glucose_mg_dl": 180}), "titrant.Bedside"),
        (lambda run: protocol({"glucose_mg_dl": 180}), "titrant.Bedside"),
        (lambda run: run.add_policy("x", {"a": 1}), "A policy is a function"),
        (lambda run: run.model("nobody"), "no trained model named"),
        (lambda run: run.results, "No policy has been evaluated"),
        (lambda run: package.evaluate(run, "protocol"), "not a model's folder"),
        (lambda run: package.rollout(protocol, 10, "icu"), "A world is"),
        (lambda run: Simulation("absent.yml"), "Cannot read"),
        (lambda run: package.simulate(run.folder / "hospital", 2e1), "whole number"),
        (lambda run: package.build("DIR", run.folder, vars="reward: magni"), "vars: Input should be a valid dict"),
        (lambda run: package.rollout(protocol, 10, rules=run), "run.dataset.rules"),
        (lambda run: package.open(run, {"cql_alpha": 5}), "names at this level are seed"),
        (lambda run: run.evaluate("soft"), "no estimator 'soft'"),
        (lambda run: run.add_policy("x", lambda states: states.rate > 1), "as an integer"),
        (lambda run: Simulation(Scenario(), "RUN"), "model=PATH"),
        (lambda run: fit("absent"), "no run or schema"),
    ],
)
def test_a_natural_mistake_gets_a_message(run, mistake, message):
    with pytest.raises(TitrantError, match=message):
        mistake(run)


def test_every_public_name_loads_and_importing_the_package_loads_nothing_heavy():
    assert all(getattr(package, name) for name in dir(package))
    script = "import sys, titrant; titrant.Bedside; print({'torch', 'duckdb', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_discounts_that_make_death_cheap_are_refused(run):
    with duckdb.connect(run.folder / "warehouse.duckdb") as database:
        database.execute("update rule_settings set value = 'magni_per_hour' where name = 'reward'")
    with pytest.raises(TitrantError, match="death would earn more"):
        run.train("iql", per_minute=0.99999)
