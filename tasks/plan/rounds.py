"""Which fits a run makes next. These are pure functions of the fits so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.rounds import PairState
from bakeoff.tasks.analyze.adaptive import after_round
from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.analyze.stopping import unsettled
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.model.evidence import likeness
from bakeoff.tasks.model.schemes import ADAPTIVE
from bakeoff.tasks.plan.evidence import evidence_of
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
    """By data set: where the last round left each pair, if its scheme is adaptive."""


def next_round(plan: Plan, fits: Sequence[Fit]) -> Round:
    number = max((fit.job.round + 1 for fit in fits), default=0)
    fits, jobs, states = with_skipped(plan, fits), [], {}
    for name, planned in sorted(plan.datasets.items(), key=lambda item: -item[1].dataset.features.size):
        ends, own = round_ends(planned, plan.config), [fit for fit in fits if fit.job.dataset == name]
        going_on = dict.fromkeys(planned.learners, 0)
        if number > 0:
            is_active = len(ends) > 1 and any(fit.job.round == number - 1 for fit in own)
            going_on, states[name] = _going_on(plan, name, own, number) if is_active else ({}, {})
        of_dataset = [
            Job(name, learner, split, number)
            for learner in planned.learners
            if (done := going_on.get(learner, len(ends))) < len(ends)
            for split in range((0, *ends)[done], ends[done])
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
    if not stops_early(planned, plan.config):
        return dict.fromkeys(learners - {learner for _, learner in given_up(fits)}, rounds), {}
    grid = grids(evidence_of(plan, fits))[0]
    if planned.splits.scheme == ADAPTIVE.name:
        after = after_round(grid, options)
        return after.to_fit, after.states
    hopeless = {learner for _, learner in given_up(fits)}
    going_on = {name: done for name, done in unsettled(grid, options).items() if name not in hopeless}
    return {name: ends.index(done) + 1 for name, done in going_on.items()}, {}


def given_up(fits: Iterable[Fit]) -> set[tuple[str, str]]:
    """The data sets and learners whose first splits all failed in one way."""
    failures = defaultdict(list)
    for fit in fits:
        if fit.job.split < FIRST_SPLITS and fit.failure:
            failures[fit.job.dataset, fit.job.learner].append(likeness(fit.failure))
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
        for split in range(FIRST_SPLITS, ends[dataset])
    ]
