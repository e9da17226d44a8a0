"""Build a learner once before the run, to check it and to compute the key of its fits."""

import hashlib
import importlib
import inspect
import pickle
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from types import CodeType
from typing import Any, Literal

import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from bakeoff.tasks.learners.boosters import LIBRARIES, check_lightgbm_parameters, has_own_seed, library_of
from bakeoff.tasks.learners.builtin import builtin_name
from bakeoff.tasks.learners.causes import cause_of
from bakeoff.tasks.learners.factory import EstimatorFactory
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.libraries import (
    KNOWN_LIBRARIES,
    has_compiled_code,
    installed_versions,
    libraries_key,
    libraries_of,
)
from bakeoff.tasks.learners.own_code.contents import contents, first_trained, named_paths, names_any
from bakeoff.tasks.learners.own_code.fresh import FreshState
from bakeoff.tasks.learners.own_code.reads import are_unchanged
from bakeoff.tasks.learners.own_code.user_code import UserCode, compiled
from bakeoff.tasks.learners.search import Candidate, Search, inner_fits, search_of
from bakeoff.tasks.learners.threads import takes_any_threads, threads_in_parameters
from bakeoff.tasks.learners.wrappers import parts_of, weights_argument
from bakeoff.tasks.metrics import Needs
from bakeoff.tasks.metrics.own import OwnScore
from bakeoff.tasks.model.fingerprint import Fingerprint
from bakeoff.tasks.model.messages import InputError, option, quoted, suggest

_TASKS = {"classifier": "classification", "regressor": "regression"}
_IMPORT_BY_NAME = {"import_module", "__import__", "resolve_name"}
_READ_UNSEEN = {
    *("load_model", "model_file", "init_model", "xgb_model", "read_parquet", "pyarrow"),
    *("multiprocessing", "ProcessPoolExecutor"),
}
"""These open a file in compiled code, or start a process, with no audit event."""
_SELDOM_RANDOM = ("Dummy", "Ridge", "LogisticRegression", "Lasso", "ElasticNet", "SVC")
_RANDOM_SETTINGS = {"stratified", "uniform", "sag", "saga", "liblinear", "random"}
"""These estimators of scikit-learn take a seed, but use it only with one of these settings."""
_DISPLAY_SETTINGS = {"display", "print_changed_only"}


def describe(learner: Learner) -> Learner:
    """Raises InputError with a message that is written to follow the learner's name."""
    for inputs in learner.inputs:
        if not are_unchanged(inputs):
            names = quoted(list(dict.fromkeys(name for _, name in inputs.items)), 8)
            raise InputError(
                f"something that it read has changed since this run, among {names}. Restore it, or run the "
                "benchmark again."
            )
    state = FreshState(learner)
    code = state.code
    with state.entered(seed=0):
        try:
            factory = EstimatorFactory(learner, code)
            _check_parameter_names(factory)
            search = search_of(learner)
            estimator, *others = (factory.make(0, candidate) for candidate in _candidates_to_check(search))
            for made in (estimator, *others):
                _check(made, learner)
            fingerprint = Fingerprint()
            makeup = _makeup(
                fingerprint, (factory.source, factory.params, estimator), factory, learner, search
            )
            modules = _follow_imports(state, fingerprint.modules)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot be built. Fix this: {cause_of(error, code.sources).full}") from None
        for made in (estimator, *others):
            _check_untrained(made, learner)
        used = contents((factory.source, factory.params, estimator, search))
        codes = list(_codes(used, code))
        imports_by_name = names_any(codes, _IMPORT_BY_NAME)
        if imports_by_name:
            words = {re.split(r"[.:]", text)[0] for text in used if isinstance(text, str)}
            modules |= {word for word in words if libraries_of([word])}
        libraries = libraries_of(modules)
        packages = modules - code.sources.keys() - KNOWN_LIBRARIES - sys.stdlib_module_names - {"__main__"}
        texts = sorted((name, source.text) for name, source in code.sources.items())
        changes = sorted(
            (name, repr(address), value.digest)
            for name, module in state.changes.items()
            for address, value in module.values.items()
        )
        forms = (factory.source, factory.params), ((estimator, *others),)
        makeups = [_makeup(Fingerprint(), form, factory, learner, _lasting(search)) for form in forms]
        own_code = texts, changes, [installed_versions([name]).get(name) for name in libraries_of(packages)]
        is_known = makeup is not None and not code.has_compiled_parts
        # Code that imports by a computed name may reach any of the caller's modules.
        held = (dict(learner.held) if imports_by_name else {}) | state.changes
        cores = max(learner.threads or 1, *map(threads_in_parameters, (estimator, *others)))
        is_free = cores == 1 and learner.threads is None and not learner.gpu and not (codes or packages)
        return replace(
            learner,
            cores=cores,
            borrows_cores=is_free and all(map(takes_any_threads, (estimator, *others))),
            inner_fits=inner_fits(estimator, search),
            held=held,
            key=_hashed(makeup, texts, changes) if is_known else None,
            libraries_key=libraries_key(libraries),
            versions=installed_versions(libraries),
            sources=code.sources,
            gives=_gives(estimator).intersection(*map(_gives, others)),
            description=f"{type(estimator).__module__}.{type(estimator).__qualname__}",
            packages=frozenset(packages),
            named_paths=named_paths(used),
            reads_unseen=has_compiled_code(packages) or names_any(codes, _READ_UNSEEN),
            has_own_code=bool(codes or packages),
            randomness="possible"
            if search
            else _randomness(estimator, factory.seeded, bool(codes or packages)),
            takes_weights=all(weights_argument(made) for made in (estimator, *others)),
            identities=tuple(_hashed(form, own_code) for form in list(filter(None, makeups)) or [b""]),
        )


def _randomness(
    estimator: Any, seeded: list[Any], has_own_code: bool
) -> Literal["none", "fixed", "possible"]:
    parts = [part for part in parts_of(estimator) if hasattr(part, "fit")]
    if any(map(_uses_its_seed, seeded)):
        return "possible"
    with_seed = [part for part in parts if _is_fixed(part) and not any(part is other for other in seeded)]
    is_known = not has_own_code and all(
        type(part).__module__.startswith(("sklearn.", *LIBRARIES)) for part in parts
    )
    if not is_known and not any(part is estimator for part in with_seed):
        return "possible"  # It may draw from a global generator, or make one of its own.
    return "fixed" if with_seed else "none"


def _is_fixed(part: Any) -> bool:
    params = part.get_params() if library_of(part) else getattr(part, "__dict__", {})
    return params.get("random_state") is not None or has_own_seed(part, params)


def _uses_its_seed(part: Any) -> bool:
    if not type(part).__module__.startswith("sklearn.") or not type(part).__name__.startswith(_SELDOM_RANDOM):
        return True
    params = part.get_params()
    return params.get("probability") is True or any(
        str(value) in _RANDOM_SETTINGS for value in params.values()
    )


def _hashed(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _lasting(search: Search | None) -> Any:
    """What decides a search, without bakeoff's own code, or the path by which a metric was asked for."""
    if search is None or (metric := search.metric) is None:
        return search
    if isinstance(metric.score, OwnScore):
        return search.space, replace(metric.score), metric.higher_is_better  # The copy has nothing cached.
    return search.space, metric.name


def _candidates_to_check(search: Search | None) -> Iterator[Candidate]:
    """Enough candidates to have each value of each parameter once."""
    seen: set[tuple[str, int]] = set()
    for candidate in search.candidates() if search else [{}]:
        values = {(name, id(value)) for name, value in candidate.items()}
        if not seen or values - seen:
            yield candidate
        seen |= values


def _makeup(
    fingerprint: Fingerprint, form: tuple[Any, ...], factory: EstimatorFactory, learner: Learner, search: Any
) -> bytes | None:
    config = {name: value for name, value in sklearn.get_config().items() if name not in _DISPLAY_SETTINGS}
    # A booster gets other preprocessing by its built-in name than by its import path.
    preprocessing = learner.preprocess, learner.preprocess_pipelines, builtin_name(factory.use) in LIBRARIES
    features = (
        preprocessing,
        sorted(learner.columns),
        sorted(learner.drop),
        *filter(None, [learner.threshold]),
    )
    try:
        return fingerprint.of((*form, features, search, config))
    except Exception:
        return None


def _follow_imports(state: FreshState, names: set[str]) -> set[str]:
    """The top-level modules that the learner may use. It imports those that the caller holds."""
    while True:
        known = len(state.code.sources)
        fingerprint = Fingerprint()
        for module in list(state.changes.values()):
            fingerprint.of([pickle.loads(value.pickled) for value in module.values.values()])
        modules = state.code.follow_imports(names | fingerprint.modules)
        waiting = [name for name in state.code.sources if state.holds(name) and name not in sys.modules]
        for name in waiting:
            importlib.import_module(name)
        if not waiting and len(state.code.sources) == known:
            return modules


def _codes(used: list[Any], code: UserCode) -> Iterator[CodeType]:
    yield from (value for value in used if isinstance(value, CodeType))
    yield from (compiled(source) for name, source in code.sources.items() if name in sys.modules)


def _check_untrained(estimator: Any, learner: Learner) -> None:
    if not learner.pretrained and (trained := first_trained(contents(estimator))) is not None:
        verb = "is" if trained is estimator else "holds"
        raise InputError(
            f"{verb} a {type(trained).__name__} that is already trained and cannot be reset, so it may have "
            "seen the test rows. Give an untrained one. If it was trained on other data, add "
            '`pretrained: true`; in Python, {"use": learner, "pretrained": True}.'
        )


def _check_parameter_names(factory: EstimatorFactory) -> None:
    if not factory.params or not factory.is_factory:
        return
    parameters = inspect.signature(factory.source).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    for name in factory.params:
        if name not in parameters:
            remedy = suggest(name, parameters) if parameters else "It takes none."
            raise InputError(f'there is no parameter "{name}". {remedy}')


def _check(estimator: Any, learner: Learner) -> None:
    for method in ("fit", "predict"):
        # Some of scikit-learn's ensembles show predict only once they are fitted.
        if not (hasattr(estimator, method) or _appears_on_fitting(estimator, method)):
            raise InputError(
                f"gives a {type(estimator).__name__}, which has no {method} method. "
                "Name a class with fit and predict, or a function that returns such an object."
            )
    if isinstance(estimator, BaseEstimator):
        task = _TASKS.get(get_tags(estimator).estimator_type, learner.task)
        if task != learner.task:
            raise InputError(
                f"is for {task}, but the data set's task is {learner.task}. Choose another, or set "
                f"{option('task')}."
            )
    for part in parts_of(estimator):
        check_lightgbm_parameters(part)
        # scikit-learn checks values only on fit. Subclasses inherit rules that may not be theirs.
        if "_parameter_constraints" in vars(type(part)):
            part._validate_params()


def _appears_on_fitting(estimator: Any, method: str) -> bool:
    return hasattr(type(estimator), method) and getattr(estimator, "final_estimator", 0) is None


def _gives(estimator: Any) -> frozenset[Needs]:
    if hasattr(estimator, "predict_proba") or _appears_on_fitting(estimator, "predict_proba"):
        return frozenset({"values", "ranking", "probabilities"})
    return frozenset({"values", "ranking"} if hasattr(estimator, "decision_function") else {"values"})
