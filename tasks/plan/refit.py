"""Train a run's chosen learner on all rows."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.request import Request
from bakeoff.tasks.fit.describe import describe
from bakeoff.tasks.fit.refit import refitted
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.metrics import default_metric
from bakeoff.tasks.model.phrases import listed
from bakeoff.tasks.model.report import DatasetResult, Estimate, Report
from bakeoff.tasks.plan.learners import checked_learners, for_dataset
from bakeoff.tasks.plan.plan import InMemory, asked_metrics, data_of, metrics_for, with_gap
from bakeoff.tasks.plan.provenance import learner_fingerprint
from bakeoff.tasks.plan.stored_inputs import dataset_again, stored_config, stored_request

Source = tuple[Request, Callable[[], InMemory]]
"""What a Python caller gave to a run."""


def to_refit(report: Report, learner: str | None, dataset: str | None) -> tuple[DatasetResult, Estimate]:
    """The data set and the learner that are meant. The default learner is the report's choice."""
    if report.provenance.command != "run":
        raise InputError("This run analysed results made elsewhere, so it has no learner to train.")
    results = {result.name: result for result in report.datasets}
    if dataset is None and len(results) > 1:
        raise InputError(f"This run has the data sets {listed(list(results), 8)}. Name one with --dataset.")
    if dataset is not None and dataset not in results:
        raise InputError(f'This run has no data set "{dataset}". {suggest(dataset, results)}')
    result = results[dataset] if dataset else report.datasets[0]
    estimates = {estimate.learner: estimate for estimate in result.estimates}
    if learner is None:
        if not result.means:
            raise InputError("Every learner had failed fits, so none was chosen. Name one with --learner.")
        learner = result.choice.learner if result.choice else next(iter(result.means))
    if learner not in estimates:
        raise InputError(f'This run has no learner "{learner}". {suggest(learner, estimates)}')
    return result, estimates[learner]


def refit(report: Report, result: DatasetResult, estimate: Estimate, source: Source | None = None) -> Any:
    """A fitted scikit-learn Pipeline. Without ``source``, the run's ``config.yaml`` says what to load."""
    entry = estimate.sweep.learner if estimate.sweep else estimate.learner
    if source is None:
        folder = Path(report.files["folder"])
        source = stored_request(folder, {entry: stored_config(folder)["learners"][entry]}), InMemory
    request, in_memory = source[0], source[1]()
    spec = request.config.learners[entry]
    request = replace(request, config=request.config.model_copy(update={"learners": {entry: spec}}))
    dataset = dataset_again(request, in_memory, result.name, report.provenance.data[result.name])
    dataset = with_gap(dataset, request.config.resampling)
    metric = default_metric(dataset.sample.target)
    if spec.tune:
        metric = metrics_for(dataset.sample, asked_metrics(request, in_memory), result.name)[0]
    learners = for_dataset(checked_learners(request, dataset.sample.target.task, describe), dataset, metric)
    if estimate.learner not in learners:
        raise InputError(f"The stored config hides the parameters of {estimate.learner}. Use report.refit().")
    learner = learners[estimate.learner].learner
    is_same = report.provenance.learners.get(estimate.learner) == learner_fingerprint([learner.key])
    # With several data sets, the stored fingerprint may cover several forms of the learner.
    if not is_same and len(report.datasets) == 1:
        raise InputError(
            f"{estimate.learner} is not the learner that this run evaluated: its code has changed, or the "
            "run was made from Python objects or by another release. Run the benchmark again, and refit that."
        )
    try:
        return refitted(learner, data_of(dataset), dataset.examples, report.provenance.seed or 0)
    except InputError:
        raise
    except Exception as error:  # The learner may be the user's own.
        raise InputError(f"{estimate.learner} failed on all rows: {error!r}") from error
