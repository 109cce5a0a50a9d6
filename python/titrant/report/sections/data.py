"""The sections on the patients and their records."""

from collections.abc import Iterator

from titrant.core.rules import SPLITS
from titrant.report import figures
from titrant.report.blocks import Block, MissingError, Paragraph, Picture, Table
from titrant.report.comparison import as_table, cohort_lines, episode_lines
from titrant.report.disclosure import without_identifiers
from titrant.report.material import Material, Row
from titrant.report.wording import capitalised, number

_LIMITS = {
    "changes outside windows": ("Rate changes that answer no check", "They are no decision, so no model learns them."),
    "falls to zero outside windows": ("Stops that answer no check", "A stop made between checks gets no label."),
    "steps with an unlabelled change": (
        "Steps in which the rate also changed between checks",
        "The next glucose is still credited to the labelled action.",
    ),
    "episodes that end in death": ("Episodes that end in death", "The paper's reward gives death no penalty."),
    "windows with a bolus": ("Decisions with an insulin bolus", "The bolus acts on glucose but is part of no action."),
    "dropped changes that are decreases": (
        "Changes dropped for their size that were decreases",
        "The limit on size can remove urgent cuts in insulin.",
    ),
    "boluses under the skin": (
        "Insulin boluses that were subcutaneous",
        "The paper's features do not tell them from intravenous ones.",
    ),
}


def attrition(material: Material) -> Iterator[Block]:
    steps = material.rows("select * from attrition order by step")
    if not steps:
        raise MissingError("This run does not record who was left out.")
    left: list[list[str]] = [[] for _ in steps]
    lost: list[list[str]] = [[] for _ in steps]
    for column, unit in {"patients": "patients", "episodes": "episodes", "decisions": "checks"}.items():
        known = [place for place, step in enumerate(steps) if step[column] is not None]
        shown = material.disclosure.dwindling([steps[place][column] for place in known])
        for place, (remaining, loss) in zip(known, shown, strict=False):
            left[place].append(f"{remaining} {unit}")
            lost[place] += [f"{loss} {unit}"] * (loss != "0")
    stages = [
        figures.Stage(
            capitalised(without_identifiers(step["description"])),
            ",  ".join(remaining),
            "Left out: " + ",\n".join(loss) if loss else "",
        )
        for step, remaining, loss in zip(steps, left, lost, strict=True)
    ]
    yield Picture(
        "consort",
        "From the database to the decisions (the paper's figure 1)",
        figures.consort(stages),
        "Each check left at the end is a decision. A range stands for a count that would give a small one away.",
    )
    patients = {row["split"]: row["n"] for row in material.rows("select split, count(*) as n from cohort group by 1")}
    counts = material.disclosure.parts([patients.get(split, 0) for split in SPLITS])
    yield Table("Patients in each split", [*map(capitalised, SPLITS)], [counts], text_columns=())


def cohort(material: Material) -> Iterator[Block]:
    yield as_table(
        "Size, demographics and comorbidities (the paper's table 1)",
        [*cohort_lines(material, "counts"), *cohort_lines(material, "1")],
        "Each patient counts once, as at the first episode. Survival is from the last decision. The paper's cohort is "
        "the whole of MIMIC-IV 3.1 under its own rules."
        + " The simulator was tuned to the paper, so a likeness here proves nothing."
        * material.is_simulated,
    )


def episodes(material: Material) -> Iterator[Block]:
    lines = list(episode_lines(material))
    measures = list(dict.fromkeys(line.measure for line in lines))
    rows: list[list[str]] = []
    for section in dict.fromkeys(line.section for line in lines):
        members = [line for line in lines if line.section == section]
        rows += [
            [section],
            ["This run", *(each.ours for each in members)],
            ["Paper", *(each.paper for each in members)],
        ]
    yield Table(
        "Per episode (the paper's table A2)",
        ["", *measures],
        rows,
        "Duration runs from the first decision to the last. An extreme that is not shared by "
        f"{material.disclosure.smallest} patients is given as a bound.",
    )
    panels = {}
    for quantity, labels in {
        "interval": ("Time to the next check", "Minutes"),
        "dose change": ("Changes of rate, stops apart", "Units/h"),
    }.items():
        bars = material.rows("select * from report_histograms where quantity = $name order by centre", name=quantity)
        hidden = material.disclosure.hidden_parts([bar["decisions"] for bar in bars])
        panels[labels] = [bar for bar, is_hidden in zip(bars, hidden, strict=True) if not is_hidden]
    yield Picture(
        "intervals-and-doses",
        "Intervals and dose changes (the paper's figure 3)",
        figures.histograms(panels),
        "A grey bar holds all longer intervals too. Bars that would show a small count are left out.",
    )


def limits(material: Material) -> Iterator[Block]:
    counted: dict[str, Row] = {}
    for view in ("report_limits", "report_source_limits"):
        try:
            counted |= {row["finding"]: row for row in material.rows(f"select * from {view}")}
        except MissingError:
            continue
    rows = [
        [
            what,
            material.disclosure.fraction(counted[finding]["cases"], counted[finding]["out_of"])
            if finding in counted
            else "not recorded",
            why,
        ]
        for finding, (what, why) in _LIMITS.items()
    ]
    yield Table("What the labels miss", ["What", "In this run", "Why it matters"], rows, text_columns=(0, 1, 2))
    if material.rules["reward"] == "magni":
        yield Paragraph("The reward is paid at each check, so checking more often can earn more." + _tails(material))
    if material.rules.get("features") != "extended":
        yield Paragraph("The paper's features leave out hydrocortisone and every insulin but regular insulin.")


def _tails(material: Material) -> str:
    rewards = {row["glucose_mg_dl"]: row["reward"] for row in material.rows("select * from glucose_rewards")}
    low, high = rewards.get(54), rewards.get(250)
    if low is None or high is None:
        return ""
    verdict = ", so it takes a dangerous low more lightly than a common high" * (low > high)
    return material.glucose.text(f" It is {number(low)} at 54 mg/dL and {number(high)} at 250 mg/dL{verdict}.")


def quality(material: Material) -> Iterator[Block]:
    rows = material.rows("select * from data_quality order by source_table, effect, reason")
    if not rows:
        raise MissingError("This run records no source rows as left out.")
    yield Table(
        "Source rows that were left out or are doubtful",
        ["Table", "Reason", "Effect", "Rows"],
        [[row["source_table"], row["reason"], row["effect"], material.disclosure.count(row["rows"])] for row in rows],
        "It covers the wanted items of patients who were given regular insulin in any form.",
        text_columns=(0, 1, 2),
    )
    if warnings := material.build_info.get("warnings"):
        counts = (line.rpartition(": ") for line in warnings.splitlines())
        yield Table(
            "Implausible records that were kept",
            ["Check", "Rows"],
            [[name.replace("_", " "), material.disclosure.count(int(size.split()[0]))] for name, _, size in counts],
        )
