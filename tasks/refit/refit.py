"""Train a run's chosen learner on all rows, if it and its data are still those that were evaluated."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.request import Request
from bakeoff.tasks.learners.builtin import builtin_name
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.libraries import core_versions
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.find import find_metric
from bakeoff.tasks.metrics.text import split_file
from bakeoff.tasks.model.messages import InputError, listed, option, suggest
from bakeoff.tasks.model.report import DatasetResult, Estimate, ReportData, beats
from bakeoff.tasks.plan.learners import Describe, built, learner_names
from bakeoff.tasks.plan.plan import InMemory, asked_metrics, with_gap
from bakeoff.tasks.plan.provenance import evaluated_in, groups_and_times, learner_fingerprint
from bakeoff.tasks.refit.pipeline import refitted
from bakeoff.tasks.refit.stored_inputs import GIVE_THE_CONFIG, GivenConfig, dataset_again, request_again
from bakeoff.tasks.report.text.answers import choice_on
from bakeoff.tasks.store.record import files_of, read_manifest

PythonCall = tuple[Request, Callable[[], InMemory]]
"""What a Python caller gave to a run."""


def to_refit(report: ReportData, learner: str | None, dataset: str | None) -> tuple[DatasetResult, Estimate]:
    """The data set and the learner that are meant. The default learner is the report's choice."""
    if report.provenance.command != "run":
        raise InputError("This run analysed results made elsewhere, so it has no learner to train.")
    results = {result.name: result for result in report.datasets}
    if dataset is None and len(results) > 1:
        raise InputError(
            f"This run has the data sets {listed(list(results), 8)}. Name one with {option('dataset')}."
        )
    if dataset is not None and dataset not in results:
        raise InputError(f'This run has no data set "{dataset}". {suggest(dataset, results)}')
    result = results[dataset] if dataset else report.datasets[0]
    estimates = {estimate.learner: estimate for estimate in result.estimates}
    if learner is None:
        choice, failed = choice_on(result), [name for name in estimates if name not in result.means]
        if choice is None and failed:
            raise InputError(
                f"This run chose no learner, as {listed(failed)} had failed fits. Name one with "
                f"{option('learner')}."
            )
        learner = choice.learner if choice else next(iter(result.means))
    if learner not in estimates:
        raise InputError(f'This run has no learner "{learner}". {suggest(learner, estimates)}')
    return result, estimates[learner]


def refit(
    report: ReportData,
    result: DatasetResult,
    estimate: Estimate,
    describe: Describe,
    source: PythonCall | None = None,
    config: GivenConfig | None = None,
) -> Any:
    """A fitted scikit-learn Pipeline. Without ``source``, the run's ``config.yaml`` says what to load.

    ``describe`` must run in a worker, as in the run: in this process, the caller's imports would be missed.
    """
    folder, name = files_of(report), estimate.learner
    if source and config is None:
        request = source[0]
    else:
        request = request_again(folder, estimate.sweep.learner if estimate.sweep else name, config)
    if name not in learner_names(request):
        raise InputError(f'The config has no learner "{name}". Give the config that made the run.')
    spec = request.config.learners[estimate.sweep.learner if estimate.sweep else name]
    in_memory = source[1]() if source else InMemory()
    columns = _deciding(result, folder, request, in_memory).columns if request.config.is_tuned(spec) else ()
    dataset = dataset_again(
        request, in_memory, result.name, report.provenance.data[result.name], columns=columns
    )
    dataset = with_gap(dataset, request.config.resampling)
    evaluated = evaluated_in(folder, result.name, name)
    if evaluated and evaluated.groups_and_times != groups_and_times(dataset.rows):
        raise InputError(
            f"The groups or the times of {result.name} have changed since this run. Run the benchmark again."
        )
    is_stored = source is None and config is None
    hint = f" If nothing has changed, the stored config cannot rebuild it. {GIVE_THE_CONFIG}" * is_stored

    def learner_on(tested: DatasetResult) -> Learner:
        task = report.provenance.config["datasets"][tested.name]["task"]
        metric = _deciding(tested, folder, request, in_memory) if request.config.is_tuned(spec) else None
        inputs = evaluated.inputs if evaluated else ()
        try:
            return built(request, task, metric, lambda made: describe(replace(made, inputs=inputs)), name)[
                name
            ]
        except InputError as error:
            raise InputError(f"{error}{hint}") from None

    learner = learner_on(result)
    if evaluated:
        is_same = not set(evaluated.identities).isdisjoint(learner.identities)
    elif is_stored and builtin_name(spec.use) and not learner.has_own_code:
        is_same = True  # Its key from an earlier release may differ, but the stored config holds all of it.
    else:
        keys = (learner.key if tested is result else learner_on(tested).key for tested in report.datasets)
        is_same = report.provenance.learners.get(name) == learner_fingerprint(keys)
    if not is_same:
        raise InputError(
            f"{name} has changed since this run: its parameters, its code or the metric that tunes it. "
            f"Run the benchmark again, and refit that.{hint}"
        )
    _warn_of_other_versions(report, learner)
    if report.baseline not in (None, name) and not beats(name, report.baseline, result.comparisons):
        warnings.warn(f"{name} was not shown to beat the baseline, {report.baseline}.", stacklevel=1)
    try:
        return refitted(learner, dataset, report.provenance.seed or 0)
    except InputError:
        raise
    except Exception as error:  # The learner may be the user's own.
        raise InputError(f"{name} failed on all rows: {error!r}") from error


def _deciding(result: DatasetResult, folder: Path, request: Request, in_memory: InMemory) -> Metric:
    if result.metric not in read_manifest(folder).own_metrics:
        return find_metric(result.metric)
    texts = [text for text in request.config.metric if text in in_memory.metrics or split_file(text)[0]]
    request = replace(request, config=request.config.model_copy(update={"metric": texts}))
    for metric in asked_metrics(request, in_memory):
        if metric.name == result.metric:
            return metric
    raise InputError(
        f"The learner was tuned by {result.metric}, which was passed from Python, so the run does not hold "
        "it. Call compare again: its fits are reused, and it gives a report with refit()."
    )


def _warn_of_other_versions(report: ReportData, learner: Learner) -> None:
    then = report.provenance.versions
    for library, version in {**core_versions(), **learner.versions}.items():
        if library not in {"bakeoff", "python"} and then.get(library, version) != version:
            warnings.warn(
                f"The learner was evaluated with {library} {then[library]}, but is trained with {version}. "
                "To evaluate this version, run the benchmark again.",
                stacklevel=1,
            )
