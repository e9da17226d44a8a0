"""From fits to what the analysis reads."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bakeoff.tasks.metrics.scoring import with_pooled_scores
from bakeoff.tasks.model.evidence import Evidence, Outputs, scores_table
from bakeoff.tasks.model.messages import counted, listed, merged, prefixed
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.plan.jobs import Fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import stops_early
from bakeoff.tasks.split.schemes import SCHEMES

MAX_WARNINGS_A_LEARNER = 3
_WHY_ONCE = {
    "none": "there is no randomness",
    "fixed": "you fixed the seed",
    "possible": "you asked for one seed",
}


def evidence_of(plan: Plan, fits: Sequence[Fit]) -> Evidence:
    """It is the same in whatever order the fits ended."""
    once = fitted_once(plan, fits)
    fits = [
        fit
        for fit in in_plan_order(plan, fits)
        if not fit.job.split or (fit.job.dataset, fit.job.learner) not in once
    ]
    evidence = fits_as_evidence(plan, fits)
    notes = {
        name: (*plan.datasets[name].notes, *_seed_notes(name, fits, once), *pooling)
        for name, pooling in evidence.notes.items()
    }
    return replace(evidence, notes=notes, warnings=(*plan.warnings(), *_learner_warnings(fits)))


def fits_as_evidence(plan: Plan, fits: Sequence[Fit]) -> Evidence:
    fits = in_plan_order(plan, fits)
    by_job = {(fit.job.dataset, fit.job.learner, fit.job.split): fit for fit in fits}
    datasets = {fit.job.dataset: plan.datasets[fit.job.dataset] for fit in fits}

    def outputs_of(name: str) -> Outputs:
        def predicted(learner: str, split: int) -> Prediction:
            read = by_job[name, learner, split].predictions
            assert read is not None
            return read()

        return Outputs(
            datasets[name].dataset.rows,
            datasets[name].tested,
            predicted,
            own_values=datasets[name].own_values if fits[0].job.divisor == 1 else {},
        )

    scores = scores_table(score for fit in fits for score in fit.scores)
    scores["stop_early"] = scores["dataset"].isin(
        [n for n in datasets if stops_early(datasets[n], plan.config)]
    )
    evidence = Evidence(
        scores,
        {name: outputs_of(name) for name in datasets},
        {m.name: m for planned in plan.datasets.values() for m in planned.metrics if m.is_own},
        run=plan.run,
    )
    return with_pooled_scores(evidence)


def fitted_once(plan: Plan, fits: Sequence[Fit]) -> dict[tuple[str, str], str]:
    """The data sets with one test set, each with the learners that need no more seeds on it, and why not."""
    first_two: dict[tuple[str, str], list[Fit]] = {}
    for fit in fits:
        if fit.job.split < 2 and SCHEMES[plan.datasets[fit.job.dataset].splits.scheme].judges_predictors:
            first_two.setdefault((fit.job.dataset, fit.job.learner), []).append(fit)
    found = {}
    for (dataset, learner), two in first_two.items():
        randomness = plan.datasets[dataset].learners[learner].randomness
        if randomness != "possible" or plan.config.seeds == 1:
            found[dataset, learner] = _WHY_ONCE[randomness]
        elif plan.config.seeds is None and _are_identical(
            [fit.predictions() for fit in two if fit.predictions]
        ):
            found[dataset, learner] = "two seeds gave the same predictions"
    return found


def _are_identical(two: Sequence[Prediction]) -> bool:
    return len(two) == 2 and all(map(np.array_equal, *(vars(prediction).values() for prediction in two)))


def _seed_notes(dataset: str, fits: Sequence[Fit], once: Mapping[tuple[str, str], str]) -> Iterator[str]:
    told: dict[str, list[str]] = {}
    counts = Counter(fit.job.learner for fit in fits if fit.job.dataset == dataset and fit.scores[0].seed)
    for learner in dict.fromkeys(fit.job.learner for fit in fits if fit.job.dataset == dataset):
        if why := once.get((dataset, learner)):
            told.setdefault(f"Fitted once, as {why}", []).append(learner)
        elif counts[learner]:
            told.setdefault(f"Fitted under {counted(counts[learner], 'seed')}", []).append(learner)
    return (f"{how}: {listed(learners)}." for how, learners in told.items())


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
