"""Make fresh, seeded estimators from a learner."""

import copy
import importlib.util
import inspect
import pickle
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from bakeoff.tasks.learners.boosters import has_own_seed, is_unseeded_catboost, library_of, prepare_booster
from bakeoff.tasks.learners.builtin import BUILTIN, builtin_name
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.own_code.user_code import UserCode
from bakeoff.tasks.learners.wrappers import parts_of
from bakeoff.tasks.model.messages import InputError, suggest


class EstimatorFactory:
    """Use it, and what it makes, only while the learner's code is importable."""

    def __init__(self, learner: Learner, code: UserCode) -> None:
        self._learner = learner
        self.source, self.params = pickle.loads(learner.pickled)
        self.use = self.source
        self.seeded: list[Any] = []
        """The parts of the last estimator that got their seed from the fit."""
        self._named = None
        self._defaults: dict[str, Any] = {}
        if isinstance(self.source, str):
            self.source = self._named = self._find(self.source.strip(), code)

    @property
    def is_factory(self) -> bool:
        return isinstance(self.source, type) or (callable(self.source) and not hasattr(self.source, "fit"))

    def make(self, seed: int, tuned: Mapping[str, Any] | None = None) -> Any:
        """``tuned`` holds more arguments of the class or function, or parameters of what it returns."""
        # Unpickled each time, so that a learner which changes its arguments cannot affect the next fit.
        given, params = pickle.loads(self._learner.pickled)
        source = given if self._named is None else self._named
        params = self._defaults | params
        settings = copy.deepcopy(dict(tuned or {}))
        _seed_globally(seed)
        is_open = False
        if self.is_factory:
            params |= {name: settings.pop(name) for name in list(settings) if _takes(source, name)}
            is_open = (
                _leaves_seed_open(source)
                and "random_state" not in params
                and not has_own_seed(source, params)
            )
            estimator = _with_defaults(source(**params, **{"random_state": seed} if is_open else {}))
            if hasattr(estimator, "__sklearn_clone__") and library_of(estimator) != "catboost":
                estimator = clone(estimator)
        else:
            estimator, settings = clone(_with_defaults(source), safe=False), params | settings
        if settings:
            _set_parameters(estimator, settings)
            _with_defaults(estimator)
        self.seeded = [estimator] * is_open + _seed_parts(estimator, seed)
        return estimator

    def _find(self, use: str, code: UserCode) -> Any:
        if builtin := builtin_name(use):
            method = BUILTIN[builtin].get(self._learner.task)
            if method is None:
                raise InputError(f"{use} cannot do {self._learner.task}. Choose another learner.")
            library = method.path.partition(".")[0]
            if importlib.util.find_spec(library) is None:
                raise InputError(f'{library} is not installed. Run: pip install "bakeoff[{library}]"')
            self._defaults = dict(method.defaults)
            return pkgutil.resolve_name(method.path)
        file, _, name = use.rpartition(":")
        if use.endswith(".py"):
            raise InputError(f'name the class or function in the file, as in "{use}:make_model".')
        if file.endswith(".py"):
            return _member(_user_file(code, Path(self._learner.search_path[0]), file), name, file)
        if not file:
            file, _, name = use.rpartition(".")
        if not file:
            raise InputError(
                f'there is no built-in learner "{use}". {suggest(use, BUILTIN)} '
                'Others go by import path ("sklearn.svm.SVC") or by file ("models.py:make_model").'
            )
        return _member(_module(file), name, file)


def _with_defaults(estimator: Any) -> Any:
    for part in parts_of(estimator):
        prepare_booster(part)
    return estimator


def _takes(factory: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(factory).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return name in parameters or (takes_any and "__" not in name)


def _set_parameters(estimator: Any, settings: Mapping[str, Any]) -> None:
    known = estimator.get_params() if hasattr(estimator, "get_params") else {}
    unknown = [name for name in settings if name not in known]
    try:
        estimator.set_params(**settings)
    except (ValueError, AttributeError):
        if not unknown:
            raise
        remedy = suggest(unknown[0], known) if known else "Make it an argument of the class or function."
        raise InputError(f'there is no parameter "{unknown[0]}". {remedy}') from None


def _seed_parts(estimator: Any, seed: int) -> list[Any]:
    """The first part with no seed gets the fit's seed, and each later one a seed derived from it."""
    unseeded = [
        part
        for part in parts_of(estimator)
        if getattr(part, "random_state", 0) is None or is_unseeded_catboost(part)
    ]
    derived = np.random.SeedSequence(seed).generate_state(len(unseeded)) >> 1
    for position, part in enumerate(unseeded):
        value = int(derived[position]) if position else seed
        if library_of(part) == "catboost":
            part.set_params(random_state=value)
        else:
            part.random_state = value
    return unseeded


def _user_file(code: UserCode, folder: Path, file: str) -> Any:
    path = folder / Path(file).expanduser()
    try:
        return code.import_file(path)
    except OSError as error:
        if error.filename != str(path):
            raise
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None


def _module(name: str) -> Any:
    try:
        return pkgutil.resolve_name(f"{name}:")
    except (ModuleNotFoundError, ValueError) as error:
        missing = getattr(error, "name", name)
        raise InputError(f'there is no module "{missing}". Check the spelling, or install it.') from None


def _member(module: Any, name: str, where: str) -> Any:
    if not hasattr(module, name):
        public = [other for other in dir(module) if not other.startswith("_")]
        raise InputError(f'{where} has no "{name}". {suggest(name, public)}')
    return getattr(module, name)


def _leaves_seed_open(factory: Callable[..., Any]) -> bool:
    try:
        parameter = inspect.signature(factory).parameters.get("random_state")
    except ValueError:
        return False  # A class written in C may have no signature.
    return parameter is not None and parameter.default in (None, parameter.empty)


def _seed_globally(seed: int) -> None:
    """For learners that draw from a global generator."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
