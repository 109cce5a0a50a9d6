"""Reads one episode's course from the warehouse."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby
from math import nan
from operator import itemgetter

from titrant.audit.results import add_views
from titrant.core.errors import TitrantError
from titrant.core.origin import Origin
from titrant.core.rules import INSULIN_RATE
from titrant.core.run import Run
from titrant.evaluation.stored import read_results
from titrant.presentation.wording import policy_name
from titrant.warehouse.reader import Row, open_warehouse


@dataclass(frozen=True)
class Course:
    episode: Row
    decisions: list[Row]
    windows: list[Row]
    """Of every check, whether or not it is a decision."""
    doses: dict[str, list[Row]]
    """Insulin, feeds and dextrose as given, by feature."""
    recommendations: dict[str, dict[int, Row]]
    """By policy and decision_id."""
    action_names: dict[int, str]
    settings: dict[str, str]
    origin: Origin
    notes: list[str]

    def hour(self, time: datetime) -> float:
        """Return the hours since the episode's first decision."""
        return (time - self.decisions[0]["decision_time"]) / timedelta(hours=1)

    def given_after(self, row: Row) -> list[str]:
        """Return the injections and boluses of dextrose from this decision until the next, or for an hour."""
        start = row["decision_time"]
        later = (each["decision_time"] for each in self.decisions if each["decision_time"] > start)
        end = next(later, start + timedelta(hours=1))
        return [
            f"{feature.removesuffix(' bolus').replace('_', ' ')}: {dose['raw_value']:g} {dose['unit']}"
            for feature, doses in self.doses.items()
            if feature.endswith("bolus")
            for dose in doses
            if start <= dose["event_time"] < end
        ]

    def between(self, first_hour: float, last_hour: float) -> list[Row]:
        return [row for row in self.decisions if first_hour <= self.hour(row["decision_time"]) <= last_hour]


def read_course(run: Run, episode_id: int, policies: Sequence[str] = ()) -> Course:
    """With no `policies`, take the one that leads the run's results."""
    with open_warehouse(run) as warehouse:
        find = partial(warehouse.find, episode_id=episode_id)
        if not (decisions := sorted(find("decisions"), key=itemgetter("step"))):
            raise TitrantError("This run has no episode with that episode_id.")
        windows = [row for row in find("decision_windows") if row["opens_at"]]
        notes = [add_views(warehouse, run), None if windows else "This run does not record the windows."]
        recommendations: dict[str, dict[int, Row]] = {}
        for row in warehouse.rows(
            "current_recommendations", f"decision_id in {[each['decision_id'] for each in decisions]}"
        ):
            recommendations.setdefault(row["policy"], {})[row["decision_id"]] = row
        warehouse.give(subject_id=(subject_id := decisions[0]["subject_id"]))
        doses = {name: list(rows) for name, rows in groupby(warehouse.rows("explain_doses"), itemgetter("feature"))}
        if any(row.get("is_truncated") for row in decisions) and "imported" not in warehouse.build_info:
            [insulin] = warehouse.rows("feature_rules", f"feature = '{INSULIN_RATE}'")
            rates = warehouse.find("merged_rates", subject_id=subject_id, feature_code=insulin["code"])
            rates.sort(key=itemgetter("event_time"))
            doses[INSULIN_RATE] = [row | {"raw_value": nan if row["rate"] is None else row["rate"]} for row in rates]
        return Course(
            find("episodes")[0],
            decisions,
            windows,
            doses,
            {name: recommendations[name] for name in _wanted(run, policies, [*recommendations])},
            warehouse.action_names,
            warehouse.settings,
            warehouse.origin,
            [note for note in notes if note],
        )


def _wanted(run: Run, policies: Sequence[str], evaluated: list[str]) -> Sequence[str]:
    codes = {policy_name(name): name for name in evaluated} | {name: name for name in evaluated}
    policies = [codes.get(name, name) for name in policies]
    if unknown := sorted({*policies} - {*evaluated, "all"}):
        known = ", ".join(sorted(evaluated)) or "none"
        raise TitrantError(f"This run has not evaluated {', '.join(unknown)}. It has evaluated: {known}.")
    if policies and "all" not in policies:
        return policies
    leading = None
    with suppress(TitrantError):
        leading = None if policies else read_results(run.results).leading_policy
    return [name for name in evaluated if name == leading] or sorted(evaluated)
