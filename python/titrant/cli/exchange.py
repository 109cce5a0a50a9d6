"""The commands that take data to and from other tools."""

from titrant.cli.options import Config, RunFolder, study_config


def export(folder: RunFolder, config: Config = None) -> None:
    """Write the warehouse's decisions and events to RUN/tensors."""
    from titrant.cli import display
    from titrant.core.run import Run
    from titrant.tensors import export

    study_config(config)
    with display.progress("Exporting"):
        was_written = export.export(Run(folder))
    display.say(f"{'Wrote' if was_written else 'Already up to date:'} {Run(folder).tensors}")


COMMANDS = {"export": export}
