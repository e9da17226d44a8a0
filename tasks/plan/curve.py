"""The fits for the curve, which follow a data set's last round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import leaders
from bakeoff.tasks.plan.evidence import evidence_of, fits_as_evidence
from bakeoff.tasks.plan.jobs import Fit, Job
from bakeoff.tasks.plan.plan import Plan

DIVISORS = (8, 4, 2)
MIN_TRAINING_ROWS = 10


def curve_jobs(plan: Plan, dataset: str, fits: Sequence[Fit]) -> list[Job]:
    """The two leaders, on the splits that both have. With one test set, each under its own seeds."""
    planned, grid = plan.datasets[dataset], grids(evidence_of(plan, fits))[0]
    sign = -1 if grid.metric.higher_is_better else 1
    ranked = sorted(grid.complete, key=lambda name: sign * float(np.nanmean(grid.of(name))))
    if len(pair := leaders(ranked, plan.config.baseline)[:2]) < 2:
        return []
    return [
        Job(dataset, learner, split, divisor)
        for divisor in reversed(DIVISORS)
        if len(planned.trained(0)) >= divisor * MIN_TRAINING_ROWS
        for learner in pair
        for split in grid.splits[grid.finished(*([learner] if planned.has_seeds else pair))].tolist()
    ]


def with_curve(evidence: Evidence, plan: Plan, fits: Sequence[Fit]) -> Evidence:
    """``fits`` are those on smaller training sets."""
    if not plan.config.curve:
        return evidence
    parts = {divisor: [fit for fit in fits if fit.job.divisor == divisor] for divisor in DIVISORS}
    notes = {name: (*notes, *_gaps_in_curve(name, fits)) for name, notes in evidence.notes.items()}
    smaller = {divisor: fits_as_evidence(plan, part) for divisor, part in parts.items() if part}
    return replace(evidence, notes=notes, smaller=smaller)


def _gaps_in_curve(dataset: str, fits: Sequence[Fit]) -> list[str]:
    jobs = [(fit.job, fit.failure) for fit in fits if fit.job.dataset == dataset]
    if not jobs:
        return [
            f"There is no curve: it needs two learners that finished, and {2 * MIN_TRAINING_ROWS} training "
            "rows."
        ]
    failed = {job.divisor: f"{job.learner} failed ({failure})" for job, failure in jobs if failure}
    return [
        f"The curve lacks 1/{divisor} of the rows, on which {why}." for divisor, why in sorted(failed.items())
    ]
