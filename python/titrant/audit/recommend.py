"""What a policy would do for one patient whose readings and rates were typed in."""

from pathlib import Path
from typing import Any

from titrant.audit.case import Case
from titrant.audit.reasons import reasons
from titrant.core.origin import Origin
from titrant.core.run import Run
from titrant.policies.trained import Trained
from titrant.presentation.render import as_text
from titrant.tensors.dataset import Dataset
from titrant.tensors.export import with_tensors
from titrant.tensors.states import Policy

_STAND_INS = {
    "age_years": (65, "an age of 65"),
    "is_female": (None, "an unknown sex"),
    "weight_kg": (80, "a weight of 80 kg"),
}


def recommend(name: str, policy: Policy, chart: Path, run: Run | None, person: dict[str, Any]) -> str:
    assumed = {key: _STAND_INS[key] for key, value in person.items() if value is None}
    case = Case.typed(chart, person | {key: value for key, (value, _) in assumed.items()})
    origin = Origin.of(policy.settings) if isinstance(policy, Trained) else None
    if isinstance(policy, Trained) and not run and (own := Run(policy.folder.resolve().parents[1])).tensors.exists():
        run = own
    records = Dataset.read(with_tensors(run).tensors, with_events=False) if run else None
    if records and isinstance(policy, Trained):
        policy.rules.refuse_other_actions(records.rules, f"The model {name}")
    rules = policy.rules if isinstance(policy, Trained) else records and records.rules
    return as_text(
        "terminal/recommend.txt",
        name=name,
        found=reasons(policy, case, rules or None, records),
        assumed=[words for _, words in assumed.values()],
        origin=records.origin if records and origin in (None, Origin.REAL) else origin,
    )
