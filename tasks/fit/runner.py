"""Fit a fresh learner on one split. A failure is returned, not raised."""

import functools
import importlib
import time
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import Pipeline

from bakeoff.tasks.fit.features import View, needs_dense, own_rows, view_for
from bakeoff.tasks.fit.messages import FitRequest, FitResult, RunData
from bakeoff.tasks.fit.tuning import Training, TunedModel
from bakeoff.tasks.learners.causes import cause_of, warnings_of
from bakeoff.tasks.learners.factory import EstimatorFactory
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.own_code.fresh import DEFAULT_SKLEARN_CONFIG
from bakeoff.tasks.learners.own_code.isolation import Isolation
from bakeoff.tasks.learners.own_code.reads import are_unchanged
from bakeoff.tasks.learners.search import search_of
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.model.samples import take

MAX_KEPT_VIEWS = 2


class FitRunner:
    """Makes a run's fits one after another, and keeps what they can share."""

    def __init__(self, run_data: RunData) -> None:
        self._run_data = run_data
        self._preprocessed: dict[tuple[str, int, int, View], tuple[Any, Any]] = {}
        self.needs_new_process = False
        """Whether a fit has left state behind that cannot be undone in this process."""

    def fit(self, request: FitRequest, start_clock: Callable[[], None] = lambda: None) -> FitResult:
        """``start_clock`` is called before the learner's import and construction, and before its training."""
        if request.stored and request.stored.reads and are_unchanged(request.stored.reads):
            return replace(request.stored, reused=True)
        learner = self._run_data.learners[request.dataset, request.learner]
        isolation = Isolation(learner)
        with warnings.catch_warnings(record=True) as caught:
            try:
                with isolation.isolated(request.seed):
                    if learner.timeout is not None:
                        start_clock()
                    factory = EstimatorFactory(learner, isolation.code)
                    isolation.libraries.remember()
                    result = self._fit(request, learner, factory, start_clock)
            except BaseException as error:
                traceback.print_exc()
                result = FitResult("error", error=cause_of(error, isolation.code.sources))
        self.needs_new_process |= isolation.needs_new_process
        notes = warnings_of(caught, learner.sources)
        for note in notes:
            print(note.full, flush=True)
        return replace(
            result,
            warnings=notes,
            reusable=isolation.reusable,
            reads=isolation.reads,
            inputs=isolation.inputs,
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
        search, make = search_of(learner), functools.partial(factory.make, request.seed)
        estimator = make(search.candidates()[0] if search else None)
        start_clock()
        data = self._run_data.data[request.dataset]
        view = view_for(learner, factory.use, estimator, data)
        if view.form == "given":
            on_train, on_test = view.rows(data, request.train, request.test)
        else:
            on_train, on_test = (
                _own_copy(positions, estimator) for positions in self._shared_rows(request, view)
            )
            start_clock()
        sampled = own_rows(on_train, request.train_sample)
        rows = data.rows.take(request.train)

        # Lent threads must not make a learner look quicker than it is.
        clock = time.process_time if request.lent_threads else time.perf_counter
        training = Training(
            make, search, learner.threshold, request.seed, request.threads + request.lent_threads
        )
        started = clock()
        model = training.train(estimator, on_train, rows)
        trained = clock()
        del on_train  # Predicting needs memory of its own.
        tested = _predicted(model, on_test, request)
        predicted = clock()
        prediction = Prediction.joined([tested, model.predict(sampled, request.needs)])
        return FitResult(
            "ok",
            prediction,
            trained - started,
            predicted - trained,
            chosen=model.chosen,
            threshold=model.threshold,
        )

    def _shared_rows(self, request: FitRequest, view: View) -> tuple[Any, Any]:
        """Preprocess once for all the learners of a split that have the same view."""
        key = request.dataset, request.split, len(request.train), view
        if key not in self._preprocessed:
            kept = [other for other in self._preprocessed if other[:3] == key[:3]][: MAX_KEPT_VIEWS - 1]
            self._preprocessed = {other: self._preprocessed[other] for other in kept}
            data = self._run_data.data[request.dataset]
            with sklearn.config_context(**DEFAULT_SKLEARN_CONFIG):
                on_train, on_test = view.rows(data, request.train, request.test)
            self._preprocessed[key] = _by_rows(on_train), _by_rows(on_test)
        return self._preprocessed[key]


def _predicted(model: TunedModel, features: Any, request: FitRequest) -> Prediction:
    """Lent threads each take some rows. A Pipeline's matrix products could round otherwise on fewer rows."""
    if not request.lent_threads or isinstance(model.trained.estimator, Pipeline):
        return model.predict(features, request.needs)
    parts = filter(len, np.array_split(np.arange(len(request.test)), 1 + request.lent_threads))
    with ThreadPoolExecutor(1 + request.lent_threads) as threads:
        found = threads.map(lambda rows: model.predict(take(features, rows), request.needs), parts)
        return Prediction.joined(list(found))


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
