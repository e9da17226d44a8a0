"""Let histogram boosting decide when to stop on rows of other groups, or of a later time."""

from itertools import chain, islice
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.fit.folds import Layout
from bakeoff.tasks.fit.inner_cv import set_inner_splitters
from bakeoff.tasks.model.sample import Sample

MAX_ROWS_WITHOUT_STOPPING = 10_000
"""scikit-learn's rule for ``early_stopping="auto"``."""
FIRST_BATCH_ROUNDS = 32


def set_boosting_rounds(estimator: Any, features: Any, y: Any, sample: Sample) -> None:
    """Find the number of rounds on held-out rows, so that the real fit can use all the rows.

    The booster's own held-out rows are drawn at random. They resemble its training rows, so it stops late.
    """
    booster = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not _stops_early(booster, len(y)):
        return
    layout, share = Layout.of(sample), booster.validation_fraction
    count = max(2, round(1 / share if share < 1 else len(y) / share))
    folds = layout.group_folds(count) if layout.times is None else layout.forward_folds(count - 1)
    if not folds:
        return
    train, held_out = folds[-1]
    if sample.target.classes and len(np.unique(y[train])) < len(np.unique(y)):
        return
    on_train, on_held_out = (_safe_indexing(features, rows) for rows in (train, held_out))
    if booster is not estimator and len(estimator) > 1:
        steps = clone(estimator[:-1])
        set_inner_splitters(steps, sample.take(train))
        on_train, on_held_out = steps.fit_transform(on_train, y[train]), steps.transform(on_held_out)
    find_rounds = _rounds if has_fit_parameter(booster, "X_val") else _rounds_in_sklearn_1_6
    rounds = find_rounds(clone(booster), on_train, y[train], on_held_out, y[held_out])
    booster.set_params(early_stopping=False, max_iter=rounds)


def _rounds(trial: Any, X: Any, y: Any, X_val: Any, y_val: Any) -> int:
    return int(trial.set_params(early_stopping=True).fit(X, y, X_val=X_val, y_val=y_val).n_iter_)


def _rounds_in_sklearn_1_6(trial: Any, X: Any, y: Any, X_val: Any, y_val: Any) -> int:
    """Its ``fit`` takes no held-out rows, so add rounds in batches and apply its stopping rule to each round.

    The private names are safe to use, because only that one release runs this code.
    """
    from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import _patch_raw_predict

    def score(raw: FloatArray) -> float:
        if trial.scoring == "loss":
            truth = np.searchsorted(trial.classes_, y_val) if is_classifier(trial) else y_val
            return -float(trial._loss(truth.astype(np.float64), raw))
        with _patch_raw_predict(trial, raw):
            return float(check_scoring(trial, trial.scoring)(trial, X_val, y_val))

    limit: int = trial.max_iter
    scores: list[float] = []
    trial.set_params(early_stopping=False, warm_start=True)
    while len(scores) <= limit:
        trial.set_params(max_iter=min(limit, max(FIRST_BATCH_ROUNDS, 2 * len(scores)))).fit(X, y)
        start = np.repeat(trial._baseline_prediction, len(y_val), axis=0)
        for raw in islice(chain([start], trial._staged_raw_predict(X_val)), len(scores), None):
            scores.append(score(raw))
            if trial._should_stop(scores):
                return len(scores) - 1
    return limit


def _stops_early(booster: Any, rows: int) -> bool:
    if type(booster) not in (HistGradientBoostingClassifier, HistGradientBoostingRegressor):
        return False
    stops = rows > MAX_ROWS_WITHOUT_STOPPING if booster.early_stopping == "auto" else booster.early_stopping
    return bool(stops) and booster.validation_fraction is not None
