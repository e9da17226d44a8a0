"""The built-in learners."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.tasks.model.rows import Task


@dataclass(frozen=True)
class Implementation:
    path: str
    defaults: Mapping[str, Any] = field(default_factory=dict)


def _both(stem: str, **defaults: Any) -> dict[Task, Implementation]:
    return {
        "classification": Implementation(f"{stem}Classifier", defaults),
        "regression": Implementation(f"{stem}Regressor", defaults),
    }


BUILTIN: dict[str, dict[Task, Implementation]] = {
    "dummy": _both("sklearn.dummy.Dummy"),
    "linear": {
        "classification": Implementation("sklearn.linear_model.LogisticRegression", {"max_iter": 1000}),
        "regression": Implementation("sklearn.linear_model.Ridge"),
    },
    "knn": _both("sklearn.neighbors.KNeighbors"),
    "naive_bayes": {"classification": Implementation("sklearn.naive_bayes.GaussianNB")},
    "tree": _both("sklearn.tree.DecisionTree"),
    "forest": _both("sklearn.ensemble.RandomForest"),
    "boosting": _both("sklearn.ensemble.HistGradientBoosting"),
    "svm": {
        "classification": Implementation("sklearn.svm.SVC"),
        "regression": Implementation("sklearn.svm.SVR"),
    },
    "lightgbm": _both("lightgbm.LGBM", n_jobs=1, verbose=-1),
    "xgboost": _both("xgboost.XGB", n_jobs=1),
    "catboost": _both("catboost.CatBoost"),
}


def builtin_name(use: Any) -> str | None:
    """The built-in learner that ``use`` names, in any spelling."""
    name = use.strip().lower().replace("-", "_") if isinstance(use, str) else None
    return name if name in BUILTIN else None
