"""A job is one learner on one split. A fit is a job that has ended, with its scores."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.learners.causes import cause_of
from bakeoff.tasks.learners.learner import Reads
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.evidence import Score
from bakeoff.tasks.model.messages import prefixed
from bakeoff.tasks.model.rows import Prediction, Target
from bakeoff.tasks.plan.plan import Plan


@dataclass(frozen=True)
class Job:
    dataset: str
    learner: str
    split: int
    divisor: int = 1
    """For the curve, it trains on the split's training rows divided by this."""

    @property
    def part(self) -> str:
        return f" · 1/{self.divisor} of the rows" if self.divisor > 1 else ""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    job: Job
    scores: tuple[Score, ...]
    """One for each metric."""
    predictions: Callable[[], Prediction] | None = None
    """Reads them from disk, so that memory does not grow with the splits."""
    reused: bool = False
    warnings: tuple[str, ...] = ()
    output: str = ""
    seconds: float = 0.0
    """How long the run waited for it, or its training first took if that is longer."""
    workers: int = 1
    """How many fits could run at one time when it was submitted."""
    inputs: Reads | None = None

    @property
    def failure(self) -> str | None:
        """By the metric that decides."""
        return (
            None
            if self.scores[0].status == "ok"
            else prefixed(f"{self.scores[0].status}: ", self.scores[0].error or "")
        )


def request_for(job: Job, plan: Plan) -> FitRequest:
    planned = plan.datasets[job.dataset]
    split = planned.split(job.split, job.divisor)
    return FitRequest(
        dataset=job.dataset,
        learner=job.learner,
        split=job.split,
        train=split.train,
        test=split.test,
        train_sample=split.train_sample,
        seed=split.seed,
        needs=frozenset(metric.needs for metric in planned.metrics),
        timeout=plan.config.timeout,
        threads=planned.learners[job.learner].threads or 1,
        gpu=planned.learners[job.learner].gpu if plan.uses_gpus else None,
    )


def scored_fit(
    job: Job, plan: Plan, result: FitResult, predictions: Callable[[], Prediction] | None = None
) -> Fit:
    scores = tuple(_scores(job, plan, result))
    return Fit(job, scores, predictions, result.reused, result.warnings, result.output, inputs=result.inputs)


def _scores(job: Job, plan: Plan, result: FitResult) -> Iterator[Score]:
    planned = plan.datasets[job.dataset]
    split, target = planned.split(job.split, job.divisor), planned.dataset.rows.target
    sweep, tested = planned.learners[job.learner].sweep, len(split.test)
    row = functools.partial(
        Score,
        dataset=job.dataset,
        learner=job.learner,
        scheme=planned.splits.scheme,
        split=job.split,
        repeat=split.repeat,
        fold=split.fold,
        n_train=len(split.train),
        n_test=tested,
        fit_seconds=result.fit_seconds,
        predict_seconds=result.predict_seconds,
        seed=str(split.seed) if planned.has_seeds and planned.fits_of(job.learner) > 1 else None,
        n_splits=1 if planned.has_seeds else len(planned.splits),
        n_rows=len(target),
        n_groups=planned.groups,
        n_rarest=planned.dataset.rows.rarest,
        stop_early=plan.config.stop_early,
        timing=result.timing,
        chosen=result.chosen,
        threshold=result.threshold,
        data_key=planned.dataset.fingerprint,
        split_key=split.key,
        sweep=sweep.learner if sweep else None,
        sweep_parameter=sweep.parameter if sweep else None,
        sweep_value=sweep.value if sweep else None,
    )
    for metric in planned.metrics:
        status, error, score, train_score = result.status, result.error, None, None
        if (prediction := result.prediction) is not None:
            pools = plan.pools.get((job.dataset, metric.name), {})
            is_pooled = job.split in pools and metric.can_score(prediction)
            # A pooled split may have no score of its own. It gets one once its repeat is complete.
            score, error = _score(metric, target.take(split.test), prediction.take(slice(tested)))
            trained_on = target.take(split.train[split.train_sample])
            train_score, _ = _score(metric, trained_on, prediction.take(slice(tested, None)))
            status = "ok" if error is None or is_pooled else "error"
        yield row(
            metric=metric.name,
            higher_is_better=metric.higher_is_better,
            decides=metric is planned.metrics[0],
            score=score,
            train_score=train_score,
            status=status,
            error=error,
        )


def _score(metric: Metric, target: Target, prediction: Prediction) -> tuple[float | None, str | None]:
    """The score, or else why there is none."""
    if not metric.can_score(prediction):
        return None, f"the fitted learner gave no class scores, which {metric.name} needs"
    if prediction.values.shape != target.values.shape and not metric.is_own:
        expected = f"{metric.name} needs one value for each {'target' if target.several else 'row'}"
        return None, f"predict gave shape {prediction.values.shape} for {len(target)} rows, but {expected}"
    try:
        with np.errstate(all="ignore"):
            score = float(metric.score(target, prediction))
    except Exception as error:  # The metric may be the user's own.
        return None, prefixed(f"the metric {metric.name} raised ", cause_of(error))
    return (score, None) if math.isfinite(score) else (None, f"{metric.name} {metric.why_undefined}")
