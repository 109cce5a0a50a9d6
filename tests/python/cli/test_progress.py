"""Progress where there is no terminal."""

import time

from titrant.cli import display
from titrant.core.progress import log


def test_a_long_step_writes_each_thing_once_and_a_short_one_nothing(capsys, monkeypatch):
    with display.progress("Quick"):
        log.info("Done at once")
    assert capsys.readouterr() == ("", "")

    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0.01)
    written, deadline = "", time.monotonic() + 30
    with display.progress("Slow"):
        log.info("Training: bc")
        while "Training: bc" not in written and time.monotonic() < deadline:
            time.sleep(0.05)
            written += capsys.readouterr().err
        time.sleep(0.05)
    assert (written + capsys.readouterr().err).count("s] Training: bc\n") == 1
