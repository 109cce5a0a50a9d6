"""What a run holds for its report. Asking for something that it lacks raises MissingError, with the reason."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from titrant.audit.results import add_views
from titrant.core.config import Report
from titrant.core.errors import MissingError, TitrantError
from titrant.core.outcomes import BELOW_70, IN_RANGE
from titrant.core.plugins import MissingCodeError
from titrant.core.rules import SPLITS
from titrant.core.run import Run
from titrant.evaluation.results import LOGGED, Outcome, Results, Spread
from titrant.evaluation.stored import read_results
from titrant.evaluation.traits import patient_traits
from titrant.presentation.disclosure import Disclosure
from titrant.presentation.wording import Glucose
from titrant.study.names import Stored, named_models, newest_clone
from titrant.tensors.dataset import Dataset
from titrant.tensors.export import load
from titrant.warehouse.reader import Row, Warehouse

if TYPE_CHECKING:
    from titrant.report.clone import Clone


@dataclass
class Material:
    run: Run
    warehouse: Warehouse
    settings: Report
    seed: int | None = None
    """For the UMAP. With None it takes the cloning model's."""

    def __post_init__(self) -> None:
        self.hide, self.glucose = Disclosure(self.settings.smallest_count), Glucose(self.settings.glucose_unit)
        self.warehouse.give(smallest_count=self.settings.smallest_count)

    def why_not(self, part: str) -> str | None:
        """Return why the run lacks `results` or `models`, if it does."""
        try:
            getattr(self, part)
        except MissingError as error:
            return str(error)
        return None

    @cached_property
    def dataset(self) -> Dataset:
        try:
            return load(self.run)
        except TitrantError:  # Its message may hold a path, which a shared report should not.
            raise MissingError("No model can be made from this warehouse. `titrant export` says why.") from None

    @cached_property
    def results(self) -> Results:
        if (results := read_results(self.run.results)).dataset != self.dataset.digest:
            raise MissingError(
                "The data changed after the policies were evaluated, so those results are left out. Run `titrant run`."
            )
        return results

    @cached_property
    def outcomes(self) -> dict[str, dict[str, Outcome]]:
        """The results' outcomes, without those that count lows if few episodes have one. Times count nobody."""
        found, episodes = self.results.by_outcome, int(self.dataset.decisions["is_evaluation_start"].sum())
        patients = len(set(self.dataset.decisions["patient"][self.dataset.decisions["is_evaluation_start"]]))
        hidden = [
            name.removeprefix("share_with_a_reading")
            for name, entries in found.items()
            if name.startswith("share_with")
            and self.hide.hides_share(round((entries[LOGGED].value or 0) * episodes), episodes)
        ]
        return {
            name: entries
            for name, entries in found.items()
            if patients >= self.hide.smallest and not ("reading" in name and any(low in name for low in hidden))
        }

    @property
    def judged_policies(self) -> list[str]:
        """The clinicians, and the policies whose time in range and lows are both supported."""
        both = [self.outcomes.get(name, {}) for name in (IN_RANGE, BELOW_70)]
        return [name for name in both[0] if name == LOGGED or all(each[name].supported for each in both)]

    @property
    def safe_by_construction(self) -> list[str]:
        """The policies that cannot but stop insulin at low glucose. A model's folder says what kind it is."""
        barred = [name for name, folder in self.results.models.items() if re.search(r"^rql-|-rule-\w+$", folder)]
        distilled = [f"{name}-table" for name in self.results.by_policy]
        return [*barred, *distilled, "protocol", "never"]

    @cached_property
    def splits(self) -> dict[str, dict[str, Spread]]:
        return {split: patient_traits(self.dataset, split) for split in SPLITS}

    @cached_property
    def models(self) -> dict[str, Stored]:
        """The models of this data by name, each with its first seed."""
        if self.run.models.exists() and (models := named_models(self.run, self.dataset.digest)):
            return {name: seeds[0] for name, seeds in models.items()}
        raise MissingError("No policy has been trained on this data. Run `titrant train` or `titrant run`.")

    @cached_property
    def networks(self) -> dict[str, Stored]:
        if not (networks := {name: each for name, each in self.models.items() if not each.is_rule}):
            raise MissingError("No network has been trained on this data.")
        return networks

    @cached_property
    def clone(self) -> "Clone":
        models = self.models
        from titrant.report.clone import Clone

        if not (name := newest_clone(models.items())):
            raise MissingError("No cloning model has been trained on this data. Run `titrant train --algo bc`.")
        try:
            return Clone(name, models[name].folder, self.dataset, self.hide.smallest, self.seed)
        except MissingCodeError:  # Its message may hold a path.
            raise MissingError(f"The encoder of {name} is not titrant's own. Put its code on PYTHONPATH.") from None

    @cached_property
    def dose_responses(self) -> list[Row]:
        if caveat := self.why_not("results") or add_views(self.warehouse, self.run):
            raise MissingError(caveat)
        if not (cells := self.warehouse.rows("export_dose_responses")):
            raise MissingError(
                f"There are too few patients to show doses: no glucose and trend is shared by {self.hide.smallest}."
            )
        return cells
