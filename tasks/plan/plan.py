"""Load, split and check all that a run needs, so that bad input is refused before any fit."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.checks import Keys, refusal
from bakeoff.tasks.config.config import Config, Execution, located
from bakeoff.tasks.config.dataset import DatasetSpec, Resampling
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.files.location import Location
from bakeoff.tasks.fit.messages import Data, RunData
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.libraries import core_versions
from bakeoff.tasks.load.prepare import load_dataset, with_classes
from bakeoff.tasks.metrics import Metric, default_metric, find_metrics
from bakeoff.tasks.metrics.find import columns_for
from bakeoff.tasks.metrics.scoring import Pools, can_pool, pools_of
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option, prefixed, suggest
from bakeoff.tasks.model.rows import Rows, Task
from bakeoff.tasks.plan.dataset_plan import DatasetPlan
from bakeoff.tasks.plan.learners import check_suits, learner_names
from bakeoff.tasks.split.choose import choose_splits
from bakeoff.tasks.split.classes import refuse_tests_of_one_class
from bakeoff.tasks.split.schemes import SCHEMES
from bakeoff.tasks.store.fits import FitStore, fits_in
from bakeoff.tasks.store.permissions import FilePermissions, permissions_of
from bakeoff.tasks.store.runs import benchmark_folder

MAX_FITS = 1_000_000

_LACKS = {
    "probabilities": "gives no probabilities (predict_proba)",
    "ranking": "gives neither probabilities (predict_proba) nor scores (decision_function)",
}


@dataclass(frozen=True, eq=False)
class InMemory:
    """What a Python caller holds in memory, and a config cannot name."""

    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    splitter: Callable[[Dataset], Sequence[tuple[IntArray, IntArray]]] | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request
    datasets: Mapping[str, DatasetPlan]
    in_memory: InMemory
    execution: Execution
    run: str
    started: datetime
    earlier: Evidence | None
    """What ``baseline_run`` named when the run began."""

    @property
    def config(self) -> Config:
        return self.request.config

    @property
    def folder(self) -> Location:
        """Where the run is stored once it is complete."""
        return benchmark_folder(self.execution.store, self.config.name) / self.run

    @functools.cached_property
    def permissions(self) -> FilePermissions:
        paths = (path for spec in self.config.datasets.values() for path in (spec.path, spec.test) if path)
        return permissions_of(located(path, self.request.folder) for path in paths)

    @functools.cached_property
    def fit_store(self) -> FitStore:
        return fits_in(self.execution.store, self.permissions)

    @functools.cached_property
    def pools(self) -> dict[tuple[str, str], Pools]:
        """By data set and metric: the splits that are too small to be scored alone."""
        return {
            (name, metric.name): pools_of(
                metric, planned.dataset.rows.target, _repeats(planned), planned.tested
            )
            for name, planned in self.datasets.items()
            for metric in planned.metrics
            if can_pool(metric, planned.dataset.rows.target)
        }

    @property
    def fits(self) -> int:
        return sum(planned.fits for planned in self.datasets.values())

    @functools.cached_property
    def uses_gpus(self) -> bool:
        return any(spec.gpu for spec in self.config.learners.values())

    @property
    def versions(self) -> dict[str, str]:
        learners = (learner for planned in self.datasets.values() for learner in planned.learners.values())
        return {
            **core_versions(),
            **{name: v for learner in learners for name, v in learner.versions.items()},
        }

    def run_data(self) -> RunData:
        data = {name: data_of(planned.dataset) for name, planned in self.datasets.items()}
        learners = {
            (dataset, name): learner
            for dataset, planned in self.datasets.items()
            for name, learner in planned.learners.items()
        }
        return RunData(data, learners)

    def warnings(self) -> Iterator[str]:
        for name, planned in self.datasets.items():
            about = f"{name}: " if len(self.datasets) > 1 else ""
            said = (*planned.dataset.warnings, *planned.splits.warnings)
            yield from (prefixed(about, warning) for warning in said)


def _repeats(planned: DatasetPlan) -> dict[int, int]:
    return {index: planned.split(index).repeat for index in range(len(planned.splits))}


def data_of(dataset: Dataset) -> Data:
    """What a fit needs of it."""
    return Data(dataset.features, dataset.kinds, dataset.given, replace(dataset.rows, segments={}, keys={}))


def with_gap(dataset: Dataset, resampling: Resampling) -> Dataset:
    """Tuning and early stopping leave the same gap before their validation rows as the splits do."""
    return replace(dataset, rows=replace(dataset.rows, gap=resampling.gap or 0))


def load_datasets(request: Request, in_memory: InMemory) -> dict[str, Dataset]:
    # Mistakes in the options are refused first, since a large table takes long to load.
    _check_learners(request)
    columns, datasets = columns_for(asked_metrics(request, in_memory)), {}
    for name, spec in request.config.datasets.items():
        with _at(request, ("datasets", name)):
            here = spec.model_copy(update=located_paths(spec, request.folder))
            datasets[name] = in_memory.datasets.get(name) or load_dataset(
                name, here, request.config.by, columns
            )
    return datasets


def located_paths(spec: DatasetSpec, folder: Path) -> dict[str, str]:
    """The paths of a data set's files from ``folder``, by their keys."""
    paths = {"path": spec.path, "test": spec.test}
    return {key: located(path, folder) for key, path in paths.items() if path is not None}


def plan_datasets(
    request: Request,
    in_memory: InMemory,
    datasets: Mapping[str, Dataset],
    learners_for: Callable[[Task, Metric | None], Mapping[str, Learner]],
) -> dict[str, DatasetPlan]:
    """Give each data set its metrics, splits and learners, and refuse what does not go together."""
    resampling, asked, plans = request.config.resampling, asked_metrics(request, in_memory), {}
    # If some data sets come with their splits, the config's resampling is for the others.
    is_for_others = any(dataset.folds is None for dataset in datasets.values())
    for name, dataset in datasets.items():
        with _at(request, ("datasets", name)):
            pairs = None if in_memory.splitter is None else in_memory.splitter(dataset)
            if dataset.could_be_classes and _needs_classes(asked, learners_for):
                dataset = with_classes(dataset)
            metrics = tuple(
                for_targets(m, dataset.rows.target) for m in metrics_for(dataset.rows, asked, name)
            )
            for_dataset = Resampling(seed=resampling.seed) if dataset.folds and is_for_others else resampling
            splits = choose_splits(dataset, for_dataset, metrics[0], pairs)
            refuse_tests_of_one_class(dataset.rows.target, splits, metrics)
        tunes = any(map(request.config.is_tuned, request.config.learners.values()))
        learners = learners_for(dataset.rows.target.task, metrics[0] if tunes else None)
        plans[name] = DatasetPlan(with_gap(dataset, for_dataset), splits, metrics, learners, resampling.seed)
        for learner in learners.values():
            check_suits(learner, dataset)
        _check_dataset(request, plans[name])
    _check_all(request, plans.values(), asked)
    return plans


def asked_metrics(request: Request, in_memory: InMemory) -> list[Metric]:
    names_positive = any(spec.positive is not None for spec in request.config.datasets.values())
    with _at(request, ("metric",)):
        return find_metrics(request.config.metric, in_memory.metrics, request.folder, names_positive)


@contextlib.contextmanager
def _at(request: Request, keys: Keys) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise refusal(request.place(keys), str(error)) from None


def _check_learners(request: Request) -> None:
    config, names = request.config, learner_names(request)
    if config.baseline is not None and config.baseline not in names:
        problem = f'"{config.baseline}" is not among the learners. {suggest(config.baseline, names)}'
        raise refusal(request.place(("baseline",)), problem)
    if config.has_gate and config.baseline is None and config.baseline_run is None:
        rule = "fail_if_worse" if config.fail_if_worse else "fail_unless_as_good"
        problem = (
            f"there is nothing to compare with. Add {option('baseline', 'NAME')} or "
            f"{option('baseline_run', 'previous')}."
        )
        raise refusal(request.place((rule,)), problem)


def _needs_classes(asked: Sequence[Metric], built: Callable[[Task, None], object]) -> bool:
    """Whether the user's metrics or learners are for classification only."""

    def suits(task: Task) -> bool:
        try:
            built(task, None)
        except InputError:
            return False
        return not asked or any(metric.task in {task, None} for metric in asked)

    return not suits("regression") and suits("classification")


def metrics_for(rows: Rows, asked: Sequence[Metric], name: str) -> tuple[Metric, ...]:
    """A config with data sets of both tasks names the metrics of both, and each takes its own."""
    task = rows.target.task
    if suitable := tuple(metric for metric in asked if metric.task in {task, None}):
        return suitable
    if not asked:
        return (default_metric(rows.target),)
    raise InputError(
        f"The metric {asked[0].name} is for {asked[0].task}, but the task of {name} is {task}. Name one for "
        f"{task}, such as {default_metric(rows.target).name}, or set {option('task')}."
    )


def _check_dataset(request: Request, planned: DatasetPlan) -> None:
    if (
        len(planned.learners) < 2
        and not SCHEMES[planned.splits.scheme].judges_predictors
        and not request.config.baseline_run
    ):
        problem = "a comparison needs two learners or more. Add one, such as dummy."
        raise refusal(request.place(("learners",)), problem)
    for learner in planned.learners.values():
        if learner.threshold and (why := _why_no_threshold(learner, planned)):
            raise refusal(learner.place, why)
        for metric in planned.metrics:
            if metric.needs not in learner.gives:
                remedy = "Choose another metric, or wrap the learner in CalibratedClassifierCV."
                problem = f"it {_LACKS[metric.needs]}, which {metric.name} needs. {remedy}"
                raise refusal(learner.place, problem)


def _why_no_threshold(learner: Learner, planned: DatasetPlan) -> str | None:
    metric, needs = planned.metrics[0], "ranking" if learner.threshold == "tuned" else "probabilities"
    if planned.dataset.rows.target.positive is None:
        return (
            f"a threshold is for one target with two classes, which {planned.dataset.name} does not have. "
            "Leave it out."
        )
    if needs not in learner.gives:
        return f"it {_LACKS[needs]}, which a threshold needs. Wrap it in CalibratedClassifierCV."
    if learner.threshold == "tuned" and metric.needs != "values":
        return (
            f"{metric.name} does not depend on a threshold, so it cannot tune one. Put a metric such as f1 "
            "or cost first."
        )
    return None


def _check_all(request: Request, plans: Collection[DatasetPlan], asked: Sequence[Metric]) -> None:
    used = {metric.name for planned in plans for metric in planned.metrics}
    for metric in asked:
        if metric.name not in used:
            problem = f"{metric.name} is for {metric.task}, which is the task of no data set. Leave it out."
            raise refusal(request.place(("metric",)), problem)
    if (fits := sum(planned.fits for planned in plans)) > MAX_FITS:
        raise InputError(f"{fits:,} fits are past the limit of {MAX_FITS:,} a run. Use fewer splits.")
