"""Writing a run's data for another tool."""

from pathlib import Path

from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.interop import d3rlpy, meds
from titrant.interop.extras import optional_package
from titrant.interop.folder import Label, replacing_export
from titrant.interop.formats import Format
from titrant.interop.released.writer import write_released
from titrant.tensors.export import load
from titrant.warehouse.marts import open_warehouse


def export_to(run: Run, format: Format, folder: Path) -> None:
    """Write the run's data into a new or empty folder, or over an earlier export."""
    if format != Format.INSULIN4RL:
        optional_package(format)
    with run.locked():
        dataset = load(run)
        if format != Format.D3RLPY and not run.warehouse.exists():
            raise TitrantError(f"The {format} format needs the warehouse, and {run.folder} has only tensors.")
        label = Label(
            format=format,
            simulated=dataset.simulated,
            synthetic=dataset.synthetic,
            rule_settings=dict(dataset.rules.settings),
        )
        with replacing_export(folder, label) as scratch:
            if format == Format.D3RLPY:
                d3rlpy.write_episodes(dataset, scratch)
            else:
                with open_warehouse(run) as database:
                    (meds.write_meds if format == Format.MEDS else write_released)(dataset, database, scratch)
