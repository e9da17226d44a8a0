"""Real scikit-learn learners that make discrete choices, in the form that ``learners.py`` describes."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn
from sklearn.base import is_classifier
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from bakeoff.stats_core.arrays import FloatArray
from benchmarks.calibration.learners import Algorithm, Mask

ESTIMATORS: dict[str, Callable[[], Any]] = {
    "SelectKBest(5), logistic": lambda: make_pipeline(SelectKBest(k=5), LogisticRegression()),
    "SelectKBest(1), linear": lambda: make_pipeline(SelectKBest(f_regression, k=1), LinearRegression()),
    "SelectKBest(20), ridge": lambda: make_pipeline(SelectKBest(f_regression, k=20), Ridge()),
    "Lasso": lambda: Lasso(alpha=0.1),
    "stronger Lasso": lambda: Lasso(alpha=0.11),
    "stump": lambda: DecisionTreeRegressor(max_depth=1, random_state=0),
    "tuned neighbours": lambda: GridSearchCV(
        KNeighborsRegressor(algorithm="brute"),
        {"n_neighbors": [3, 4, 5]},
        cv=ShuffleSplit(1, test_size=0.3, random_state=0),
    ),
    "early stopping": lambda: GradientBoostingRegressor(
        n_estimators=30,
        learning_rate=0.3,
        max_depth=1,
        validation_fraction=0.2,
        n_iter_no_change=2,
        random_state=0,
    ),
}


def _fitted_on_each_split(build: Callable[[], Any]) -> Algorithm:
    def outputs(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
        found = np.zeros(trained.shape)
        # Checking the input and the parameters would take most of the time.
        unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
        with unchecked, warnings.catch_warnings(action="ignore"):
            for of_split, train in zip(found, trained, strict=True):
                model, test = build().fit(features[train], target[train]), features[~train]
                of_split[~train] = (
                    model.predict_proba(test)[:, 1] if is_classifier(model) else model.predict(test)
                )
        return found

    return outputs


ALGORITHMS = {name: _fitted_on_each_split(build) for name, build in ESTIMATORS.items()}
