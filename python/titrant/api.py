"""The Python interface, of which the command line is a thin caller. Each step loads torch or DuckDB only if it must."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from titrant.core.choices import Discount
from titrant.core.config import Given, StudyConfig, read_settings
from titrant.core.errors import TitrantError
from titrant.core.outputs import VALIDATION, VALIDATION_REPORT, guard
from titrant.core.progress import log
from titrant.core.run import Run
from titrant.tensors import export
from titrant.tensors.dataset import Dataset
from titrant.tensors.states import Policy

if TYPE_CHECKING:
    import pyarrow

    from titrant.evaluation.results import Results
    from titrant.policies.table import DosingTable
    from titrant.policies.trained import Trained
    from titrant.study.comparison import Comparison
    from titrant.study.sweep import Sweep
    from titrant.study.train import Trainer
    from titrant.warehouse.spark import Spark

Folder = str | os.PathLike[str]


class Study:
    """One run's folder, with the settings that its steps start from. A step's keywords change those for that step."""

    def __init__(self, folder: Folder, config: Given = None) -> None:
        self.folder, self.config = Path(folder).expanduser(), read_settings(StudyConfig, config, {})
        self._run, self._added, self._dataset = Run(self.folder), dict[str, Policy](), dict[str, Dataset]()
        if not self._run.tensors.exists():
            self._run.require_warehouse()
        if self.config.vars:
            self.dataset.rules.refuse_other_vars(self.config.vars)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        """The size of the cohort, and any large share of rows that was left out or is doubtful."""
        if not self._run.warehouse.exists():
            return repr(self.dataset)
        from titrant.presentation.render import as_text
        from titrant.warehouse.reader import open_warehouse

        with open_warehouse(self._run) as warehouse:
            return as_text("terminal/warehouse.txt", warehouse=warehouse)

    def table(self, name: str) -> "pyarrow.Table":
        """Return a table of the warehouse, such as `decisions`, or the policies' `recommendations`."""
        return self.sql('from "' + name.replace('"', '""') + '"')

    def sql(self, query: str) -> "pyarrow.Table":
        """Return the answer to one SELECT, or to a ready-made analysis by its name."""
        from titrant.audit.query import ask

        with ask(self._run, query) as (database, statement, caveat):
            if caveat:
                log.warning(caveat)
            return database.sql(statement).to_arrow_table()

    @property
    def dataset(self) -> Dataset:
        """The decisions and events that models learn from, exported again whenever the warehouse has changed."""
        if (version := str(export.describe(self._run))) not in self._dataset:
            self._dataset = {version: export.load(self._run)}
        return self._dataset[version]

    def train(self, algo: Any, *, name: str | None = None, discount: str = Discount.SMDP, **settings: Any) -> "Trained":
        """Train a model, or find it trained. `algo` is a name, an `Algorithm` or its class, or `module:Class`.

        Keywords are any settings by their own names, such as `epochs`, `encoder`, `seeds` or `cql_alpha`.
        """
        from titrant.study.candidates import train_seeds

        if discount not in set(Discount):
            raise TitrantError("The discount must be mdp or smdp.")
        return train_seeds(self._trainer(settings), algo, Discount(discount), name, given=settings)[0]

    @property
    def models(self) -> dict[str, Path]:
        """The folder of each model that was trained on this run's data, by name."""
        from titrant.study.names import named_models

        return {
            name: seeds[0].folder
            for name, seeds in named_models(self._run, export.describe(self._run)["digest"]).items()
        }

    def model(self, name: str) -> "Trained":
        """Return one of `models`."""
        from titrant.study.names import read_policy

        if name not in (models := self.models):
            raise TitrantError(f"This run has no trained model named {name}. It has {', '.join(models) or 'none'}.")
        return read_policy(models[name])

    def add_policy(self, name: str, policy: Policy | Folder, *, replace: bool = False) -> None:
        """Let a function of states, a dosing table's file, or another run's model or its folder join the results."""
        from titrant.study.candidates import add_policy

        policy = _as_policy(policy)
        with self._run.locked():
            add_policy(self._trainer({}), name, policy, replace=replace)
        self._added[name] = policy

    def sweep(self, config: Given) -> "Sweep":
        """Train each combination of the settings under `sweep`. The best on validation patients joins the run."""
        from titrant.study.sweep import SweepConfig, sweep

        given = read_settings(SweepConfig, config, {}).model_dump(exclude_unset=True)
        settings = read_settings(
            SweepConfig, self.config.model_dump(exclude={"seeds"} if self.config.seeds == 1 else None), given
        )
        self.dataset.rules.refuse_other_vars(settings.vars)
        with self._run.locked():
            return sweep(self._run, self.dataset, settings)

    def distill(
        self, policy: Policy | Folder, to: Folder | None = None, *, name: str | None = None, force: bool = False
    ) -> "DosingTable":
        """Fit a dosing table to a policy and add it to the run. With `to`, evaluate it and write it there."""
        from titrant.report.dosing_page import guard_table, write_table
        from titrant.study.distill import distill
        from titrant.study.names import check_name

        if path := Path(to).expanduser() if to else None:
            guard_table(path, force=force)
        imitated, policy = self._named(policy)
        check_name(name := name or f"{imitated[:44]}-table")
        with self._run.locked():
            table = replace(distill(self._trainer({}), policy), name=name, imitates=imitated)
            self.add_policy(name, table, replace=force)
            if path:
                write_table(path, table, self.evaluate())
        return table

    def evaluate(self, estimators: Any = (), **settings: Any) -> "Results":
        """Estimate the value and outcomes of every model, added policy and baseline, and write results.json.

        `estimators` are your own, beside the built-in ones: each an `Estimator` or its class, or `module:Class`.
        """
        from titrant.study.evaluate import evaluate

        estimators = estimators if isinstance(estimators, list | tuple) else [estimators]
        with self._run.locked():
            return evaluate(self._trainer(settings), self._added, estimators)

    def validate(self, on: Folder, **settings: Any) -> "Results":
        """Try this run's policies, unchanged, on all of another run's patients. Write RUN/validation/ITS_NAME."""
        from titrant.report.validation import write_validation
        from titrant.study.validate import refuse_to_replace_another, validate

        other, config = Study(on), self.config.changed(**settings)
        folder = self._run.validation(other.folder)
        for name, output in {"results.json": VALIDATION, "report.html": VALIDATION_REPORT}.items():
            guard(folder / name, output)
        refuse_to_replace_another(folder / "results.json", other._run, other.dataset)
        with self._run.locked():
            results = validate(self._run, self.dataset, other._run, other.dataset, config, self._added)
            write_validation(folder, results, other._run, config.report)
        return results

    @property
    def results(self) -> "Results":
        """What the latest evaluation wrote."""
        from titrant.evaluation.stored import read_results

        return read_results(self._run.results)

    def report(self, seed: int | None = None, **settings: Any) -> Path:
        """Write report.html, which can be shared, and return its path. `seed` sets its map of states."""
        from titrant.report.page import write_report

        return write_report(self._run, read_settings(type(self.config.report), self.config.report, settings), seed)

    def explain(self, decision_id: int, policy: str | None = None) -> str:
        """Return the source rows and rules behind one decision, and what each policy would do. This is patient data."""
        from titrant.audit.explain import explain

        return explain(self._run, int(decision_id), policy)

    def _named(self, policy: Policy | Folder) -> tuple[str, Policy]:
        """A name of this run goes before a path."""
        from titrant.study.names import added_names, policy_named

        if isinstance(policy, str) and (policy in (*self.models, *added_names(self._run)) or not Path(policy).exists()):
            return policy, self._added.get(policy) or policy_named(
                self._run, export.describe(self._run)["digest"], policy
            )
        return _name_of(found := _as_policy(policy)), found

    def _trainer(self, settings: Mapping[str, Any]) -> "Trainer":
        from titrant.study.train import Trainer

        config = self.config.changed(**settings)
        self.dataset.rules.refuse_other_vars(config.vars)
        return Trainer(self._run, self.dataset, config)


def open(run: Folder, config: Given = None) -> Study:
    """Open a run's folder. `config` is a `StudyConfig`, a dictionary or a YAML file."""
    return Study(run, config)


def build(
    data: Folder | None,
    out: Folder,
    vars: Mapping[str, Any] | None = None,
    config: Given = None,
    spark: "Spark | None" = None,
    *,
    source: str | None = None,
) -> Study:
    """Build and test the warehouse, doing only what has changed. `source` is mimic-iv, mimic-iii, eicu or tables."""
    from titrant.warehouse.build import build

    settings = read_settings(StudyConfig, config, {"vars": vars}).changed(vars={"source": source and str(source)})
    build(
        None if data is None else Path(data).expanduser(),
        Run(Path(out).expanduser()),
        settings.vars,
        spark,
    )
    return Study(out, settings.model_copy(update={"vars": {}}))


def simulate(out: Folder, patients: int = 2000, seed: int | None = None, config: Given = None) -> Path:
    """Write a simulated hospital as MIMIC-IV files, and return its folder."""
    from titrant.simulator.config import SimulatorConfig
    from titrant.simulator.files.writer import write_hospital

    if not isinstance(out, str | os.PathLike):
        raise TitrantError('Name the folder first, as in titrant.simulate("hospital", patients=2000).')
    write_hospital(folder := Path(out).expanduser(), patients, read_settings(SimulatorConfig, config, {"seed": seed}))
    return folder


def load(run: Folder) -> Dataset:
    """Return the dataset of a run's folder."""
    return Study(run).dataset


def load_model(folder: Folder) -> "Trained":
    """Return the model in a folder of RUN/models. RUN/models/NAME finds a model by its name."""
    from titrant.policies.trained import WEIGHTS_FILE
    from titrant.study.names import read_policy

    if (path := Path(folder).expanduser()).parent.name == "models" and not path.exists():
        return Study(path.parents[1]).model(path.name)
    if not (path / WEIGHTS_FILE).exists():
        raise TitrantError(f"{path} is not a model's folder. Give one as RUN/models/NAME.")
    return read_policy(path)


def evaluate(run: Folder, policy: Policy | Folder, config: Given = None, **settings: Any) -> dict[str, Any]:
    """Value one policy without adding it to the run. Return its entry by each estimator, `outcomes` and `safety`."""
    from titrant.study.evaluate import evaluate_one

    return evaluate_one(Study(run, config)._trainer(settings), _as_policy(policy))


def compare(*runs: Folder) -> "Comparison":
    """Set evaluated runs side by side, with the settings that differ."""
    from titrant.study.comparison import compare

    return compare([Run(Path(each).expanduser()) for each in runs])


def recommend(
    policy: Policy | Folder,
    chart: Folder,
    run: Folder | None = None,
    *,
    age_years: float | None = None,
    is_female: bool | None = None,
    weight_kg: float | None = None,
) -> str:
    """Say what a policy would do at the last row of a typed-in chart, and why. Not for patient care.

    `run` gives the records to compare with. A model's own run is the default, and with one `policy` may be a name.
    """
    from titrant.audit.recommend import recommend

    name, found = Study(run)._named(policy) if run else (_name_of(found := _as_policy(policy)), found)
    person = {"age_years": age_years, "is_female": is_female, "weight_kg": weight_kg}
    return recommend(name, found, Path(chart).expanduser(), Run(Path(run).expanduser()) if run else None, person)


def _name_of(policy: Policy) -> str:
    return str(getattr(policy, "name", getattr(policy, "__name__", "policy"))).strip("<>")


def _as_policy(given: Policy | Folder) -> Policy:
    """A file is a dosing table, and any other path a model's."""
    from titrant.policies.table_file import read_table

    if not isinstance(given, str | os.PathLike):
        return given
    path = Path(given).expanduser()
    return read_table(path) if path.is_file() or path.suffix.lower() == ".csv" else load_model(path)
