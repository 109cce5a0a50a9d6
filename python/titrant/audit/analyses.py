"""The ready-made questions in the dbt project's analyses/ folder."""

import difflib
from pathlib import Path

import jinja2

from titrant.audit.records import Records
from titrant.core.errors import TitrantError
from titrant.warehouse.project import PROJECT_DIR


def questions() -> dict[str, str]:
    """Return what each analysis asks, which is its first line, by its name."""
    return {name: file.read_text("utf-8").partition("\n")[0].removeprefix("-- ") for name, file in _files().items()}


def rendered(name: str, records: Records) -> str:
    """Return an analysis as SQL, with the thresholds that the warehouse was built with."""
    files = _files()
    if name not in files:
        close = difflib.get_close_matches(name, files, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`titrant sql RUN` lists them."
        raise TitrantError(f"There is no analysis named {name}. {hint}")

    def ref(table: str) -> str:
        if records.missing(table):
            raise TitrantError(f"The analysis {name} needs the table {table}, which this run lacks.")
        return table

    template = jinja2.Template(files[name].read_text("utf-8"), undefined=jinja2.StrictUndefined)
    try:
        return template.render(ref=ref, rule=records.settings.__getitem__)
    except jinja2.UndefinedError as error:
        raise TitrantError(f"An analysis may use only `ref` and `rule`, and in {name} {error}.") from None
    except KeyError as error:
        raise TitrantError(f"The analysis {name} needs the var {error}, which this warehouse lacks.") from None


def _files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(PROJECT_DIR.glob("analyses/*.sql"))}
