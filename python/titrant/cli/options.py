"""Arguments that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from titrant.core.choices import Source, Target
from titrant.core.errors import TitrantError

if TYPE_CHECKING:
    from titrant.api import Study
    from titrant.core.config import StudyConfig

RunFolder = Annotated[Path, Argument(metavar="RUN", help="The study's folder.")]
Data = Annotated[Path | None, Option(metavar="DIR", help="The folder of a source's files.")]
Kind = Annotated[Source | None, Option(help="What the files of --data are.  [default: mimic-iv]")]
Files = Annotated[Path | None, Option("--mimic", metavar="DIR", help="The same as --data DIR --source mimic-iv.")]
Engine = Annotated[Target, Option(help="The SQL engine.")]
Schemas = Annotated[str | None, Option(metavar="A,B", help="On Spark, read the catalog's tables instead of files.")]
Profiles = Annotated[Path | None, Option(metavar="DIR", help="On Spark, the folder of a profiles.yml of your own.")]
Out = Annotated[Path, Option(metavar="RUN", help="The folder for everything that the study makes.")]
Vars = Annotated[str | None, Option("--vars", metavar="YAML", help="dbt vars, such as '{rules: published}'.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings. Options win over it.")]
Force = Annotated[bool, Option("--force", help="Replace a file that this command did not write.")]
Seed = Annotated[int | None, Option(help="Sets every random choice.  [default: 0]")]
Seeds = Annotated[int | None, Option(help="Repeat training with this many seeds, to show the spread.  [default: 1]")]
Epochs = Annotated[int | None, Option(help="Train for exactly this many epochs instead of stopping early.")]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="How a network reads the chart: episode, paper, or module:Class.  [default: episode]"),
]


def study_config(file: Path | None, variables: str | None = None, **options: Any) -> "StudyConfig":
    """Lay the options over the file. An option that was not given is None."""
    from titrant.core.config import StudyConfig, parse_mapping, read_settings

    config = read_settings(StudyConfig, file, {}).changed(**options)
    return config.model_copy(update={"vars": config.vars | parse_mapping(variables or "", "--vars")})


def with_source(
    config: "StudyConfig", data: Path | None, source: Source | None, mimic: Path | None
) -> tuple[Path | None, "StudyConfig"]:
    """Return the folder of files, and the settings with its source among their vars."""
    if mimic and (data or source not in (None, Source.MIMIC_IV)):
        raise TitrantError("--mimic DIR means --data DIR --source mimic-iv. Give one or the other.")
    # The default is left unsaid, so that dbt's cache of the parsed project is shared with builds that never say it.
    named = {"source": source.value} if source and (source != Source.MIMIC_IV or "source" in config.vars) else {}
    return data or mimic, config.model_copy(update={"vars": config.vars | named})


def opened(folder: Path, file: Path | None, **options: Any) -> "Study":
    from titrant.api import Study

    return Study(folder, study_config(file, **options))


def plugin(reference: str | None) -> Any:
    """Return a built-in's name as it is, and load `module:name` or `file.py:name`."""
    from titrant.core.plugins import from_command_line

    return from_command_line(reference) if reference and ":" in reference else reference


def policy_from(source: str) -> Any:
    """A path or a name stays as it is, and `module:function` is loaded."""
    return source if Path(source).exists() or source.lower().endswith(".csv") else plugin(source)
