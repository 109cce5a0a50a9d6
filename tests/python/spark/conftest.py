import os
import shutil

import pytest

# Compiling pays only on more rows than a test has.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
INTERPRETED = "-Dspark.sql.codegen.wholeStage=false -Dspark.sql.codegen.factoryMode=NO_CODEGEN"


@pytest.fixture
def java(monkeypatch, request):
    if not shutil.which("java") and not os.environ.get("CI"):
        pytest.skip("Put Java 17 or later on PATH.")
    is_slow = request.node.get_closest_marker("slow")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_START if is_slow else f"{QUICK_START} {INTERPRETED}")
