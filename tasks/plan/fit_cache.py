"""Reuse a stored fit where it is still valid, and store each new one. Any thread may use it."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.plan.jobs import Job, request_for
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.privacy.redact import clear_secrets
from bakeoff.tasks.store.fits import Spool, encode

MAX_CLASSES_ALWAYS_KEPT = 20
MAX_UNUSED_CLASS_SCORES = 250_000


class FitCache:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._spool = Spool(plan.execution.store)
        self._timings_of_this_run: set[str] = set()

    def result(
        self, job: Job, execute: Callable[[FitRequest], FitResult]
    ) -> tuple[FitResult, Callable[[], Prediction] | None]:
        """The job's result and, if it has predictions, a way to read those of the test rows again."""
        planned, request = self._plan.datasets[job.dataset], request_for(job, self._plan)
        key = planned.fit_key(job.learner, planned.split(job.split, job.divisor))
        stored = stored_fit(self._plan, job, key)
        # The same learner under two names is fitted twice, so that counts do not depend on which is first.
        if stored is not None and stored.timing in self._timings_of_this_run:
            stored = None
        if stored is not None and stored.reads is None:
            result = replace(stored, reused=True)
        else:
            # Only the worker can tell whether the files that a stored fit read have changed.
            result = self._for_this_run(job, execute(replace(request, stored=stored)))
        if result.status != "ok":
            return result, None
        result = _without_large_unused_scores(result, request)
        span, tested = self._spool.add(encode(key, result)), len(request.test)
        if not result.reused and result.reusable and planned.learners[job.learner].is_reusable:
            self._plan.fit_store.put(key, lambda: self._spool.content(span))
        return result, lambda: self._spool.read(span).take(slice(tested))

    def close(self) -> None:
        self._plan.fit_store.close()
        self._spool.close()

    def _for_this_run(self, job: Job, result: FitResult) -> FitResult:
        if result.reused:
            return result
        secrets = self._plan.datasets[job.dataset].learners[job.learner].secrets
        # Fits share a timing where they ran on one machine in one run.
        timing = hashlib.sha256(f"{self._plan.run} {result.timing}".encode()).hexdigest()[:12]
        self._timings_of_this_run.add(timing)
        return replace(
            result,
            error=result.error and clear_secrets(result.error, secrets),
            warnings=tuple(clear_secrets(warning, secrets) for warning in result.warnings),
            output=clear_secrets(result.output.rstrip(), secrets),
            timing=timing,
        )


def stored_fit(plan: Plan, job: Job, key: str | None = None) -> FitResult | None:
    """An earlier fit that serves this job, if the files that it read are unchanged."""
    planned, timeout = plan.datasets[job.dataset], plan.config.timeout
    if plan.execution.fresh or not planned.learners[job.learner].is_reusable:
        return None
    stored = plan.fit_store.get(key or planned.fit_key(job.learner, planned.split(job.split, job.divisor)))
    if stored is None or stored.prediction is None:
        return None
    if timeout is not None and (stored.fit_seconds or 0) + (stored.predict_seconds or 0) > timeout:
        return None
    return stored if all(metric.can_score(stored.prediction) for metric in planned.metrics) else None


def _without_large_unused_scores(result: FitResult, request: FitRequest) -> FitResult:
    """Class scores are kept for a metric that the user may add later, unless many classes make them large."""
    assert result.prediction is not None
    scores = result.prediction.class_scores
    if scores is None or request.needs != {"values"}:
        return result
    is_small = scores.shape[1] <= MAX_CLASSES_ALWAYS_KEPT or scores.size <= MAX_UNUSED_CLASS_SCORES
    return result if is_small else replace(result, prediction=Prediction(result.prediction.values))
