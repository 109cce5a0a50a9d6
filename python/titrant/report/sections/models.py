"""The sections on what the networks learned."""

from collections.abc import Iterator

import numpy as np

from titrant.report import figures
from titrant.report.blocks import Block, Missing, MissingError, Paragraph, Picture, Table
from titrant.report.cloning import Cloning
from titrant.report.embedding import MIN_DISTANCE, NEIGHBOURS
from titrant.report.material import Material
from titrant.report.wording import number, policy_name

_MEASURES = {
    "maintain": "Leave the rate (AUROC)",
    "stop": "Stop (AUROC)",
    "decrease": "Decrease (AUROC)",
    "increase": "Increase (AUROC)",
    "change": "Dose error (MAE, units/h)",
}
_DOSE_CHANGE = "Change of rate (units/h)"


def cloning(material: Material) -> Iterator[Block]:
    model = Cloning(material)
    yield Paragraph(
        "A model that can predict the clinicians shows that the chart holds what they act on. An AUROC of 0.5 is "
        "chance and 1 is perfect."
    )
    yield _table(material, model)
    try:
        yield _state_map(material, model)
    except MissingError as error:
        yield Missing(str(error))


def _table(material: Material, model: Cloning) -> Table:
    metrics = model.metrics()
    scores = metrics["auroc"] | {"change": metrics["dose_mae"]}
    kinds = material.rows(
        "select action_kind, count(*) as n from report_decisions where split = 'validation' group by 1"
    )
    cases = dict.fromkeys(_MEASURES, 0) | {row["action_kind"]: row["n"] for row in kinds}
    total, cases["change"] = sum(cases.values()), cases["decrease"] + cases["increase"]
    rows = []
    for paper in material.rows("select measure, value from paper_figures where paper_table = '2' order by place"):
        kind = paper["measure"]
        is_known = scores[kind] is not None and not material.disclosure.hides_share(cases[kind], total)
        rows.append(
            [_MEASURES[kind], number(scores[kind], 3) if is_known else "too few cases", f"{paper['value']:.3f}"]
        )
    patients = material.disclosure.count(material.dataset.patient_count("validation"))
    patients += " here" + ", which is too few to trust these scores" * model.has_few_validation_patients
    return Table(
        "Predicting the clinicians (the paper's table 2)",
        ["", "This run", "Paper"],
        rows,
        f"Both are on validation patients: {patients}. The dose error is over decisions that changed the rate.",
    )


def _state_map(material: Material, model: Cloning) -> Picture:
    decision_ids, grid = model.state_map()
    rows = material.rows(
        "select * from report_decisions where decision_id in (select unnest($ids)) order by decision_id",
        ids=decision_ids.tolist(),
    )

    def means(column: str) -> np.ndarray:
        return grid.means(np.array([row[column] for row in rows], float))

    panels = {
        f"Glucose ({material.glucose.unit})": means("glucose_mg_dl") * material.glucose.scale,
        "Insulin rate (units/h)": means("old_rate"),
        _DOSE_CHANGE: means("rate_change"),
        "Hours left in the episode": means("hours_left"),
    }
    deaths = len({row["subject_id"] for row in rows if row["died_within_28_days"]})
    shows_deaths = deaths >= material.disclosure.smallest
    if shows_deaths:
        panels["Died within 28 days (%)"] = 100 * means("died_within_28_days")
    whose = (
        "all patients, the validation patients being too few"
        if model.has_few_validation_patients
        else "validation patients"
    )
    return Picture(
        "state-map",
        "How the cloning model arranges patients' states (the paper's figure 2)",
        figures.state_maps(panels, centred=_DOSE_CHANGE),
        f"UMAP ({NEIGHBOURS} neighbours, min_dist {MIN_DISTANCE}) of {len(rows):,} decisions of {whose}. States that "
        "the model finds alike lie close together; the axes have no meaning. Each square is a mean over at least "
        f"{material.disclosure.smallest} patients, and sparser squares are blank. "
        + "Too few deaths are recorded to map. " * (not shows_deaths)
        + "Single patients' paths are patient data, and are not shown here.",
    )


def learning(material: Material) -> Iterator[Block]:
    models = {policy_name(policy): settings for policy, (_, settings) in material.policies.items()}
    yield Picture(
        "learning-curves",
        "Training, epoch by epoch",
        figures.learning_curves(models),
        "The dashed line is the epoch that was kept. Each method has its own loss, so the panels cannot be compared.",
    )
    yield Table(
        "The models",
        ["Policy", "Epoch chosen by", "Encoder", "Seed", "Epoch kept"],
        [
            [name, each["epoch_chosen_by"], each["training"]["encoder"], str(each["seed"]), str(each["kept_epoch"])]
            for name, each in models.items()
        ],
        text_columns=(0, 1, 2),
    )
