"""Reads one episode's course from the warehouse."""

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

    def between(self, first_hour: float, last_hour: float) -> list[Row]:
        return [row for row in self.decisions if first_hour <= self.hour(row["decision_time"]) <= last_hour]


def read_course(run: Run, episode_id: int) -> Course:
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
            rates = sorted(warehouse.find("merged_rates", subject_id=subject_id), key=itemgetter("event_time"))
            doses[INSULIN_RATE] = [row | {"raw_value": nan if row["rate"] is None else row["rate"]} for row in rates]
        return Course(
            find("episodes")[0],
            decisions,
            windows,
            doses,
            dict(sorted(recommendations.items())),
            warehouse.action_names,
            warehouse.settings,
            warehouse.origin,
            [note for note in notes if note],
        )
