"""Which fits a run makes next. These are pure functions of the fits so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bakeoff.tasks.analyze.stopping import looks, unsettled
from bakeoff.tasks.fit.values import FitResult
from bakeoff.tasks.model.evidence import likeness
from bakeoff.tasks.plan.evidence import evidence_of
from bakeoff.tasks.plan.jobs import Fit, Job, scored_fit
from bakeoff.tasks.plan.plan import Plan

FIRST_SPLITS = 5
GIVE_UP_REASON = f"given up after the first {FIRST_SPLITS} splits failed in the same way"


def next_round(plan: Plan, fits: Sequence[Fit]) -> list[Job]:
    """The jobs of the next round, largest data set first. There are none when the run is over."""
    number = max((fit.job.round + 1 for fit in fits), default=0)
    fits, jobs = with_skipped(plan, fits), []
    for name, planned in sorted(plan.datasets.items(), key=lambda item: -item[1].dataset.features.size):
        ends, own = _round_ends(plan, name), [fit for fit in fits if fit.job.dataset == name]
        going_on = {fit.job.learner for fit in own if fit.job.round == number - 1}
        if number == 0:
            going_on = set(planned.learners)
        elif number < len(ends) and going_on:
            going_on &= unsettled(evidence_of(plan, own), plan.config.analysis, ends[number - 1])
        else:
            continue
        splits = range(ends[number - 1] if number else 0, ends[number])
        learners = [learner for learner in planned.learners if learner in going_on]
        jobs += [Job(name, learner, split, number) for split in splits for learner in learners]
    return jobs


def given_up(fits: Iterable[Fit]) -> set[tuple[str, str]]:
    """The data sets and learners whose first splits all failed in one way."""
    failures = defaultdict(list)
    for fit in fits:
        if fit.job.split < FIRST_SPLITS and fit.failure:
            failures[fit.job.dataset, fit.job.learner].append(likeness(fit.failure))
    return {key for key, causes in failures.items() if len(causes) == FIRST_SPLITS and len(set(causes)) == 1}


def with_skipped(plan: Plan, fits: Sequence[Fit]) -> list[Fit]:
    """The fits, with the rest of a given-up learner's first round as skipped.

    That includes any that had already started, so the result does not depend on the number of workers.
    """
    hopeless, skipped = given_up(fits), FitResult("skipped", error=GIVE_UP_REASON)
    kept = [
        fit
        for fit in fits
        if fit.job.split < FIRST_SPLITS or (fit.job.dataset, fit.job.learner) not in hopeless
    ]
    return kept + [
        scored_fit(Job(dataset, learner, split), plan, skipped)
        for dataset, learner in hopeless
        for split in range(FIRST_SPLITS, _round_ends(plan, dataset)[0])
    ]


def _round_ends(plan: Plan, dataset: str) -> tuple[int, ...]:
    """How many splits are done after each round."""
    splits = plan.datasets[dataset].splits
    return (*(looks(splits) if plan.config.stop_early else ()), len(splits))
