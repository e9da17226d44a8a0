"""From a fit's outcome to its rows of the scores table."""

import functools
import math
import warnings
from collections.abc import Iterator

import numpy as np

from bakeoff.tasks.fit.causes import one_line
from bakeoff.tasks.fit.values import FitResult
from bakeoff.tasks.model.evidence import Score
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.sample import Prediction, Target
from bakeoff.tasks.plan.dataset_plan import DatasetPlan


def scores_of(
    planned: DatasetPlan, learner: str, index: int, outcome: FitResult, stop_early: bool
) -> Iterator[Score]:
    """A row for each metric."""
    cut, target, sweep = (
        planned.cut(index),
        planned.dataset.sample.target,
        planned.learners[learner].entry.sweep,
    )
    train, test = cut.split.train, cut.split.test
    row = functools.partial(
        Score,
        dataset=planned.dataset.name,
        learner=learner,
        scheme=planned.splits.scheme,
        split=index,
        repeat=cut.split.repeat,
        fold=cut.split.fold,
        n_train=len(train),
        n_test=len(test),
        fit_seconds=outcome.fit_seconds,
        predict_seconds=outcome.predict_seconds,
        n_splits=len(planned.splits),
        n_rows=len(target),
        n_groups=planned.groups,
        n_rarest=planned.rarest,
        stop_early=stop_early,
        timing=outcome.timing,
        data_key=planned.dataset.fingerprint,
        split_key=cut.key,
        sweep=sweep.learner if sweep else None,
        sweep_parameter=sweep.parameter if sweep else None,
        sweep_value=sweep.value if sweep else None,
    )
    for metric in planned.metrics:
        status, error, score, train_score = outcome.status, outcome.error, None, None
        if (said := outcome.prediction) is not None:
            score, error = _score(metric, target.take(test), said.take(slice(len(test))))
            train_score, _ = _score(
                metric, target.take(train[cut.train_sample]), said.take(slice(len(test), None))
            )
            status = "ok" if error is None else "error"
        yield row(
            metric=metric.name,
            higher_is_better=metric.higher_is_better,
            decides=metric is planned.metrics[0],
            score=score,
            train_score=train_score,
            status=status,
            error=error,
        )


def _score(metric: Metric, target: Target, prediction: Prediction) -> tuple[float | None, str | None]:
    """The score, or else why there is none."""
    if not metric.can_score(prediction):
        return None, f"the fitted learner gave no class scores, which {metric.name} needs"
    try:
        with np.errstate(all="ignore"):
            score = float(metric.score(target, prediction))
    except Exception as error:  # The metric may be the user's own.
        # The scores get the masked text. A warning shows the full text locally, once for each text.
        warnings.warn(f"The metric {metric.name} raised {error!r}", stacklevel=1)
        return None, f"the metric {metric.name} raised {one_line(error)}"
    return (score, None) if math.isfinite(score) else (None, f"{metric.name} is not finite on the test rows")
