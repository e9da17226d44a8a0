"""Build a learner once before the run, to refuse a bad one and to key a good one."""

import hashlib
import inspect
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.fit.causes import cause_of
from bakeoff.tasks.fit.fingerprint import Fingerprint
from bakeoff.tasks.fit.libraries import installed_versions, libraries_key, libraries_of
from bakeoff.tasks.fit.maker import Maker, parts_of
from bakeoff.tasks.fit.user_code import UserCode
from bakeoff.tasks.fit.values import Learner, Recipe
from bakeoff.tasks.metrics import Needs

_TASKS = {"classifier": "classification", "regressor": "regression"}


def describe(recipe: Recipe) -> Learner:
    """Raises InputError, in words that follow the learner's name."""
    code = UserCode(recipe.search_path, {})
    with code.importable():
        try:
            maker = Maker(recipe, code)
            _check_parameter_names(maker)
            estimator = maker.make(seed=0)
            _check(estimator, recipe)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot be built. Mend this: {cause_of(error, code.sources)}") from None
        fingerprint = Fingerprint()
        try:
            makeup: bytes | None = fingerprint.of((maker.source, maker.params, estimator, recipe.preprocess))
        except Exception:
            makeup = None
        libraries = libraries_of(code.follow_imports(fingerprint.modules))
        texts = sorted((name, source.text) for name, source in code.sources.items())
        is_known = makeup is not None and not code.has_compiled_parts
        return Learner(
            recipe=recipe,
            key=hashlib.sha256(repr((makeup, texts)).encode()).hexdigest() if is_known else None,
            libraries_key=libraries_key(libraries),
            versions=installed_versions(libraries),
            sources=code.sources,
            gives=_gives(estimator),
            description=f"{type(estimator).__module__}.{type(estimator).__qualname__}",
        )


def _check_parameter_names(maker: Maker) -> None:
    if not maker.params or not maker.is_factory:
        return
    parameters = inspect.signature(maker.source).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    for name in maker.params:
        if name not in parameters:
            remedy = suggest(name, parameters) if parameters else "It takes none."
            raise InputError(f'there is no parameter "{name}". {remedy}')


def _check(estimator: Any, recipe: Recipe) -> None:
    for method in ("fit", "predict"):
        # Some of scikit-learn's ensembles show predict only once they are fitted.
        if not (hasattr(estimator, method) or _appears_on_fitting(estimator, method)):
            raise InputError(
                f"gives a {type(estimator).__name__}, which has no {method} method. "
                "Name a class with fit and predict, or a function that returns such an object."
            )
    if isinstance(estimator, BaseEstimator):
        task = _TASKS.get(get_tags(estimator).estimator_type, recipe.task)
        if task != recipe.task:
            raise InputError(
                f"is for {task}, but the data set's task is {recipe.task}. Choose another, or set --task."
            )
    for part in parts_of(estimator):
        # scikit-learn checks values only on fit. Subclasses inherit rules that may not be theirs.
        if "_parameter_constraints" in vars(type(part)):
            part._validate_params()


def _appears_on_fitting(estimator: Any, method: str) -> bool:
    return hasattr(type(estimator), method) and getattr(estimator, "final_estimator", 0) is None


def _gives(estimator: Any) -> frozenset[Needs]:
    if hasattr(estimator, "predict_proba") or _appears_on_fitting(estimator, "predict_proba"):
        return frozenset({"values", "ranking", "probabilities"})
    return frozenset({"values", "ranking"} if hasattr(estimator, "decision_function") else {"values"})
