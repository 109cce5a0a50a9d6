"""The run's counts and Tables 1 and A2 beside the paper's, for the report and for `titrant verify`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from titrant.report.blocks import Table
from titrant.report.disclosure import HIDDEN, Disclosure
from titrant.report.material import Material, Row
from titrant.report.wording import NOT_DEFINED, capitalised

NOT_RECORDED = "not recorded"
EQUAL, CLOSE, DIFFERS, NOT_COMPARED = "equal", "close", "differs", "not compared"
_SECTIONS_THAT_ADD_UP = ("Sex", "Admission", "Ethnicity")


@dataclass(frozen=True)
class Line:
    section: str
    measure: str
    ours: str
    paper: str
    verdict: str


def cohort_lines(material: Material, paper_table: str) -> Iterator[Line]:
    rows = material.rows("select * from report_cohort where paper_table = $name order by place", name=paper_table)
    for section, grouped in groupby(rows, lambda row: row["section"]):
        members = list(grouped)
        counts = [row["patients"] or 0 for row in members]
        adds_up = section in _SECTIONS_THAT_ADD_UP
        withheld = material.disclosure.hidden_parts(counts) if adds_up else [False] * len(members)
        for row, is_withheld in zip(members, withheld, strict=True):
            ours, is_shown = _cohort_cell(row, is_withheld, material.disclosure)
            digits, suffix = (0, "") if section == "Size" else (1, "" if section == "Mean" else "%")
            yield Line(
                section,
                _label(row["measure"]),
                ours,
                f"{row['paper_value']:,.{digits}f}{suffix}",
                _verdict(row, digits) if is_shown else NOT_COMPARED,
            )


def _cohort_cell(row: Row, is_withheld: bool, disclosure: Disclosure) -> tuple[str, bool]:
    """Return the text, and whether it gives the value."""
    if row["value"] is None:
        return NOT_RECORDED, False
    if row["section"] == "Size":
        return disclosure.count(row["value"]), not disclosure.is_small(row["value"])
    if row["out_of"] < disclosure.smallest:
        return HIDDEN, False
    if row["section"] == "Mean":
        return f"{row['value']:.1f}", True
    is_hidden = disclosure.hides_share(row["patients"], row["out_of"])
    if is_withheld and not is_hidden:
        return HIDDEN, False
    return disclosure.share(row["patients"], row["out_of"]), not is_hidden


def _label(measure: str) -> str:
    for kind in ("uncomplicated", "complicated"):
        measure = measure.replace(f"_{kind}", f", {kind}")
    return capitalised(measure.replace("_", " "))


def episode_lines(material: Material) -> Iterator[Line]:
    """An extreme is one patient's own, so it gives way to the most extreme value that enough patients reach."""
    bounds: dict[str, Any] = {
        row["section"]: row for row in material.rows(_SHARED_EXTREMES, smallest=material.disclosure.smallest)
    }
    for row in material.rows("select * from report_episodes order by place"):
        paper = row["paper_value"]
        is_shown = row["section"] in bounds and not material.disclosure.is_small(row["total"])
        ours = _plain(row["value"]) if is_shown else HIDDEN
        if is_shown and (bound := bounds[row["section"]].get(row["measure"], row["value"])) != row["value"]:
            ours = f"{'over' if row['measure'] == 'Maximum' else 'under'} {_plain(bound)}"
        yield Line(
            material.glucose.text(row["section"]),
            row["measure"],
            ours,
            NOT_DEFINED if paper is None else _plain(paper),
            _verdict(row, 1 if paper % 1 else 0) if is_shown and paper is not None else NOT_COMPARED,
        )


_SHARED_EXTREMES = """
    select section, list_sort(list(lowest))[$smallest] as "Minimum",
        list_reverse_sort(list(highest))[$smallest] as "Maximum"
    from (
        select section, min(value) as lowest, max(value) as highest
        from report_episode_measures group by section, subject_id
    )
    group by section having count(*) >= $smallest
"""


def _plain(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _verdict(row: Row, digits: int) -> str:
    """The paper's numbers are rounded, so ours are too."""
    difference = round(abs(round(row["value"], digits) - row["paper_value"]), 6)
    return EQUAL if not difference else CLOSE if difference <= row["tolerance"] else DIFFERS


def as_table(title: str, lines: list[Line], note: str = "", *, with_verdicts: bool = False) -> Table:
    rows: list[list[str]] = []
    for section, members in groupby(lines, lambda line: line.section):
        rows.append([section])
        rows += [[line.measure, line.ours, line.paper, *[line.verdict] * with_verdicts] for line in members]
    return Table(title, ["", "This run", "Paper", *["Verdict"] * with_verdicts], rows, note)
