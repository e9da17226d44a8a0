"""A data set's fits in rounds, so that a run can stop early."""

from collections.abc import Callable, Iterator

from bakeoff.tasks.analyze.stopping import looks, unsettled
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.plan.ledger import Job
from bakeoff.tasks.plan.plan import Plan

Round = list[list[Job]]
"""By split."""


def rounds(plan: Plan, dataset: str, so_far: Callable[[], Evidence]) -> Iterator[Round]:
    """Ask for a round only once all fits of the one before it are entered."""
    planned = plan.datasets[dataset]
    learners, done = list(planned.learners), 0
    for end in (*(looks(planned.splits) if plan.config.stop_early else ()), len(planned.splits)):
        if done:
            open_ = unsettled(so_far(), plan.config.analysis, done)
            learners = [learner for learner in learners if learner in open_]
        if not learners:
            return
        yield [[Job(dataset, learner, split) for learner in learners] for split in range(done, end)]
        done = end
