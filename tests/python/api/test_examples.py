"""The files in examples/, used as their docstrings say."""

import ast
import json
import subprocess
import sys

import pytest

import another_simulator
import titrant as package
from titrant.policies import never_treat, protocol
from titrant.warehouse.project import PROJECT_DIR

EXAMPLES = PROJECT_DIR / "examples"


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.py")), ids=lambda file: file.stem)
def test_an_example_imports_only_public_names(file):
    public = {"titrant": package.__all__, "titrant.policies": sys.modules["titrant.policies"].__all__}
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            assert not any(each.name.startswith("titrant.") for each in node.names)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "titrant":
            assert node.attr in public["titrant"]
        if isinstance(node, ast.ImportFrom) and node.module.startswith("titrant"):
            assert {each.name for each in node.names} <= set(public[node.module])


@pytest.mark.slow
def test_bcq_and_the_transformer_appear_by_name_everywhere(run, titrant, tmp_path):
    (quick := tmp_path / "quick.yml").write_text(run.config.model_dump_json())
    bcq, transformer = f"{EXAMPLES}/discrete_bcq.py:DiscreteBCQ", f"{EXAMPLES}/transformer_encoder.py:Transformer"
    assert titrant("train", run.folder, "--algo", bcq, "--name", "bcq", "--config", quick)[0] == 0
    assert (
        titrant(
            "train", run.folder, "--algo", "iql", "--encoder", transformer, "--name", "attentive", "--config", quick
        )[0]
        == 0
    )
    # Another process, which cannot import the examples.
    subprocess.run(
        [sys.executable, "-m", "titrant", "evaluate", run.folder, "--config", quick], check=True, cwd=tmp_path
    )

    results, page = json.loads((run.folder / "results.json").read_text()), run.report().read_text()
    explained = run.explain(run.table("decisions")["decision_id"][0].as_py())
    for name in ("bcq", "attentive"):
        assert {entry["estimator"] for entry in results["values"] if entry["policy"] == name} == {
            "fqe",
            "wis",
            "pdis",
            "wdr",
        }
        assert results["truth"][name]["standard_error"] > 0
        assert f"<td>{name}</td>" in page
        assert f"\n  {name} " in explained
    assert "Batch-constrained Q-learning, which" in page
    assert "transformer_encoder:Transformer" in page


def test_another_simulator_is_treated_through_the_bedside(run):
    treated, untreated = (another_simulator.treat(policy, 20, 24)[-600:] for policy in (protocol, never_treat))
    assert 100 < treated.mean() < 180 < 300 < untreated.mean()
    assert another_simulator.treat(run.train("iql"), 5, 3).shape == (180, 5)
