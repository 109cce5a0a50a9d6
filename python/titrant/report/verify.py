"""Sets a build against the numbers that the paper gives for MIMIC-IV 3.1."""

from collections import Counter
from dataclasses import dataclass

from titrant.core.config import Report
from titrant.core.errors import TitrantError
from titrant.core.run import Run
from titrant.report.blocks import MissingError, Table
from titrant.report.comparison import DIFFERS, NOT_COMPARED, as_table, cohort_lines, episode_lines
from titrant.report.material import Material
from titrant.warehouse.marts import open_warehouse
from titrant.warehouse.origin import Origin


@dataclass(frozen=True)
class Verification:
    tables: list[Table]
    verdicts: Counter[str]
    cautions: list[str]
    """Why this run should not be expected to agree."""

    @property
    def agrees(self) -> bool:
        return not self.cautions and not self.verdicts[DIFFERS] and self.verdicts[NOT_COMPARED] < self.verdicts.total()


def verify(run: Run, settings: Report) -> Verification:
    with open_warehouse(run) as database:
        material = Material(run, database, settings)
        try:
            lines = {
                "Counts": list(cohort_lines(material, "counts")),
                "Table 1": list(cohort_lines(material, "1")),
                "Table A2": list(episode_lines(material)),
            }
        except MissingError as error:
            raise TitrantError(f"Cannot verify {run.folder}. {error}") from None
        origin = "" if material.origin is Origin.REAL else f" ({material.origin} patients)"
        return Verification(
            [as_table(title + origin, each, with_verdicts=True) for title, each in lines.items()],
            Counter(line.verdict for each in lines.values() for line in each),
            _cautions(material),
        )


def _cautions(material: Material) -> list[str]:
    cautions = []
    if material.origin is not Origin.REAL:
        cautions.append(f"These patients are {material.origin.description}, and the paper's are those of MIMIC-IV 3.1.")
    if material.rules["rules"] != "published":
        cautions.append("This run does not use the paper's rules. Build it with --vars '{rules: published}'.")
    if material.rules.get("episode_filter"):
        cautions.append("This run has an episode_filter, and the paper has none.")
    [size] = material.rows("select value, paper_value from report_cohort where measure = 'Patients'")
    if material.origin is Origin.REAL and size["value"] < size["paper_value"] / 2:
        cautions.append("This run has under half the paper's patients, so it is not the whole of MIMIC-IV 3.1.")
    return cautions
