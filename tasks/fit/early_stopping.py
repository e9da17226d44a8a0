"""Find a booster's number of rounds on validation rows that respect groups and time."""

import warnings
from itertools import chain, islice
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.inner_cv import rows_are_dependent, set_inner_splitters
from bakeoff.tasks.learners import boosters
from bakeoff.tasks.model.messages import FitWarning
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.split.inner import RowOrder, random_splitter

MAX_ROWS_WITHOUT_STOPPING = 10_000
"""scikit-learn's rule for ``early_stopping="auto"``."""
FIRST_BATCH_ROUNDS = 32
VALIDATION_SHARE = 0.1


def set_boosting_rounds(estimator: Any, features: Any, y: Any, rows: Rows) -> None:
    """Find the number of rounds on held-out rows, so that the real fit can use all the rows.

    Histogram boosting draws its own validation rows at random, which is right only for independent rows.
    """
    booster = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    is_histogram = _stops_early(booster, len(y)) and rows_are_dependent(rows)
    if not is_histogram and not boosters.stops_early(booster):
        return
    share = booster.validation_fraction if is_histogram else booster.get_params().get("eval_fraction")
    fold = _validation_fold(rows, share or VALIDATION_SHARE)
    if fold is None:
        if not is_histogram:
            warnings.warn(
                "Early stopping was left out: there are too few rows to validate on.",
                FitWarning,
                stacklevel=1,
            )
            boosters.turn_off_early_stopping(booster)
        return
    train, held_out = fold
    on_train, on_held_out = (_safe_indexing(features, positions) for positions in fold)
    y_train = y[train]
    weights, held_out_weights = (rows.target.take(positions).weights for positions in fold)
    for step in [step for _, step in estimator.steps[:-1]] if booster is not estimator else []:
        if step is None or step == "passthrough":
            continue
        step = clone(step)
        if hasattr(step, "fit_resample"):
            on_train, y_train = step.fit_resample(on_train, y_train)
            continue
        if rows_are_dependent(rows):
            set_inner_splitters(step, rows.take(train))
        fitted = make_pipeline(step)  # It also takes a step that has no fit_transform.
        on_train, on_held_out = fitted.fit_transform(on_train, y_train), step.transform(on_held_out)
    training, validation = (on_train, y_train, weights), (on_held_out, y[held_out], held_out_weights)
    if is_histogram:
        find_rounds = _rounds if has_fit_parameter(booster, "X_val") else _rounds_in_sklearn_1_6
        booster.set_params(max_iter=find_rounds(clone(booster), *training, *validation), early_stopping=False)
    else:
        boosters.set_best_rounds(booster, training, validation)
        boosters.turn_off_early_stopping(booster)


def _validation_fold(rows: Rows, share: float) -> tuple[IntArray, IntArray] | None:
    """Training and validation rows. None if no training rows with every class can be found."""
    target = rows.target
    count = max(2, round(1 / share if share < 1 else len(target) / share))
    if not rows_are_dependent(rows):
        folds = list(random_splitter(target, count, seed=0).split(target.values, target.values))
    elif rows.times is None:
        folds = RowOrder.of(rows).group_folds(count)
    else:
        folds = RowOrder.of(rows).forward_folds(count - 1)[-1:]
    for train, held_out in reversed(folds):
        if not target.classes or len(np.unique(target.values[train])) == len(np.unique(target.values)):
            return train, held_out
    return None


def _rounds(trial: Any, X: Any, y: Any, weights: Any, X_val: Any, y_val: Any, val_weights: Any) -> int:
    trial.set_params(early_stopping=True)
    return int(trial.fit(X, y, weights, X_val=X_val, y_val=y_val, sample_weight_val=val_weights).n_iter_)


def _rounds_in_sklearn_1_6(
    trial: Any, X: Any, y: Any, weights: Any, X_val: Any, y_val: Any, val_weights: Any
) -> int:
    """Its ``fit`` takes no held-out rows, so add rounds in batches and apply its stopping rule to each round.

    The private names are safe to use, because only that one release runs this code.
    """
    from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import _patch_raw_predict

    def score(raw: FloatArray) -> float:
        if trial.scoring == "loss":
            truth = np.searchsorted(trial.classes_, y_val) if is_classifier(trial) else y_val
            return -float(trial._loss(truth.astype(np.float64), raw, val_weights))
        with _patch_raw_predict(trial, raw):
            return float(check_scoring(trial, trial.scoring)(trial, X_val, y_val, **weighting))

    weighting = {} if val_weights is None else {"sample_weight": val_weights}
    limit: int = trial.max_iter
    scores: list[float] = []
    trial.set_params(early_stopping=False, warm_start=True)
    while len(scores) <= limit:
        trial.set_params(max_iter=min(limit, max(FIRST_BATCH_ROUNDS, 2 * len(scores)))).fit(X, y, weights)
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
