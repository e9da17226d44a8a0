"""Choose a learner's parameters by cross-validation inside its training rows."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.fit.inner_cv import InnerSplitter, rows_are_dependent
from bakeoff.tasks.fit.targets import train_on_targets
from bakeoff.tasks.learners.search import DEFAULT_FOLDS, Candidate, Search
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.messages import FitError, FitWarning
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.model.samples import take
from bakeoff.tasks.split.inner import InnerFolds, RowOrder, random_splitter


def best_candidate(
    search: Search, make: Callable[[Candidate], Any], features: Any, rows: Rows, seed: int, threads: int
) -> Candidate:
    """The candidate with the best mean score over the folds. The first one wins a tie.

    Each is trained as the final model is, with weights, early stopping and inner folds. ``GridSearchCV``
    cannot do that: it gives a candidate neither its groups nor validation rows.
    """
    assert search.metric is not None
    folds, candidates = _folds(rows, seed), search.candidates()
    metric = for_targets(search.metric, rows.target)
    scores: dict[int, FloatArray] = {}
    for at, candidate in enumerate(candidates):
        try:
            scores[at] = _scores(metric, functools.partial(make, candidate), features, rows, folds, threads)
        except Exception as error:
            if not scores and candidate is candidates[-1]:
                raise
            print(f"The candidate {search.label(candidate)} raised {error!r}", flush=True)
            warnings.warn(
                "Tuning left out a candidate that failed. See output.log.", FitWarning, stacklevel=1
            )
    table = np.array(list(scores.values())) * (1 if search.metric.higher_is_better else -1)
    # A metric may be undefined on a fold, as AUC is where the fold has one class.
    table = table[:, np.isfinite(table).any(axis=0)]
    if not table.size:
        raise FitError("tuning failed, because the metric is undefined on every inner fold")
    means = np.where(np.isfinite(table), table, -np.inf).mean(axis=1)
    return candidates[list(scores)[int(means.argmax())]]


def _scores(
    metric: Metric, make: Callable[[], Any], features: Any, rows: Rows, folds: InnerFolds, threads: int
) -> FloatArray:
    scores = []
    for known, held_out in folds:
        model = train_on_targets(make(), take(features, known), rows.take(known), threads)
        prediction = model.predict(take(features, held_out), frozenset({metric.needs}))
        with np.errstate(all="ignore"):
            scores.append(metric.score(rows.target.take(held_out), prediction))
    return np.array(scores, dtype=np.float64)


def _folds(rows: Rows, seed: int) -> InnerFolds:
    splitter = random_splitter(rows.target, DEFAULT_FOLDS, seed)
    if rows_are_dependent(rows):
        layouts = {len(rows): RowOrder.of(rows)}
        has_classes = bool(rows.target.classes)
        splitter = InnerSplitter(splitter, layouts, has_classes, tests_every_row=False, has_nested=False)
    return list(splitter.split(np.empty(len(rows)), rows.target.values))
