"""Runs a calibration's hospitals side by side, keeps each as it finishes, and writes calibration.json."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config

from titrant.calibration.hospital import study_hospital
from titrant.calibration.plan import MAIN, NO_ROOM, CalibrationConfig, Condition, conditions
from titrant.calibration.summary import findings, recommendations
from titrant.core.files import fingerprint, write_json
from titrant.core.outcomes import IN_RANGE
from titrant.core.outputs import CALIBRATION, guard
from titrant.core.plugins import code_digest
from titrant.core.progress import log
from titrant.core.run import Run
from titrant.evaluation.results import TRIAL
from titrant.policies import Feedback
from titrant.study.train import refuse_unknown_settings
from titrant.warehouse.project import project_digest

_MOST_WORKERS = 8


def calibrate(folder: Path, config: CalibrationConfig) -> dict[str, Any]:
    main = range(1000 * config.seed, 1000 * config.seed + config.datasets)
    seeds = {each.name: main if each.name == MAIN else main[: config.repeats] for each in conditions(config)}
    work = [(condition, seed) for condition in conditions(config) for seed in seeds[condition.name]]
    guard(folder / "calibration.json", CALIBRATION)
    refuse_unknown_settings(Run(folder), config.study.training)
    Run(folder).create()
    with Run(folder).locked(), parallel_config("loky", inner_max_num_threads=1):
        workers = Parallel(min(cpu_count(), _MOST_WORKERS), return_as="generator_unordered")

        def study(work: list[tuple[Condition, int]], title: str) -> None:
            for done, _ in enumerate(workers(delayed(_kept)(folder, config, *each) for each in work), start=1):
                log.info("%s: %d of %d done", title, done, len(work))

        study(work, "Calibrating")
        followed = [
            (_following(_kept(folder, config, Condition(MAIN), seed)), seed) for seed in main[: config.without_room]
        ]
        study(followed, "Calibrating where there is no room to do better")
        found = {
            each.name: findings({seed: _kept(folder, config, each, seed) for seed in seeds[each.name]})
            for each in conditions(config)
        }
        calibration = {
            "simulated": True,
            "recommended": TRIAL,
            "estimates": found[MAIN].pop("estimates"),
            "conditions": found,
            "recommendations": recommendations([_kept(folder, config, Condition(MAIN), seed) for seed in main]),
            "without_room": {
                "hospitals": len(followed),
                "gains_claimed": sum(bool(_kept(folder, config, *each)["recommended_policy"]) for each in followed),
            },
            "settings": config.model_dump(mode="json"),
        }
        write_json(folder / "calibration.json", calibration)
    return calibration


def _following(hospital: dict[str, Any]) -> Condition:
    """The best policy that there is: the recommended rule, or else the one with the most time in range."""
    rules, truth = hospital["rules"], hospital["truth"]
    best = max(
        rules, key=lambda name: (name == hospital["recommended_policy"], truth[name]["outcomes"].get(IN_RANGE, 0))
    )
    return Condition(NO_ROOM, rule=Feedback(**rules[best]))


def _kept(folder: Path, config: CalibrationConfig, condition: Condition, seed: int) -> dict[str, Any]:
    """Study one hospital, unless an earlier run in this folder has."""
    settings = config.model_dump(exclude={"datasets", "repeats", "without_room"})
    code = code_digest("calibration", "warehouse"), project_digest()
    path = folder / "trials" / f"{seed}-{fingerprint(settings, condition, code)}.json"
    with suppress(FileNotFoundError, ValueError):
        return json.loads(path.read_bytes())
    write_json(path, study_hospital(config, condition, seed))
    return json.loads(path.read_bytes())
