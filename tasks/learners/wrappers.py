"""Look inside Pipelines, searches and ensembles: which parts get the rows, and how weights reach them."""

import inspect
from collections.abc import Iterator
from typing import Any

import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor
from sklearn.feature_selection import RFE, RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter


def parts_of(estimator: Any) -> Iterator[Any]:
    """An estimator and all that is nested in it: steps, inner estimators, splitters, search candidates."""
    yield estimator
    if hasattr(estimator, "get_params"):
        takes_deep = "deep" in inspect.signature(estimator.get_params).parameters
        params = estimator.get_params(deep=True) if takes_deep else estimator.get_params()
        for name, value in params.items():
            if _is_part(value):
                yield value
            elif name.endswith(("param_grid", "param_distributions")):
                yield from _candidate_parts(value)


def is_sklearn(estimator: Any, names: set[str]) -> bool:
    """Whether it is one of these classes, and no subclass. It imports none of them."""
    return type(estimator).__module__.startswith("sklearn.") and type(estimator).__name__ in names


def _is_part(value: Any) -> bool:
    # SciPy's distributions have a fit method too.
    is_estimator = hasattr(value, "fit") and not hasattr(value, "rvs")
    return not isinstance(value, type) and (is_estimator or hasattr(value, "get_n_splits"))


def _candidate_parts(grid: Any) -> Iterator[Any]:
    if _is_part(grid):
        yield from parts_of(grid)
    elif isinstance(grid, dict | list | tuple):
        for item in grid.values() if isinstance(grid, dict) else grid:
            yield from _candidate_parts(item)


WEIGHTS = "sample_weight"
_ENSEMBLES = (StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor)
_PASS_ARGUMENTS_ON = (BaseSearchCV, TransformedTargetRegressor, RFE)


def members(estimator: Any) -> list[Any]:
    """The estimators that a wrapper gives its features to."""
    if isinstance(estimator, _ENSEMBLES):
        return [member for _, member in estimator.estimators if member != "drop"]
    name = "regressor" if isinstance(estimator, TransformedTargetRegressor) else "estimator"
    inner = getattr(estimator, name, None)
    return [] if inner is None else [inner]


def has_pipeline(estimator: Any) -> bool:
    return isinstance(estimator, Pipeline) or any(map(has_pipeline, members(estimator)))


def weights_argument(estimator: Any) -> str | None:
    """The argument of ``fit`` that takes row weights. None if they would not reach every model in it."""
    if isinstance(estimator, FrozenEstimator):
        return WEIGHTS  # It learns nothing, and accepts any argument.
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = weights_argument(last)
        # A step such as SMOTE changes the rows, and the weights would no longer match them.
        if inner is None or any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            return None
        return WEIGHTS if sklearn.get_config()["enable_metadata_routing"] else f"{name}__{inner}"
    arguments = [weights_argument(member) for member in members(estimator)]
    if isinstance(estimator, _PASS_ARGUMENTS_ON) and not isinstance(estimator, RFECV):
        return arguments[0] if arguments else WEIGHTS
    if isinstance(estimator, _ENSEMBLES):
        final = getattr(estimator, "final_estimator", None)
        arguments += [] if final is None else [weights_argument(final)]
    elif not has_fit_parameter(estimator, WEIGHTS):
        return None
    return WEIGHTS if all(argument == WEIGHTS for argument in arguments) else None
