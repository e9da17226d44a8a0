"""Let histogram boosting decide when to stop on rows of other groups, or of a later time."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from bakeoff.tasks.fit.folds import Layout
from bakeoff.tasks.fit.inner_cv import set_inner_splitters
from bakeoff.tasks.model.sample import Sample

MAX_ROWS_WITHOUT_STOPPING = 10_000
"""scikit-learn's rule for ``early_stopping="auto"``."""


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
    trial = clone(booster).set_params(early_stopping=True)
    trial.fit(on_train, y[train], X_val=on_held_out, y_val=y[held_out])
    booster.set_params(early_stopping=False, max_iter=trial.n_iter_)


def _stops_early(booster: Any, rows: int) -> bool:
    if type(booster) not in (HistGradientBoostingClassifier, HistGradientBoostingRegressor):
        return False
    stops = rows > MAX_ROWS_WITHOUT_STOPPING if booster.early_stopping == "auto" else booster.early_stopping
    return bool(stops) and booster.validation_fraction is not None
