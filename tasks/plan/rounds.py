"""Which fits a data set needs next: the whole stopping rule.

Without a budget it depends on the fits so far alone, so a result does not depend on the workers.
"""

import heapq
from collections import Counter, defaultdict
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
from bakeoff.tasks.plan.curve import curve_jobs
from bakeoff.tasks.plan.dataset_plan import DatasetPlan
from bakeoff.tasks.plan.evidence import evidence_of, fitted_once
from bakeoff.tasks.plan.fit_cache import stored_fit
from bakeoff.tasks.plan.jobs import Fit, Job, scored_fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import SEEDS_AFTER_ROUNDS, round_ends, rounds_done, stops_early

FIRST_SPLITS = 5
GIVE_UP_REASON = f"given up after the first {FIRST_SPLITS} splits failed in the same way"


@dataclass(frozen=True)
class Round:
    """What one data set needs next."""

    dataset: str
    jobs: list[Job]
    """There are none when the data set is done."""
    ahead: list[Job]
    """Those of the round after, if the same learners go on. An idle worker may start on them."""
    done: int
    """How many rounds came before."""
    states: dict[Pair, PairState]
    """Where they left each pair, if the run can stop early."""


def next_round(plan: Plan, dataset: str, fits: Sequence[Fit]) -> Round:
    """``fits`` are those of the data set."""
    wanted = wanted_round(plan, dataset, fits)
    if plan.config.budget is None:
        return wanted
    return replace(wanted, jobs=wanted.jobs if _is_within_budget(plan, fits, wanted.jobs) else [], ahead=[])


def wanted_round(plan: Plan, dataset: str, fits: Sequence[Fit]) -> Round:
    """The next round, if there were no budget."""
    planned = plan.datasets[dataset]
    if any(fit.job.divisor > 1 for fit in fits):
        return Round(dataset, [], [], 0, {})
    ends, counts = round_ends(planned, plan.config), Counter(fit.job.learner for fit in fits)
    going_on, states = _going_on(plan, planned, fits) if fits else (set(planned.learners), {})

    def jobs(later: int) -> list[Job]:
        found = []
        for learner in filter(going_on.__contains__, planned.learners):
            bounds = [counts[learner], *(end for end in ends if end > counts[learner]), ends[-1], ends[-1]]
            splits = range(bounds[later], min(bounds[later + 1], planned.fits_of(learner)))
            found += [Job(dataset, learner, split) for split in splits]
        return sorted(found, key=lambda job: job.split)

    done = rounds_done(planned, plan.config, max(counts.values(), default=0))
    if plan.config.curve and not jobs(0):
        return Round(dataset, curve_jobs(plan, dataset, with_skipped(plan, fits)), [], done, states)
    return Round(dataset, jobs(0), jobs(1), done, states)


def _going_on(
    plan: Plan, planned: DatasetPlan, fits: Sequence[Fit]
) -> tuple[set[str], dict[Pair, PairState]]:
    """The learners that need more fits, if any are left, and the pairs' states."""
    is_first_seeds = planned.has_seeds and max(fit.job.split for fit in fits) < SEEDS_AFTER_ROUNDS[0]
    if not stops_early(planned, plan.config) or is_first_seeds:
        stopped = given_up(fits) | fitted_once(plan, fits).keys()
        return planned.learners.keys() - {learner for _, learner in stopped}, {}
    if min(Counter(fit.job.learner for fit in fits).values()) == len(planned.splits):
        return set(), {}
    evidence = evidence_of(plan, with_skipped(plan, fits))
    deciding, *others = (replace(grid, planned=len(planned.splits)) for grid in grids(evidence))
    inner_fits = {name: learner.inner_fits for name, learner in planned.learners.items()}
    after = after_round(deciding, plan.config.analysis, others, inner_fits)
    return set(after.to_fit), after.states


def _is_within_budget(plan: Plan, fits: Sequence[Fit], jobs: Sequence[Job]) -> bool:
    """The first round with new fits always is. Failed fits are not stored, so they do not count as new."""
    is_repeat = any(fit.reused for fit in fits) and all(fit.reused or fit.failure for fit in fits)
    if not fits or is_repeat:
        return True
    assert plan.config.budget is not None
    last = {fit.job.learner: fit for fit in fits}
    # A stored fit is made again if a file that it read has changed. The learner's last fit shows that.
    reusing = {fit.job.learner: fit.reused for fit in fits if not fit.failure}
    seconds = [
        last[job.learner].seconds for job in jobs if not (reusing.get(job.learner) and stored_fit(plan, job))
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
        if fit.job.split < FIRST_SPLITS and fit.job.divisor == 1 and fit.failure:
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
