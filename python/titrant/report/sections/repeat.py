"""What someone needs to repeat the run."""

import json
from collections.abc import Iterator, Mapping

from titrant.report import provenance
from titrant.report.blocks import Block, Listing, Missing, MissingError
from titrant.report.disclosure import without_identifiers
from titrant.report.material import Material


def repeat(material: Material) -> Iterator[Block]:
    yield _listing("Rules (dbt vars)", material.rules)
    try:
        study = {name: value for name, value in material.results["settings"].items() if name not in ("vars", "report")}
        yield _listing("Seed and settings of the evaluation", provenance.flattened(study))
    except MissingError as error:
        yield Missing(str(error))
    if material.is_simulated:
        yield _listing("The simulated hospital", provenance.flattened(json.loads(material.build_info["simulated"])))
    yield Listing("This report", provenance.flattened({"report": material.settings.model_dump()}))
    yield Listing("Versions installed when this report was made", provenance.versions())
    yield Listing("SHA-256 of the source files", provenance.checksums(material), is_wide=True)


def _listing(title: str, settings: Mapping[str, str]) -> Listing:
    return Listing(title, {name: without_identifiers(value) for name, value in settings.items()})
