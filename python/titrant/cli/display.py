"""What the commands print."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from titrant.core.progress import log


def show(template: str, **content: Any) -> None:
    from titrant.presentation.render import as_text

    print(as_text(f"terminal/{template}.txt", **content))


_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(title: str) -> Iterator[None]:
    """Show what the running step last logged: in place on a terminal, and otherwise as a line now and then."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as line:
        task = line.add_task(title)

        class Relay(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                line.update(task, description=record.getMessage())

        def write_lines() -> None:
            written = None
            while not has_ended.wait(_SECONDS_BETWEEN_LINES):
                if written != (written := line.tasks[0].description):
                    print(f"[{line.tasks[0].elapsed:.0f} s] {written}", file=sys.stderr, flush=True)

        has_ended = threading.Event()
        if not console.is_terminal:
            threading.Thread(target=write_lines, daemon=True).start()
        log.setLevel(logging.INFO)
        log.addHandler(relay := Relay())
        try:
            yield
        finally:
            has_ended.set()
            log.removeHandler(relay)
