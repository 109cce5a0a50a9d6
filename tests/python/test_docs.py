"""Runs every command and every piece of Python in the README and docs, in order, on a small simulated hospital."""

import hashlib
import re
import shlex
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
import yaml

import titrant as package
from awkward_tables import write_awkward
from titrant.core.config import StudyConfig, read_settings
from titrant.scenarios import Scenario, Simulation
from titrant.scenarios.source import Schema
from titrant.simulator.config import SimulatorConfig
from titrant.simulator.files.writer import write_hospital
from titrant.study.sweep import SweepConfig
from titrant.warehouse.project import PROJECT_DIR
from titrant.warehouse.variables import resolve_variables

# Their commands take long, and have tests of their own.
SLOW_PAGES = (
    "README.md",
    "calibration.md",
    "exchange.md",
    "simulator.md",
    "dosing-tables.md",
    "recommendation.md",
    "scenarios.md",
    "speed.md",
)
PAGES = [PROJECT_DIR / "README.md", *sorted(PROJECT_DIR.glob("docs/*.md"))]
QUICK_STUDY = {"training": {"epochs": 1, "hidden": 8}, "evaluation": {"resamples": 100, "truth_patients": 8}}
QUICKLY = ["--config", "quick-study.yml"]
# What makes each command small. Of an option given twice, the later counts.
SMALLER = {
    **dict.fromkeys(("run", "train", "evaluate", "distill", "validate"), QUICKLY),
    "compare-encoders": [*QUICKLY, "--seeds", "1"],
    "simulate": ["--patients", "30"],
    "fit": ["--updates", "4"],
    "sample": ["--patients", "40"],
    "calibrate": ["--config", "quick-calibration.yml"],
    "benchmarks/learned_scenarios.py": ["--patients", "60", "--updates", "2", "--environment", "css"],
    "benchmarks/commands.py": ["--patients", "30", "--only", "build", "--only", "export", "--only", "explain"],
    "benchmarks/throughput.py": ["--seconds", "0.01"],
}


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [(language, text) for language, text in found if language in languages]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with MIMIC-IV files in DIR, and the address at which a local server offers them as the demo."""
    folder = tmp_path_factory.mktemp("desk")
    write_hospital(folder / "DIR", 40, SimulatorConfig())
    calibration = {
        "datasets": 1,
        "repeats": 0,
        "without_room": 0,
        "patients": 30,
        "truth_patients": 100,
        "study": QUICK_STUDY,
    }
    (folder / "quick-study.yml").write_text(yaml.safe_dump(QUICK_STUDY))
    (folder / "quick-calibration.yml").write_text(yaml.safe_dump(calibration))
    write_awkward(folder / "TABLES")
    # The files that the docs ask the reader to type.
    (folder / "examples").symlink_to(PROJECT_DIR / "examples")
    sweep = yaml.safe_load(blocks(PROJECT_DIR / "docs/recommendation.md", "yaml")[-1][1])
    (folder / "sweep.yml").write_text(yaml.safe_dump(QUICK_STUDY | sweep | {"seeds": 1}))
    (folder / "chart.csv").write_text(blocks(PROJECT_DIR / "docs/dosing-tables.md", "text")[-1][1])
    (folder / "DIR/LICENSE.txt").write_text("simulated")
    files = [file for file in (folder / "DIR").rglob("*") if file.is_file()]
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()} {file.relative_to(folder / 'DIR')}\n" for file in files)
    (folder / "DIR/SHA256SUMS.txt").write_text("".join(sums))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "DIR")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def quick_by_default(kind, given, overrides):
    return read_settings(kind, given or (QUICK_STUDY if kind is StudyConfig else None), overrides)


@pytest.fixture
def shell(desk, titrant, monkeypatch, small_ready_made):
    folder, url = desk
    monkeypatch.chdir(folder)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("titrant.api.read_settings", quick_by_default)
    # UMAP takes a minute to compile, and has a test of its own.
    first_two = SimpleNamespace(fit_transform=lambda hidden: hidden[:, :2].copy())
    monkeypatch.setitem(sys.modules, "umap", SimpleNamespace(UMAP=lambda **_: first_two))

    def run_line(line):
        if "_ID" in line:
            decisions = package.load("RUN").decisions
            line = re.sub("(DECISION|EPISODE)_ID", lambda name: str(decisions[name[0].lower()][0]), line)
        program, name, *rest = shlex.split(line, comments=True)
        rest += ["--url", url] if name == "fetch-demo" else SMALLER.get(rest[0] if name == "scenario" else name, [])
        if "OTHER_RUN --seed" in line:  # A second whole study would show nothing new.
            shutil.copytree("RUN", "OTHER_RUN")
        elif program == "make":
            # `make test` is what runs this test. Of `make demo`, all but the install is run here.
            recipe = subprocess.check_output(["make", "--dry-run", name], cwd=PROJECT_DIR, text=True).splitlines()
            for step in (step for step in recipe if step.startswith(".venv/bin/titrant")):
                run_line(step.removeprefix(".venv/bin/"))
        elif program == "python":
            assert "FAILED" not in subprocess.check_output([sys.executable, PROJECT_DIR / name, *rest], text=True)
        else:
            assert (program, titrant(name, *rest)[0]) == ("titrant", 0), line

    if not (folder / "RUN").exists():
        run_line("titrant run --mimic DIR --out RUN")
    return run_line


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in SLOW_PAGES))
        for page in PAGES
        if blocks(page, "sh", "python")
    ],
)
def test_every_example_runs(page, shell):
    names = {"__name__": "__main__"}
    for language, text in blocks(page, "sh", "python"):
        if language == "python":
            exec(text.replace("patients=2000", "patients=40"), names)
        else:
            for line in text.splitlines():
                shell(line)


def test_every_example_of_settings_is_valid_and_the_defaults_shown_are_the_defaults(small_ready_made):
    for page in PAGES:
        for _, text in blocks(page, "yaml"):
            if page.name == "simulator.md":
                SimulatorConfig.model_validate(yaml.safe_load(text))
            elif page.name == "scenarios.md":
                settings = yaml.safe_load(text)
                Schema(**settings) if "table" in settings else Simulation(Scenario(**settings)).sample(2)
            elif "sweep:" in text:
                SweepConfig.model_validate(yaml.safe_load(text))
            else:
                config = StudyConfig.model_validate(yaml.safe_load(text))
                resolve_variables(config.vars)
                assert page.name not in ("training.md", "recommendation.md") or config == StudyConfig()


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
