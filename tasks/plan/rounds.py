"""Which fits a run makes next: the whole stopping rule.

Without a budget it depends on the fits so far alone, so a result does not depend on the workers.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.rounds import PairState
from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.analyze.stopping import after_round
from bakeoff.tasks.config.options import period
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.model.messages import as_note, without_numbers
from bakeoff.tasks.plan.evidence import evidence_of, fitted_once
from bakeoff.tasks.plan.fit_cache import stored_fit
from bakeoff.tasks.plan.jobs import Fit, Job, scored_fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import round_ends, stops_early

FIRST_SPLITS = 5
GIVE_UP_REASON = f"given up after the first {FIRST_SPLITS} splits failed in the same way"


@dataclass(frozen=True)
class Round:
    jobs: list[Job]
    """Largest data set first. There are none when the run is over."""
    states: dict[str, dict[Pair, PairState]]
    """By data set: where the last round left each pair, if it can stop early."""


def next_round(plan: Plan, fits: Sequence[Fit]) -> Round:
    wanted = wanted_round(plan, fits)
    return wanted if _is_within_budget(plan, fits, wanted.jobs) else replace(wanted, jobs=[])


def wanted_round(plan: Plan, fits: Sequence[Fit]) -> Round:
    """The next round, if there were no budget."""
    number = max((fit.job.round + 1 for fit in fits), default=0)
    fits, jobs, states = with_skipped(plan, fits), [], {}
    for name, planned in sorted(plan.datasets.items(), key=lambda item: -item[1].dataset.features.size):
        ends, dataset_fits = (
            round_ends(planned, plan.config),
            [fit for fit in fits if fit.job.dataset == name],
        )
        going_on = dict.fromkeys(planned.learners, 0)
        if number > 0:
            is_active = len(ends) > 1 and any(fit.job.round == number - 1 for fit in dataset_fits)
            going_on, states[name] = _going_on(plan, name, dataset_fits, number) if is_active else ({}, {})
        of_dataset = [
            Job(name, learner, split, number)
            for learner in planned.learners
            if (done := going_on.get(learner, len(ends))) < len(ends)
            for split in range((0, *ends)[done], min(ends[done], planned.fits_of(learner)))
        ]
        jobs += sorted(of_dataset, key=lambda job: job.split)
    return Round(jobs, {name: pairs for name, pairs in states.items() if pairs})


def _going_on(
    plan: Plan, dataset: str, fits: Sequence[Fit], rounds: int
) -> tuple[dict[str, int], dict[Pair, PairState]]:
    """The learners that need more fits, each with the number of rounds that it has; and the pairs' states."""
    planned, options = plan.datasets[dataset], plan.config.analysis
    learners = {fit.job.learner for fit in fits if fit.job.round == rounds - 1}
    ends = round_ends(planned, plan.config)
    unseeded = fitted_once(plan, fits).keys() if planned.has_seeds else set()
    if not stops_early(planned, plan.config) or (planned.has_seeds and rounds == 1):
        learners -= {learner for _, learner in unseeded}
        return dict.fromkeys(learners - {learner for _, learner in given_up(fits)}, rounds), {}
    after = after_round(replace(grids(evidence_of(plan, fits))[0], planned=len(planned.splits)), options)
    return {name: ends.index(done) + 1 for name, done in after.to_fit.items()}, after.states


def _is_within_budget(plan: Plan, fits: Sequence[Fit], jobs: Sequence[Job]) -> bool:
    """The first round with new fits always is. Failed fits are not stored, so they do not count as new."""
    is_repeat = any(fit.reused for fit in fits) and all(fit.reused or fit.failure for fit in fits)
    if plan.config.budget is None or not fits or is_repeat:
        return True
    last = {(fit.job.dataset, fit.job.learner): fit for fit in fits}
    # A stored fit is made again if a file that it read has changed. The learner's last fit shows that.
    reusing = {(fit.job.dataset, fit.job.learner): fit.reused for fit in fits if not fit.failure}
    seconds = [
        last[job.dataset, job.learner].seconds
        for job in jobs
        if not (reusing.get((job.dataset, job.learner)) and stored_fit(plan, job))
    ]
    # Each fit goes to the first free worker.
    busy_until = [0.0] * max(1, min(fits[-1].workers, len(seconds)))
    for duration in sorted(seconds, reverse=True):
        heapq.heapreplace(busy_until, busy_until[0] + duration)
    return datetime.now(UTC) + timedelta(seconds=max(busy_until)) <= plan.started + period(plan.config.budget)


def given_up(fits: Iterable[Fit]) -> set[tuple[str, str]]:
    """The data sets and learners whose first splits all failed in one way."""
    failures = defaultdict(list)
    for fit in fits:
        if fit.job.split < FIRST_SPLITS and fit.failure:
            failures[fit.job.dataset, fit.job.learner].append(without_numbers(as_note(fit.failure).full))
    return {key for key, causes in failures.items() if len(causes) == FIRST_SPLITS and len(set(causes)) == 1}


def with_skipped(plan: Plan, fits: Sequence[Fit]) -> list[Fit]:
    """The fits, with those that a given-up learner still owed as skipped.

    That includes any that had already started, so the result does not depend on the number of workers.
    """
    hopeless, skipped = given_up(fits), FitResult("skipped", error=GIVE_UP_REASON)
    kept = [
        fit
        for fit in fits
        if fit.job.split < FIRST_SPLITS or (fit.job.dataset, fit.job.learner) not in hopeless
    ]
    ends = {dataset: round_ends(plan.datasets[dataset], plan.config)[0] for dataset, _ in hopeless}
    for job in (fit.job for fit in kept if fit.job.dataset in ends):
        if not stops_early(plan.datasets[job.dataset], plan.config):
            ends[job.dataset] = max(ends[job.dataset], job.split + 1)
    return kept + [
        scored_fit(Job(dataset, learner, split), plan, skipped)
        for dataset, learner in hopeless
        for split in range(FIRST_SPLITS, min(ends[dataset], plan.datasets[dataset].fits_of(learner)))
    ]
