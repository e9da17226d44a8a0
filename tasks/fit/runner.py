"""Fit a fresh learner on one split. A failure is returned, not raised."""

import contextlib
import functools
import gc
import importlib
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import sklearn

from bakeoff.tasks.fit.features import View, needs_dense, view_for
from bakeoff.tasks.fit.messages import FitRequest, FitResult, RunData
from bakeoff.tasks.fit.preprocess import take
from bakeoff.tasks.fit.train import train
from bakeoff.tasks.fit.tuning import best_candidate
from bakeoff.tasks.learners.causes import public_cause, public_warnings
from bakeoff.tasks.learners.factory import EstimatorFactory
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.own_code.fresh import DEFAULT_SKLEARN_CONFIG, FreshState, LibraryState
from bakeoff.tasks.learners.own_code.reads import Recorder, are_unchanged
from bakeoff.tasks.learners.search import search_of
from bakeoff.tasks.model.sample import Prediction

MAX_KEPT_VIEWS = 2
_OVERWRITES_ITS_START = (
    "the fit loads {} and saves over it, so later fits would start from this one's rows. Save to another path"
)
_LOADS_A_MODEL = (
    "the fit loads a trained model from {}, which may have seen the test rows. If it was trained on other "
    'data, add `pretrained: true`; in Python, {{"use": learner, "pretrained": True}}'
)


class FitRunner:
    """Makes a run's fits one after another, and keeps what they can share."""

    def __init__(self, run_data: RunData) -> None:
        self._run_data = run_data
        self._preprocessed: dict[tuple[str, int, View], tuple[Any, Any]] = {}
        self.needs_new_process = False
        """Whether a fit has left state behind that cannot be undone in this process."""

    def fit(self, request: FitRequest, start_clock: Callable[[], None] = lambda: None) -> FitResult:
        """``start_clock`` is called before the learner's import and construction, and before its training."""
        if request.stored and request.stored.reads and are_unchanged(request.stored.reads):
            return replace(request.stored, reused=True)
        learner = self._run_data.learners[request.dataset, request.learner]
        data = self._run_data.data[request.dataset]
        state, libraries = FreshState(learner.recipe, learner.sources), LibraryState(learner.packages)
        code = state.code
        recorder = Recorder(source.path for source in learner.sources.values())
        checks_models = learner.has_own_code and not learner.recipe.pretrained
        with state.entered(request.seed), warnings.catch_warnings(record=True) as caught:
            try:
                with _in_this_process(learner), recorder.recording(learner.versions if checks_models else ()):
                    if learner.recipe.timeout is not None:
                        start_clock()
                    factory = EstimatorFactory(learner.recipe, code)
                    libraries.remember()
                    result = self._fit(request, learner, factory, start_clock)
            except BaseException as error:
                traceback.print_exc()
                result = FitResult("error", error=public_cause(error, code.sources, data))
            recorder.add_named(learner.named_paths)
            if checks_models and result.status == "ok" and (model := recorder.trained_model()):
                result = FitResult("error", error=_LOADS_A_MODEL.format(model.name))
        if name := recorder.overwritten_model:
            result = FitResult("error", error=_OVERWRITES_ITS_START.format(name))
        self.needs_new_process |= code.has_compiled_parts or libraries.has_changed()
        if learner.sources:
            gc.collect()  # Modules refer to themselves, and may hold a large model.
        is_covered = code.sources.keys() == learner.sources.keys() and not code.has_compiled_parts
        is_seen = recorder.saw_all and not learner.reads_unseen
        return replace(
            result,
            warnings=public_warnings(caught, data),
            reusable=is_covered and (is_seen or learner.recipe.cache is True),
            reads=recorder.reads(with_imports=bool(learner.packages)),
            inputs=recorder.inputs() if learner.has_own_code else None,
        )

    def _fit(
        self,
        request: FitRequest,
        learner: Learner,
        factory: EstimatorFactory,
        start_clock: Callable[[], None],
    ) -> FitResult:
        if "torch" in learner.versions:
            importlib.import_module("torch")  # It can be seeded only once it is imported.
        search, make = search_of(learner.recipe), functools.partial(factory.make, request.seed)
        estimator = make(search.candidates()[0] if search else None)
        start_clock()
        data = self._run_data.data[request.dataset]
        view = view_for(learner.recipe, factory.use, estimator, data)
        if view.form == "given":
            on_train, on_test = view.rows(data, request.train, request.test)
        else:
            on_train, on_test = (_own_copy(rows, estimator) for rows in self._shared_rows(request, view))
            start_clock()
        sampled = take(on_train, request.train_sample).copy()
        sample = data.sample.take(request.train)

        started, chosen = time.perf_counter(), None
        if search:
            best = best_candidate(search, make, on_train, sample, request.seed)
            estimator, chosen = make(best), search.label(best)
        model = train(estimator, on_train, sample)
        trained = time.perf_counter()
        tested = model.predict(on_test, request.needs)
        predicted = time.perf_counter()
        prediction = Prediction.joined([tested, model.predict(sampled, request.needs)])
        return FitResult("ok", prediction, trained - started, predicted - trained, chosen=chosen)

    def _shared_rows(self, request: FitRequest, view: View) -> tuple[Any, Any]:
        """Preprocess once for all the learners of a split that have the same view."""
        key = request.dataset, request.split, view
        if key not in self._preprocessed:
            kept = [other for other in self._preprocessed if other[:2] == key[:2]][: MAX_KEPT_VIEWS - 1]
            self._preprocessed = {other: self._preprocessed[other] for other in kept}
            data = self._run_data.data[request.dataset]
            with sklearn.config_context(**DEFAULT_SKLEARN_CONFIG):
                on_train, on_test = view.rows(data, request.train, request.test)
            self._preprocessed[key] = _by_rows(on_train), _by_rows(on_test)
        return self._preprocessed[key]


def _in_this_process(learner: Learner) -> contextlib.AbstractContextManager[Any]:
    """joblib's processes would keep the user's modules from fit to fit, and hide what they read."""
    return joblib.parallel_config("sequential") if learner.has_own_code else contextlib.nullcontext()


def _own_copy(matrix: Any, estimator: Any) -> Any:
    """A learner may write to its input, and some take only dense input. scikit-learn's copy if they must."""
    if needs_dense(matrix, estimator):
        return matrix.toarray()
    if isinstance(matrix, np.ndarray) and _is_plain_scikit_learn(estimator):
        shared = matrix.view()
        shared.flags.writeable = False
        return shared
    return matrix.copy()


def _is_plain_scikit_learn(estimator: Any) -> bool:
    """A nested part, such as a function, may be the user's own."""
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    return all(isinstance(value, int | float | str | None) for value in estimator.get_params().values())


def _by_rows(matrix: Any) -> Any:
    return np.ascontiguousarray(matrix) if isinstance(matrix, np.ndarray) else matrix
