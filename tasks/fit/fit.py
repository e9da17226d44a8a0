"""Fit a fresh learner on one split. A failure is an outcome, not an exception."""

import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.fit.causes import public_cause, public_warnings
from bakeoff.tasks.fit.maker import Maker, parts_of
from bakeoff.tasks.fit.preprocess import preprocessed
from bakeoff.tasks.fit.train import train
from bakeoff.tasks.fit.user_code import UserCode
from bakeoff.tasks.fit.values import Cargo, Learner, Order, Outcome
from bakeoff.tasks.sample import Prediction


class Bench:
    """Makes a run's fits one after another, and keeps what they can share."""

    def __init__(self, cargo: Cargo) -> None:
        self._cargo = cargo
        self._codes: dict[int, UserCode] = {}
        self._makers: dict[int, Maker] = {}
        self._preprocessed: dict[tuple[str, int], tuple[Any, Any]] = {}

    def fit(self, order: Order, start_clock: Callable[[], None] = lambda: None) -> Outcome:
        """``start_clock`` is called once imports are done and the learner's own time begins."""
        learner = self._cargo.learners[order.dataset, order.learner]
        if id(learner) not in self._codes:
            self._codes[id(learner)] = UserCode(learner.recipe.search_path, learner.sources)
        code = self._codes[id(learner)]
        data = self._cargo.data[order.dataset]
        with code.importable(), warnings.catch_warnings(record=True) as caught:
            try:
                outcome = self._fit(order, learner, code, start_clock)
            except BaseException as error:
                traceback.print_exc()
                outcome = Outcome("error", error=public_cause(error, code.sources, data))
        is_covered = code.sources.keys() == learner.sources.keys() and not code.has_compiled_parts
        return replace(outcome, warnings=public_warnings(caught, data), reusable=is_covered)

    def _fit(
        self, order: Order, learner: Learner, code: UserCode, start_clock: Callable[[], None]
    ) -> Outcome:
        if id(learner) not in self._makers:
            self._makers[id(learner)] = Maker(learner.recipe, code)
        start_clock()
        estimator = self._makers[id(learner)].make(order.seed)
        data = self._cargo.data[order.dataset]
        if learner.recipe.preprocess and not _is_pipeline(estimator):
            on_train, on_test = (_own_copy(rows, estimator) for rows in self._shared_rows(order))
            start_clock()
        else:
            on_train, on_test = _take(data.given, order.train), _take(data.given, order.test)
        probed = _take(on_train, order.probe)
        sample = data.sample.take(order.train)

        started = time.perf_counter()
        model = train(estimator, on_train, sample)
        trained = time.perf_counter()
        tested = model.predict(on_test, order.needs)
        predicted = time.perf_counter()
        prediction = _joined(tested, model.predict(probed, order.needs))
        return Outcome("ok", prediction, trained - started, predicted - trained)

    def _shared_rows(self, order: Order) -> tuple[Any, Any]:
        """Preprocess once for all the learners of a split."""
        split = order.dataset, order.split
        if split not in self._preprocessed:
            self._preprocessed.clear()
            self._preprocessed[split] = preprocessed(self._cargo.data[order.dataset], order.train, order.test)
        return self._preprocessed[split]


def _is_pipeline(estimator: Any) -> bool:
    """Whether the estimator, or the one that it wraps as a search does, is a Pipeline."""
    while estimator is not None and not isinstance(estimator, Pipeline):
        estimator = getattr(estimator, "estimator", None)
    return estimator is not None


def _own_copy(matrix: Any, estimator: Any) -> Any:
    """A learner may write to its input, and may not take a sparse one."""
    if sparse.issparse(matrix):
        known = [part for part in parts_of(estimator) if isinstance(part, BaseEstimator)]
        if not known or not all(get_tags(part).input_tags.sparse for part in known):
            return cast(Any, matrix).toarray()
    return matrix.copy()


def _take(rows: Any, positions: IntArray) -> Any:
    return rows.iloc[positions].copy() if isinstance(rows, pd.DataFrame) else rows[positions]


def _joined(first: Prediction, second: Prediction) -> Prediction:
    def both(one: Any, other: Any) -> Any:
        return None if one is None or other is None else np.concatenate([one, other])

    return Prediction(
        both(first.values, second.values),
        both(first.probabilities, second.probabilities),
        both(first.margins, second.margins),
    )
