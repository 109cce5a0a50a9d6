"""Runs that are built once for all tests and pytest-xdist workers, and ways to use the product as a person does."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from titrant.cli import main
from titrant.core.run import Run
from titrant.warehouse.build import build

# Compiling pays only on more rows than a test has. The quick compiler's own cache is too small for a whole build.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
INTERPRETED = "-Dspark.sql.codegen.wholeStage=false -Dspark.sql.codegen.factoryMode=NO_CODEGEN"
MEASURE = """
    onload = () => {
        const lost = [];
        for (const frame of document.querySelectorAll("iframe")) {
            const page = frame.contentDocument.documentElement;
            if (page.scrollWidth > page.clientWidth) lost.push(`${frame.width}: the page`);
            for (const box of page.querySelectorAll(".scrolls")) box.scrollLeft = box.scrollWidth;
            for (const name of page.querySelectorAll("td:first-child, .group span, img.narrow, h2, h3")) {
                const { left, right } = name.getBoundingClientRect();
                if (left < 0 || right > page.clientWidth) lost.push(`${frame.width}: ${name.alt || name.textContent}`);
            }
        }
        document.body.replaceChildren(document.createElement("pre"));
        document.body.firstChild.textContent = JSON.stringify(lost);
    };
"""


@pytest.fixture(scope="session")
def demo_dir():
    if not os.environ.get("MIMIC_DEMO_DIR"):
        pytest.skip("Set MIMIC_DEMO_DIR to the open MIMIC-IV demo.")
    return Path(os.environ["MIMIC_DEMO_DIR"])


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    return folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder


@pytest.fixture(scope="session")
def shared_run(shared_folder):
    """Return a function that builds a named run, or waits for the worker that is building it."""

    def build_once(name, mimic, variables=None):
        run = Run(shared_folder / name)
        with FileLock(shared_folder / f"{name}.lock"):
            # Another worker's test may hold the run's own lock by now, so a finished run is not handed to `build`.
            if not run.warehouse.exists():
                build(mimic, run, variables)
        return run

    return build_once


@pytest.fixture(scope="session")
def demo_run(demo_dir, shared_run):
    return shared_run("demo_run", demo_dir)


@pytest.fixture(scope="session")
def published_demo_run(demo_dir, shared_run):
    return shared_run("published_demo_run", demo_dir, {"rules": "published", "trim_outliers": False})


@pytest.fixture
def titrant(monkeypatch, capsys):
    """Run a command, and return its exit status (or error message) and what it printed to each stream."""
    monkeypatch.setattr("titrant.cli.display._SECONDS_BETWEEN_LINES", 3600)  # Or a slow machine would print more.

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["titrant", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def in_browser(tmp_path):
    """Open a page in Chromium, and return the document as scripts left it and the console's lines."""
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("Put chromium on PATH.")

    def open_page(address):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
        flags += ["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags += [f"--user-data-dir={tempfile.mkdtemp(dir=tmp_path)}", "--virtual-time-budget=2000", "--dump-dom"]
        done = subprocess.run([chromium, *flags, address], capture_output=True, text=True, check=True, timeout=120)
        return done.stdout, [line for line in done.stderr.splitlines() if ":CONSOLE" in line]

    return open_page


@pytest.fixture
def out_of_view(in_browser, tmp_path):
    """Lay pages out for a desk and a phone, scroll every table to its end, and return what cannot then be seen."""

    def measure(*pages):
        frames = [
            f'<iframe width="{width}" srcdoc="{html.escape(page)}"></iframe>' for page in pages for width in (1280, 390)
        ]
        (file := tmp_path / "frames.html").write_text(
            f'<meta charset="utf-8">{"".join(frames)}<script>{MEASURE}</script>'
        )
        return json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", in_browser(file.as_uri())[0], re.S)[1]))

    return measure


@pytest.fixture(scope="session")
def small_ready_made(shared_folder):
    """Make the ready-made scenario models small, and keep them out of the user's cache."""
    from titrant.scenarios import Fitting, ready_made

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TITRANT_CACHE", str(shared_folder / "cache"))
        patch.setattr(ready_made, "PATIENTS", 1000)
        patch.setattr(
            ready_made, "FITTING", Fitting(private=False, updates=100, learning_rate=0.08, shape={"width": 32})
        )
        yield


@pytest.fixture
def java(monkeypatch, request):
    if not shutil.which("java") and not os.environ.get("CI"):
        pytest.skip("Put Java 17 or later on PATH.")
    is_slow = request.node.get_closest_marker("slow")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_START if is_slow else f"{QUICK_START} {INTERPRETED}")


@pytest.fixture
def format_1(tmp_path):
    """A folder of what the first release stored for 24 simulated patients: `run`, `imported` and `answers.json`."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "format-1", filter="data")
    return tmp_path / "format-1"


@pytest.fixture
def steps_of(caplog):
    """Build, and return the steps that the build said it took."""

    def steps(*arguments, **options):
        caplog.clear()
        with caplog.at_level("INFO", "titrant"):
            build(*arguments, **options)
        return caplog.messages

    return steps
