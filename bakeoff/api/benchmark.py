"""Fit learners and compare them.

Slow imports wait until ``launch`` has started the fork server and Prefect's, which do theirs meanwhile.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.api.options import Folder, Names, given_options
from bakeoff.custom import splits_from, take_metrics, with_positive
from bakeoff.flows.launch import launch
from bakeoff.flows.process.garbage import rare_collections
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.config.config import IN_MEMORY, Execution, table_name
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.request import (
    Request,
    request_for_table,
    request_from_file,
    request_from_values,
    take_execution,
)
from bakeoff.tasks.metrics.find import columns_for
from bakeoff.tasks.model.messages import InputError, python_options

if TYPE_CHECKING:
    from bakeoff.result import Report
    from bakeoff.tasks.plan.plan import InMemory

_COLUMN_OR_ARRAY = ("group", "time", "weight", "fold_column", "id")


@python_options()
@rare_collections()
def compare(
    learners: Mapping[str, Any] | Sequence[Any], X: Any, y: Any = None, *,
    target: Any = None, drop: Names | None = None, keep: Names | None = None, task: str | None = None,
    positive: Any = None, group: Any = None, time: Any = None, weight: Any = None, id: Any = None,
    test: Any = None, fold_column: Any = None, cv: Any = None, independent_rows: bool | None = None,
    metric: Any = None, higher_is_better: bool | None = None, threshold: float | str | None = None,
    curve: bool | None = None, rounds: int | None = None, seeds: int | None = None,
    stop_early: bool | None = None, budget: str | None = None, timeout: float | None = None,
    scheme: str | None = None, splits: int | None = None, test_size: float | None = None,
    folds: int | None = None, repeats: int | None = None, gap: int | None = None, horizon: int | None = None,
    seed: int | None = None,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    name: str | None = None, store: Folder | None = None, workers: int | None = None, cluster: Any = None,
    cluster_wait: float | None = None, fresh: bool | None = None, progress: bool | None = None,
    sheet: str | None = None, header: bool | None = None, date_format: str | None = None,
    decimal: str | None = None, category: Names | None = None, number: Names | None = None,
    text: Names | None = None, date: Names | None = None,
    **others: Any,
) -> "Report":  # fmt: skip
    """Compare learners on shared splits of one data set.

    ``learners`` maps names to estimators, classes, factories or anything that a config takes. ``X`` is a
    table's path, a DataFrame, or anything else with a length and rows. ``y`` is the outcomes, with a column
    for each of several targets, or their column's name. For the names of several, give ``target`` a list.
    Beyond the flags of ``bakeoff compare``, it takes:

    - ``group`` (or ``groups``), ``time``, ``weight``, ``fold_column``, ``id``: a column's name, or an array
    - ``test``: a path if ``X`` is one, a DataFrame if ``y`` is a name, or else ``(X_test, y_test)``
    - ``metric``: also a function of ``(y_true, y_pred)``, with ``higher_is_better``
    - ``cv``: a number of folds, a scikit-learn splitter, or pairs of training and test positions
    - ``cluster``: also a ``distributed.Client``
    """
    options = given_options(locals(), "learners", "X", "y")
    from bakeoff.alignment import aligned
    from bakeoff.api.stacking import with_test_rows
    from bakeoff.tasks.tables.frames import as_pandas

    execution, options = take_execution({"progress": True} | options, as_argument)
    options, own_metrics = take_metrics(options)
    if "groups" in options:
        options["group"] = options.pop("groups")
    if isinstance(y, str):
        options["target"], y = y, None
    arrays = {key: options.pop(key) for key in _COLUMN_OR_ARRAY if not isinstance(options.get(key, ""), str)}
    cv = _take_cv(options)
    is_file = isinstance(X, str | os.PathLike)
    if is_file and (y is not None or arrays):
        raise InputError(f"With a table's path, give {next(iter(arrays), 'y')} as the name of a column.")
    X, y, *ties = aligned([("X", as_pandas(X)), ("y", y), *arrays.items()])
    arrays = dict(zip(arrays, ties, strict=True))
    test_start = None
    if "test" in options and not (is_file and isinstance(options["test"], str | os.PathLike)):
        if is_file:
            raise InputError("With a table's path, give test as a path too.")
        if arrays:
            raise InputError(f"With test, give {next(iter(arrays))} as the name of a column that both have.")
        X, y, test_start = with_test_rows(X, y, options.pop("test"))
    source, name = (os.fspath(X), table_name(os.fspath(X))) if is_file else (IN_MEMORY, "data")
    name = str(options.get("name", name))
    request = request_for_table(source, name, options | {"learners": _by_name(learners)}, as_argument)
    own_metrics = with_positive(own_metrics, request.config.datasets[name].positive is not None)

    def given() -> "InMemory":
        from bakeoff.tasks.load.prepare import dataset_from_memory
        from bakeoff.tasks.model.samples import row_count
        from bakeoff.tasks.plan.plan import InMemory, asked_metrics

        if is_file:
            return InMemory({}, own_metrics, None if cv is None else splits_from(cv, None))
        spec = request.config.datasets[name]
        dataset = dataset_from_memory(
            name,
            X,
            y,
            spec,
            groups=arrays.get("group"),
            times=arrays.get("time"),
            weights=arrays.get("weight"),
            folds=arrays.get("fold_column"),
            ids=arrays.get("id"),
            test_start=test_start,
            by=request.config.by,
            columns=columns_for(asked_metrics(request, InMemory({}, own_metrics))),
        )
        rows = row_count(X)
        return InMemory({name: dataset}, own_metrics, None if cv is None else splits_from(cv, rows))

    return _launched(request, execution, given)


@python_options()
@rare_collections()
def run(
    config: str | os.PathLike[str] | Mapping[str, Any], *,
    metric: Any = None, higher_is_better: bool | None = None, threshold: float | str | None = None,
    curve: bool | None = None, rounds: int | None = None, seeds: int | None = None,
    stop_early: bool | None = None, budget: str | None = None, timeout: float | None = None,
    scheme: str | None = None, splits: int | None = None, test_size: float | None = None,
    folds: int | None = None, repeats: int | None = None, gap: int | None = None, horizon: int | None = None,
    seed: int | None = None,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    name: str | None = None, store: Folder | None = None, workers: int | None = None, cluster: Any = None,
    cluster_wait: float | None = None, fresh: bool | None = None, progress: bool | None = None,
    **others: Any,
) -> "Report":  # fmt: skip
    """Run a benchmark from a YAML file, or from a dict of the same shape. Options take precedence."""
    options = given_options(locals(), "config")

    execution, options = take_execution({"progress": True} | options, as_argument)
    if isinstance(config, Mapping):
        of_config = {"metric": config["metric"]} if "metric" in config else {}
        options, own_metrics = take_metrics(of_config | options)
        request = request_from_values(config, options)
    else:
        options, own_metrics = take_metrics(options)
        request = request_from_file(Path(config), options, as_argument)
    is_named = any(spec.positive is not None for spec in request.config.datasets.values())
    own_metrics = with_positive(own_metrics, is_named)

    def given() -> "InMemory":
        from bakeoff.tasks.plan.plan import InMemory

        return InMemory(metrics=own_metrics)

    return _launched(request, execution, given)


def _launched(request: Request, execution: Execution, given: Callable[[], "InMemory"]) -> "Report":
    content = launch(request, execution, given)
    from bakeoff.result import Report

    return Report(content, (request, given))


def _by_name(learners: Any) -> Any:
    if isinstance(learners, str):
        return learners.split(",")
    return dict(learners) if isinstance(learners, Mapping) else learners


def _take_cv(options: dict[str, Any]) -> Any:
    cv = options.pop("cv", None)
    if cv is not None and (others := sorted(options.keys() & Resampling.model_fields.keys() - {"seed"})):
        raise InputError(f"cv and {others[0]} both say how to split. Leave one out.")
    if isinstance(cv, int):
        from bakeoff.tasks.split.schemes import cross_validation

        options |= cross_validation(cv)
        return None
    return cv
