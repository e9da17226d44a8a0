"""What LightGBM, XGBoost and CatBoost need beyond scikit-learn's interface. It imports none of them."""

import sys
import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd
from sklearn.base import clone

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.model.messages import InputError, suggest

LIBRARIES = ("lightgbm", "xgboost", "catboost")

# Each library accepts several names for one setting.
_PATIENCE = ("early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change", "od_wait")
_CATBOOST_STOPPING = ("od_type", "od_pval", "use_best_model")
"""Each of these asks CatBoost for early stopping, also without a patience."""
_CATBOOST_DERIVED = ("learning_rate", "max_ctr_complexity", "leaf_estimation_iterations", "boosting_type")
"""Unless they are given, CatBoost derives these from the number of rounds."""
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


def is_unseeded_catboost(part: Any) -> bool:
    """CatBoost keeps its parameters in a dict, so it has no attribute ``random_state``."""
    is_untrained = library_of(part) == "catboost" and not part.is_fitted()
    return is_untrained and all(part.get_param(name) is None for name in ("random_seed", "random_state"))


def prepare_booster(part: Any) -> None:
    library = library_of(part)
    if library == "xgboost" and isinstance(getattr(part, "monotone_constraints", None), list):
        part.monotone_constraints = tuple(part.monotone_constraints)  # A config cannot write a tuple.
    if library != "catboost" or part.is_fitted():
        return
    # CatBoost copies its lists and dicts, which fails a check in scikit-learn's own way to clone.
    vars(sys.modules[library])["CatBoost"].__sklearn_clone__ = lambda model: type(model)(**model.get_params())
    # By default it takes every core, writes a folder of logs and prints each round.
    given = part.get_params()
    for name, value, alternatives in _CATBOOST_DEFAULTS:
        if given.keys().isdisjoint({name, *alternatives}):
            part.set_params(**{name: value})
    # With tuples of columns, a saved model can be cloned without bakeoff too.
    columns = (name for name in given if name.endswith("_features") and isinstance(given[name], list))
    part.set_params(**{name: tuple(given[name]) for name in columns})


def check_lightgbm_parameters(part: Any) -> None:
    """LightGBM ignores a name that it does not know. XGBoost warns of one, and CatBoost refuses it."""
    if library_of(part) != "lightgbm":
        return
    aliases = sys.modules["lightgbm"].basic._ConfigAliases._get_all_param_aliases()
    known = [*part._get_param_names(), *(name for names in aliases.values() for name in names)]
    if unknown := sorted(part.get_params().keys() - {*known, "class_weight", "importance_type"}):
        raise InputError(f'there is no parameter "{unknown[0]}". {suggest(unknown[0], known)}')


def ranking_argument(estimator: Any) -> str | None:
    """The argument by which a ranker's ``fit`` takes the queries: ``group`` is their sizes, any other ids."""
    library, kinds = library_of(estimator), (kind.__name__ for kind in type(estimator).__mro__)
    is_ranker = any(name.endswith("Ranker") for name in kinds)
    return (
        {"lightgbm": "group", "xgboost": "qid", "catboost": "group_id"}[library]
        if library and is_ranker
        else None
    )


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
        named = (names.index(column) if column in names else column for column in named_categories(estimator))
        estimator.set_params(cat_features=tuple({*positions, *(at for at in named if isinstance(at, int))}))


def stops_early(estimator: Any) -> bool:
    library = library_of(estimator)
    names = (*_PATIENCE, *_CATBOOST_STOPPING) if library == "catboost" else _PATIENCE
    return library is not None and bool(_given(estimator, names) or _stopping_callbacks(estimator))


def turn_off_early_stopping(booster: Any) -> None:
    if library_of(booster) == "catboost":
        # It ignores its other settings when it has no validation rows.
        booster.set_params(use_best_model=False, eval_fraction=0.0)
        return
    booster.set_params(**dict.fromkeys(_given(booster, _PATIENCE)))
    if stopping := _stopping_callbacks(booster):
        booster.set_params(callbacks=[call for call in booster.callbacks if call not in stopping] or None)


def set_best_rounds(
    booster: Any, train: tuple[Any, Any, FloatArray | None], held_out: tuple[Any, Any, FloatArray | None]
) -> None:
    """Set the number of rounds that does best on the held-out features, outcomes and weights."""
    (X, y, weights), (X_val, y_val, val_weights) = train, held_out
    trial, library = clone(booster), library_of(booster)
    names_of_rounds = _given(booster, _ROUNDS)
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
        names_of_rounds = []  # It accepts the other names, but ignores them.
    else:
        from catboost import Pool

        columns = {name: trial.get_params().get(name) for name in ("cat_features", "text_features")}
        trial.set_params(eval_fraction=0.0, use_best_model=trial.get_param("use_best_model") is not False)
        trial.fit(X, y, sample_weight=weights, eval_set=Pool(X_val, y_val, weight=val_weights, **columns))
        rounds, validated = trial.tree_count_, trial.get_all_params()
        if _given(booster, ("eta",)):
            del validated["learning_rate"]  # It refuses two names for one setting.
        booster.set_params(**{name: validated[name] for name in _CATBOOST_DERIVED if name in validated})
    booster.set_params(**dict.fromkeys(names_of_rounds or ["n_estimators"], int(rounds)))


def _stopping_callbacks(booster: Any) -> list[Any]:
    """XGBoost also takes early stopping as a callback."""
    callbacks = getattr(booster, "callbacks", None) or ()
    return [call for call in callbacks if "EarlyStopping" in (base.__name__ for base in type(call).__mro__)]


def _given(booster: Any, names: tuple[str, ...]) -> list[str]:
    params = booster.get_params()
    return [name for name in names if params.get(name)]
