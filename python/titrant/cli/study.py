"""The commands that take a source's files to evaluated policies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import titrant
from titrant.cli import options
from titrant.cli.display import progress, show
from titrant.cli.options import (
    Config,
    Encoder,
    Epochs,
    Out,
    RunFolder,
    Seed,
    Seeds,
    Vars,
    opened,
    plugin,
    policy_from,
    study_config,
)
from titrant.cli.report import GlucoseUnit, SmallestCount
from titrant.core.choices import Discount, Target
from titrant.core.errors import TitrantError
from titrant.core.outputs import REPORT, RESULTS, guard
from titrant.core.run import Run

if TYPE_CHECKING:
    from titrant.core.config import StudyConfig

_WHOLE_STUDY = (("bc", "smdp"), *((algo, gap) for algo in ("iql", "cql") for gap in Discount), ("rql", "smdp"))


def run(
    out: Out,
    data: options.Data = None,
    source: options.Kind = None,
    mimic: options.Files = None,
    epochs: Epochs = None,
    encoder: Encoder = None,
    variables: Vars = None,
    seed: Seed = None,
    seeds: Seeds = None,
    target: options.Engine = Target.DUCKDB,
    schemas: options.Schemas = None,
    profiles_dir: options.Profiles = None,
    config: Config = None,
) -> None:
    """Run the whole study, skipping the steps already done."""
    settings = study_config(config, variables, seed=seed, seeds=seeds, epochs=epochs, encoder=plugin(encoder))
    data, settings = options.with_source(settings, data, source, mimic)
    guard(Run(out).results, RESULTS)
    guard(Run(out).report, REPORT)
    from titrant.study.feedback_search import ALONG_THE_TRADE_OFF
    from titrant.study.train import refuse_unknown_settings

    refuse_unknown_settings(Run(out), settings.training)
    study = _build(data, out, settings, target, schemas, profiles_dir)
    if not study.dataset.can_train:
        with progress("Writing the report"):
            print(f"Wrote {study.report()}")
        print("There are too few patients to train on. `titrant validate` can still try another run's policies here.")
        return
    with Run(out).locked(), progress("Training"):
        models = [study.train(algo, discount=discount) for algo, discount in _WHOLE_STUDY]
        if study.dataset.decisions["is_evaluation_start"][study.dataset.rows("train")].any():
            models += map(study.train, ALONG_THE_TRADE_OFF)
        print(f"\n{study.evaluate()}\nWrote {Run(out).results}")
        if renamed := [model.name for model in models if model.name != model.settings["policy"]]:
            print(
                f"Earlier models with other settings or code keep their names. The new ones are {', '.join(renamed)}."
            )
        print(f"Wrote {study.report()}")


def build(
    out: Out,
    data: options.Data = None,
    source: options.Kind = None,
    mimic: options.Files = None,
    variables: Vars = None,
    target: options.Engine = Target.DUCKDB,
    schemas: options.Schemas = None,
    profiles_dir: options.Profiles = None,
    config: Config = None,
) -> None:
    """Build and test RUN/warehouse.duckdb."""
    data, settings = options.with_source(study_config(config, variables), data, source, mimic)
    _build(data, out, settings, target, schemas, profiles_dir)


def train(
    folder: RunFolder,
    algo: Annotated[
        str, Option(metavar="NAME", help="feedback, bc, iql, cql or rql; or yours, as module:Class or file.py:Class.")
    ],
    name: Annotated[str | None, Option(help="What results call the model.  [default: such as cql-smdp]")] = None,
    discount: Annotated[Discount, Option(help="Discount by decision (mdp) or by minute (smdp).")] = Discount.SMDP,
    encoder: Encoder = None,
    epochs: Epochs = None,
    seed: Seed = None,
    seeds: Seeds = None,
    config: Config = None,
) -> None:
    """Train one policy into RUN/models."""
    study = opened(folder, config, seed=seed, seeds=seeds, epochs=epochs, encoder=plugin(encoder))
    with progress("Training"):
        model = study.train(plugin(algo), name=name, discount=discount)
    outcome = "{rule}" if "rule" in model.settings else "kept epoch {kept_epoch} ({epoch_chosen_by})"
    print(f"{model.name} is in {model.folder}: {outcome.format(**model.settings)}")


def evaluate(
    folder: RunFolder,
    policy: Annotated[
        list[str] | None,
        Option(metavar="NAME=POLICY", help="Add a dosing table, a model's folder or module:function. Repeat for more."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Let --policy replace an added policy of that name.")] = False,
    estimator: Annotated[
        list[str] | None, Option(metavar="module:Class", help="Also use an estimator of yours.")
    ] = None,
    epochs: Epochs = None,
    encoder: Encoder = None,
    seed: Seed = None,
    seeds: Seeds = None,
    config: Config = None,
) -> None:
    """Estimate the value and the clinical outcomes of each policy, into RUN/results.json.

    It takes the same options as `train`, but no estimate depends on --epochs or --encoder.
    """
    study = opened(folder, config, seed=seed, seeds=seeds, epochs=epochs, encoder=plugin(encoder))
    with progress("Evaluating"):
        for name, _, source in (each.partition("=") for each in policy or ()):
            if not source:
                raise TitrantError("Give --policy as NAME=TABLE.csv, NAME=MODEL_FOLDER or NAME=module:function.")
            study.add_policy(name, policy_from(source), replace=force)
        results = study.evaluate([plugin(each) for each in estimator or ()])
    print(f"{results}\nWrote {Run(folder).results}")


def validate(
    folder: RunFolder,
    on: Annotated[Path, Option(metavar="OTHER_RUN", help="A run that was built from another hospital's records.")],
    glucose_unit: GlucoseUnit = None,
    smallest_count: SmallestCount = None,
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Try this run's policies, unchanged, on all the patients of another run."""
    study = opened(folder, config, seed=seed, glucose_unit=glucose_unit, smallest_count=smallest_count)
    with progress("Validating"):
        results = study.validate(on)
    print(f"{results}\nWrote results.json and report.html in {Run(folder).validation(on)}")


def compare_encoders(
    folder: RunFolder,
    seeds: Annotated[int, Option(min=1, help="How many times to train with each encoder.")] = 3,
    epochs: Epochs = None,
    seed: Seed = None,
    config: Config = None,
) -> None:
    """Train cloning and IQL with each encoder, and set their results side by side."""
    study = opened(folder, config, seed=seed, seeds=seeds, epochs=epochs)
    with progress("Comparing"):
        from titrant.study.encoders import compare

        comparison, path = compare(Run(folder), study.dataset, study.config)
    show("encoders", origin=study.dataset.origin, **comparison)
    print(f"Wrote {path}")


def _build(
    data: Path | None, out: Path, settings: "StudyConfig", target: Target, schemas: str | None, profiles: Path | None
) -> "titrant.api.Study":
    from titrant.warehouse.reader import built_with
    from titrant.warehouse.spark import Spark

    spark, warehouse = Spark(profiles, schemas) if target == Target.SPARK else None, Run(out).warehouse
    if (schemas or profiles) and not spark:
        raise TitrantError("--schemas and --profiles-dir are for --target spark.")
    before, old_vars = warehouse.exists() and warehouse.stat().st_mtime_ns, built_with(Run(out))
    with progress("Building the warehouse"):
        study = titrant.build(data, out, config=settings, spark=spark)
    is_unchanged = warehouse.stat().st_mtime_ns == before
    print(f"{'Already up to date:' if is_unchanged else 'Built and tested'} {warehouse}\n{study}")
    new_vars = built_with(Run(out))
    for name in (name for name, value in old_vars.items() if new_vars.get(name, value) != value):
        print(f"  The var {name} was {old_vars[name] or 'blank'}, and is now {new_vars[name] or 'blank'}.")
    return study


COMMANDS = (run, build, train, evaluate, validate, compare_encoders)
