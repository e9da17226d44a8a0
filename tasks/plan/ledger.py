"""The account of a run's fits: which are reused, which are stored, and what they scored."""

import functools
import hashlib
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bakeoff.tasks.fit.values import FitRequest, FitResult
from bakeoff.tasks.model.evidence import Evidence, Rows, Score, likeness, scores_table
from bakeoff.tasks.model.redact import clear_secrets
from bakeoff.tasks.model.sample import Prediction
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.scoring import scores_of
from bakeoff.tasks.store.fits import FitStore, Spool, decode, encode
from bakeoff.tasks.store.record import FitCounts

MAX_WARNINGS_A_LEARNER = 3
MAX_OUTPUTS = 200


class Job(NamedTuple):
    dataset: str
    learner: str
    split: int


@dataclass(frozen=True, eq=False)
class Result:
    """A fit, less its predictions, which wait in the spool."""

    scores: tuple[Score, ...]
    warnings: tuple[str, ...] = ()
    span: slice | None = None
    reused: bool = False

    @property
    def failure(self) -> str | None:
        """By the metric that decides."""
        return None if self.scores[0].status == "ok" else f"{self.scores[0].status}: {self.scores[0].error}"


class Ledger:
    """Safe for many threads."""

    def __init__(self, plan: Plan, run: str, store: Path, fresh: bool) -> None:
        self._plan, self._run, self._fresh = plan, run, fresh
        self._fits, self._spool = FitStore(store), Spool(store)
        self._results: dict[Job, Result] = {}
        self._missed: set[str] = set()
        self._to_check: dict[Job, str] = {}
        self._outputs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def stored(self, job: Job) -> Result | None:
        """The fit from an earlier run, if it can stand in for a new one."""
        planned = self._plan.datasets[job.dataset]
        key = planned.fit_key(job.learner, planned.cut(job.split))
        # The same learner under two names is fitted twice, so that counts do not hang on who is first.
        may_reuse = planned.learners[job.learner].is_reusable and not self._fresh and key not in self._missed
        if may_reuse and (content := self._fits.get(key)):
            outcome, timeout = decode(content)[1], self._plan.config.timeout
            assert outcome.prediction is not None
            seconds = (outcome.fit_seconds or 0) + (outcome.predict_seconds or 0)
            serves = all(metric.can_score(outcome.prediction) for metric in planned.metrics)
            if serves and (timeout is None or seconds <= timeout):
                if outcome.reads is None:
                    return replace(self._result(job, outcome), span=self._spool.add(content), reused=True)
                self._to_check[job] = key  # Only the worker can tell whether what it read has changed.
        self._missed.add(key)
        return None

    def order(self, job: Job) -> FitRequest:
        planned = self._plan.datasets[job.dataset]
        cut, needs = planned.cut(job.split), frozenset(metric.needs for metric in planned.metrics)
        content = self._fits.get(self._to_check[job]) if job in self._to_check else None
        timeout, stored = self._plan.config.timeout, decode(content)[1] if content else None
        return FitRequest(
            *job, cut.split.train, cut.split.test, cut.train_sample, cut.seed, needs, timeout, stored
        )

    def keep(self, job: Job, outcome: FitResult) -> Result:
        """Store a new fit, before anything else is done with it."""
        planned = self._plan.datasets[job.dataset]
        if outcome.reused:
            return replace(self._result(job, outcome), span=self._spool.add(encode("", outcome)), reused=True)
        checked_learner = planned.learners[job.learner]
        cleared = functools.partial(clear_secrets, secrets=checked_learner.entry.secrets)
        outcome = replace(
            outcome,
            error=outcome.error and cleared(outcome.error),
            warnings=tuple(map(cleared, outcome.warnings)),
            timing=hashlib.sha256(f"{self._run} {outcome.timing}".encode()).hexdigest()[:12],
        )
        if outcome.output.strip() and len(self._outputs) < MAX_OUTPUTS:
            self._outputs.setdefault(cleared(outcome.output.rstrip()), job)
        if outcome.status != "ok":
            return self._result(job, outcome)
        key = planned.fit_key(job.learner, planned.cut(job.split))
        content = encode(key, outcome)
        if checked_learner.is_reusable and outcome.reusable:
            self._fits.put(key, content)
        return replace(self._result(job, outcome), span=self._spool.add(content))

    def skipped(self, job: Job, reason: str) -> Result:
        return self._result(job, FitResult("skipped", error=reason))

    def enter(self, job: Job, result: Result) -> None:
        with self._lock:
            self._results[job] = result

    def evidence(self, datasets: Iterable[str]) -> Evidence:
        """What has been entered so far of these data sets."""
        with self._lock:
            results = dict(self._results)
        datasets = {name: self._plan.datasets[name] for name in datasets}
        jobs = (
            Job(name, learner, split)
            for name, planned in datasets.items()
            for learner in planned.learners
            for split in range(len(planned.splits))
        )
        entered = {job: results[job] for job in jobs if job in results}
        return Evidence(
            scores_table(score for result in entered.values() for score in result.scores),
            {name: self._rows(name) for name in datasets},
            self._plan.given.metrics,
            {name: planned.notes for name, planned in datasets.items()},
            (*self._plan.warnings(), *_gathered_warnings(entered)),
            self._run,
        )

    def effort(self) -> FitCounts:
        tried = [result for result in self._results.values() if result.scores[0].status != "skipped"]
        reused = sum(result.reused for result in tried)
        return FitCounts(
            computed=len(tried) - reused, reused=reused, saved=self._plan.fits - len(self._results)
        )

    def output(self) -> str:
        return "".join(
            f"--- {job.learner} · {job.dataset} · split {job.split}\n{text}\n"
            for text, job in self._outputs.items()
        )

    def close(self) -> None:
        self._spool.close()

    def _result(self, job: Job, outcome: FitResult) -> Result:
        planned, stop_early = self._plan.datasets[job.dataset], self._plan.config.stop_early
        return Result(
            tuple(scores_of(planned, job.learner, job.split, outcome, stop_early)), outcome.warnings
        )

    def _rows(self, name: str) -> Rows:
        planned = self._plan.datasets[name]

        def predicted(learner: str, split: int) -> Prediction:
            result = self._results[Job(name, learner, split)]
            assert result.span is not None
            prediction = self._spool.read(result.span).prediction
            assert prediction is not None
            return prediction.take(slice(result.scores[0].n_test))

        return Rows(planned.dataset.sample, planned.tested, predicted)


def _gathered_warnings(results: dict[Job, Result]) -> Iterator[str]:
    """Each learner's commonest warnings, once each, with a count."""
    counts: dict[str, Counter[str]] = {}
    first_wording: dict[str, str] = {}
    for job, result in results.items():
        kinds = {first_wording.setdefault(likeness(warning), warning): 1 for warning in result.warnings}
        counts.setdefault(job.learner, Counter()).update(kinds)
    for learner, counted in counts.items():
        for warning, count in counted.most_common(MAX_WARNINGS_A_LEARNER):
            yield f"{learner} warned in {count} {'fit' if count == 1 else 'fits'}: {warning}"
