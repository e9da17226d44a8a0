"""What LightGBM, XGBoost and CatBoost need beyond scikit-learn's interface. It imports none of them."""

import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd
from sklearn.base import clone

from bakeoff.stats_core.arrays import FloatArray

LIBRARIES = ("lightgbm", "xgboost", "catboost")

# Each library accepts several names for one setting.
_PATIENCE = ("early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change", "od_wait")
_ROUNDS = (
    *("n_estimators", "iterations", "num_iterations", "num_iteration", "num_boost_round", "num_trees"),
    *("num_tree", "num_round", "num_rounds", "nrounds", "n_iter", "max_iter"),
)
_CATBOOST_DEFAULTS = (
    ("thread_count", 1, ()),
    ("allow_writing_files", False, ("train_dir", "save_snapshot")),
    ("verbose", False, ("silent", "logging_level", "verbose_eval")),
)
"""A parameter, its value, and the other parameters by which the user may have decided the matter."""


def library_of(estimator: Any) -> str | None:
    """The boosting library that an estimator or a class comes from, if any."""
    kind = estimator if isinstance(estimator, type) else type(estimator)
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((package for package in packages if package in LIBRARIES), None)


def has_own_seed(source: Any, params: Mapping[str, Any]) -> bool:
    return library_of(source) is not None and not {"seed", "random_seed"}.isdisjoint(params)


def set_catboost_defaults(part: Any) -> None:
    """By default CatBoost takes every core, writes a folder of logs and prints each round."""
    if library_of(part) != "catboost" or part.is_fitted():
        return
    given = part.get_params()
    for name, value, alternatives in _CATBOOST_DEFAULTS:
        if given.keys().isdisjoint({name, *alternatives}):
            part.set_params(**{name: value})
    # CatBoost copies a list, which makes scikit-learn's clone fail. It does not copy a tuple.
    part.set_params(**{name: tuple(value) for name, value in given.items() if isinstance(value, list)})


def predict_options(estimator: Any) -> dict[str, Any]:
    """CatBoost predicts on every core, whatever it was trained with."""
    return {"thread_count": 1} if library_of(estimator) == "catboost" else {}


def named_categories(estimator: Any) -> tuple[str | int, ...]:
    """The columns that the user told CatBoost to treat as categories, by name or position."""
    given = estimator.get_params().get("cat_features") if library_of(estimator) == "catboost" else None
    return () if given is None else tuple(given)


def declare_categories(estimator: Any, features: Any) -> None:
    """Tell a booster to use the columns of type ``category``. LightGBM does so without being told."""
    library = library_of(estimator)
    if library is None or not isinstance(features, pd.DataFrame):
        return
    positions = tuple(at for at, dtype in enumerate(features.dtypes) if dtype == "category")
    if positions and library == "xgboost":
        estimator.set_params(enable_categorical=True)
    elif positions and library == "catboost":
        names = list(features.columns)
        named = (names.index(own) if own in names else own for own in named_categories(estimator))
        estimator.set_params(cat_features=tuple({*positions, *(at for at in named if isinstance(at, int))}))


def stops_early(estimator: Any) -> bool:
    return library_of(estimator) is not None and bool(_given(estimator, _PATIENCE))


def turn_off_early_stopping(booster: Any) -> None:
    # CatBoost needs no change: it ignores the setting when it has no validation rows.
    if library_of(booster) != "catboost":
        booster.set_params(**dict.fromkeys(_given(booster, _PATIENCE)))


def set_best_rounds(
    booster: Any, train: tuple[Any, Any, FloatArray | None], held_out: tuple[Any, Any, FloatArray | None]
) -> None:
    """Set the number of rounds that does best on the held-out features, outcomes and weights."""
    (X, y, weights), (X_val, y_val, val_weights) = train, held_out
    trial, library = clone(booster), library_of(booster)
    listed_weights = None if val_weights is None else [val_weights]
    if library == "lightgbm":
        with warnings.catch_warnings():
            # LightGBM 4.7 asks for eval_y instead, but does not encode class labels that are given that way.
            warnings.filterwarnings("ignore", ".*eval_set.* deprecated")
            trial.fit(
                X, y, sample_weight=weights, eval_set=[(X_val, y_val)], eval_sample_weight=listed_weights
            )
        rounds = trial.best_iteration_ or trial.n_iter_
    elif library == "xgboost":
        validation = {"eval_set": [(X_val, y_val)], "sample_weight_eval_set": listed_weights}
        rounds = trial.fit(X, y, sample_weight=weights, verbose=False, **validation).best_iteration + 1
    else:
        from catboost import Pool

        columns = {name: trial.get_params().get(name) for name in ("cat_features", "text_features")}
        trial.fit(X, y, sample_weight=weights, eval_set=Pool(X_val, y_val, weight=val_weights, **columns))
        rounds = trial.get_best_iteration() + 1
        # CatBoost would otherwise derive another learning rate from the new number of rounds.
        booster.set_params(
            **dict.fromkeys(_given(booster, ("eta",)) or ["learning_rate"], trial.learning_rate_)
        )
    booster.set_params(**dict.fromkeys(_given(booster, _ROUNDS) or ["n_estimators"], int(rounds)))


def _given(booster: Any, names: tuple[str, ...]) -> list[str]:
    params = booster.get_params()
    return [name for name in names if params.get(name)]
