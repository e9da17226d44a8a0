"""Record which learners a run evaluated, so that ``refit`` can refuse any other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bakeoff.tasks.fit.fingerprint import Fingerprint
from bakeoff.tasks.fit.values import Read, Reads
from bakeoff.tasks.model.sample import Sample
from bakeoff.tasks.plan.jobs import Fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.store.learners import LEARNERS, EvaluatedLearner, EvaluatedLearners
from bakeoff.tasks.store.record import read_json


def evaluated_learners(plan: Plan, fits: Sequence[Fit]) -> Iterator[EvaluatedLearner]:
    inputs: dict[tuple[str, str], dict[tuple[Read, ...], Reads]] = defaultdict(dict)
    for fit in fits:
        if fit.inputs:
            inputs[fit.job.dataset, fit.job.learner][fit.inputs.items] = fit.inputs
    for dataset, planned in plan.datasets.items():
        ties = groups_and_times(planned.dataset.sample)
        for name, checked in planned.learners.items():
            yield EvaluatedLearner(
                dataset=dataset,
                learner=name,
                identities=checked.learner.identities,
                inputs=tuple(inputs[dataset, name].values()),
                groups_and_times=ties,
            )


def groups_and_times(sample: Sample) -> str:
    return Fingerprint().of((sample.groups, sample.times)).hex()


def evaluated_in(folder: Path, dataset: str, learner: str) -> EvaluatedLearner | None:
    """None for a run of a release that did not record it."""
    if not (folder / LEARNERS).exists():
        return None
    stored = read_json(folder / LEARNERS, EvaluatedLearners).learners
    return next((found for found in stored if (found.dataset, found.learner) == (dataset, learner)), None)
