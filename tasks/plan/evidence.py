"""From fits to what the analysis reads."""

from collections import Counter
from collections.abc import Iterable, Iterator

from bakeoff.tasks.metrics.scoring import with_pooled_scores
from bakeoff.tasks.model.evidence import Evidence, Outputs, scores_table
from bakeoff.tasks.model.messages import counted, merged, prefixed
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.plan.jobs import Fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import stops_early

MAX_WARNINGS_A_LEARNER = 3


def evidence_of(plan: Plan, fits: Iterable[Fit]) -> Evidence:
    """It is the same in whatever order the fits ended."""
    fits = in_plan_order(plan, fits)
    by_job = {(fit.job.dataset, fit.job.learner, fit.job.split): fit for fit in fits}
    datasets = {fit.job.dataset: plan.datasets[fit.job.dataset] for fit in fits}

    def outputs_of(name: str) -> Outputs:
        def predicted(learner: str, split: int) -> Prediction:
            read = by_job[name, learner, split].predictions
            assert read is not None
            return read()

        return Outputs(datasets[name].dataset.rows, datasets[name].tested, predicted)

    scores = scores_table(score for fit in fits for score in fit.scores)
    scores["stop_early"] = scores["dataset"].isin(
        [n for n in datasets if stops_early(datasets[n], plan.config)]
    )
    evidence = Evidence(
        scores,
        {name: outputs_of(name) for name in datasets},
        {m.name: m for planned in plan.datasets.values() for m in planned.metrics if m.is_own},
        {name: planned.notes for name, planned in datasets.items()},
        (*plan.warnings(), *_learner_warnings(fits)),
        plan.run,
    )
    return with_pooled_scores(evidence)


def in_plan_order(plan: Plan, fits: Iterable[Fit]) -> list[Fit]:
    pairs = ((name, learner) for name, planned in plan.datasets.items() for learner in planned.learners)
    place = {pair: at for at, pair in enumerate(pairs)}
    return sorted(fits, key=lambda fit: (place[fit.job.dataset, fit.job.learner], fit.job.split))


def _learner_warnings(fits: Iterable[Fit]) -> Iterator[str]:
    """Each learner's commonest warnings, once each, with a count."""
    by_learner: dict[str, list[str]] = {}
    for fit in fits:
        by_learner.setdefault(fit.job.learner, []).extend(fit.warnings)
    for learner, warnings in by_learner.items():
        notes = merged(warnings)
        for warning, count in Counter(warnings).most_common(MAX_WARNINGS_A_LEARNER):
            yield prefixed(f"{learner} warned in {counted(count, 'fit')}: ", notes[warning])
