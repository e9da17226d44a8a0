"""Train one estimator, and get its predictions in the form that metrics take."""

import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.early_stopping import set_boosting_rounds
from bakeoff.tasks.fit.inner_cv import rows_are_dependent, set_inner_splitters
from bakeoff.tasks.learners.boosters import declare_categories, library_of, predict_options, ranking_argument
from bakeoff.tasks.learners.threads import training_with
from bakeoff.tasks.learners.wrappers import is_sklearn, parts_of, weights_argument
from bakeoff.tasks.metrics import Needs
from bakeoff.tasks.model.messages import FitError
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.model.samples import row_count, take

_PREDICT_THEIR_LIKELIEST = {
    "ExtraTreesClassifier",
    "HistGradientBoostingClassifier",
    "KNeighborsClassifier",
    "RandomForestClassifier",
}
MAX_EXAMPLES_PER_CLASS = 20


@dataclass(frozen=True, eq=False)
class TrainedModel:
    estimator: Any
    classes: int
    trained_classes: IntArray
    """The positions of the classes that the training rows had."""
    labels: NDArray[Any]
    """What the estimator knows those classes as."""
    examples: Any = None
    """Some training rows of each class, which show what the columns of ``decision_function`` mean."""

    def predict(self, features: Any, needs: frozenset[Needs]) -> Prediction:
        rows = row_count(features)
        if not self.classes:
            return Prediction(numbers_in(self.estimator.predict(features, **self._options), rows))
        try:
            probabilities, margins = self._class_scores(features)
        except Exception:
            # Ignore the error if no metric of this run needs class scores.
            if needs != {"values"}:
                raise
            probabilities = margins = None
        if probabilities is not None and _predicts_its_likeliest(self.estimator):
            values = probabilities.argmax(axis=1)
        elif margins is not None and len(self.trained_classes) == 2 and is_sklearn(self.estimator, {"SVC"}):
            values = self.trained_classes[(margins[:, self.trained_classes[1]] >= 0).astype(int)]
        else:
            values = self._positions(_column(self.estimator.predict(features, **self._options), rows))
        return Prediction(values.astype(np.int64), probabilities, margins)

    @cached_property
    def _options(self) -> dict[str, Any]:
        return predict_options(self.estimator)

    def _class_scores(self, features: Any) -> tuple[FloatArray | None, FloatArray | None]:
        if hasattr(self.estimator, "predict_proba"):
            chances = np.asarray(self.estimator.predict_proba(features, **self._options), dtype=np.float64)
            if chances.ndim == 1:
                chances = np.column_stack([1 - chances, chances])
            if (chances < -1e-6).any() or not np.allclose(chances.sum(axis=1), 1, atol=1e-3):
                raise FitError("predict_proba gave rows that are not probabilities adding up to 1")
            return self._by_class(chances, row_count(features), absent=0), None
        if hasattr(self.estimator, "decision_function"):
            margins = self._margins(features)
            return None, self._by_class(margins, row_count(features), absent=np.finfo(np.float64).min)
        return None, None

    def _margins(self, features: Any) -> FloatArray:
        margins = np.asarray(self.estimator.decision_function(features), np.float64)
        classes = len(self.trained_classes)
        if margins.shape[1:] in ((), (1,)):
            return np.column_stack([-margins, margins])
        if margins.shape[1] == classes * (classes - 1) // 2 and self._pairwise_sign:
            return from_pairs(self._pairwise_sign * margins, classes)
        return margins

    @cached_property
    def _pairwise_sign(self) -> int:
        scores = np.asarray(self.estimator.decision_function(self.examples), np.float64)
        predicted = self._positions(_column(self.estimator.predict(self.examples), len(scores)))
        return pairwise_sign(
            scores, (predicted[:, None] == self._columns()).argmax(axis=1), len(self.trained_classes)
        )

    def _columns(self) -> IntArray:
        """The class that each of the estimator's columns is for."""
        return self._positions(np.asarray(getattr(self.estimator, "classes_", self.labels)))

    def _by_class(self, scores: FloatArray, rows: int, absent: Any) -> FloatArray:
        """A column for every class, also for those that the training rows lacked."""
        columns = self._columns()
        if scores.shape != (rows, len(columns)):
            raise FitError(f"class scores have shape {scores.shape}, not {(rows, len(columns))}")
        full = np.full((rows, self.classes), absent, dtype=np.float64)
        full[:, columns] = _finite(scores)
        return full

    def _positions(self, labels: NDArray[Any]) -> IntArray:
        if labels.dtype.kind in "biuf" and self.labels.dtype.kind in "biuf":
            found = pd.Index(self.labels.astype(np.float64)).get_indexer(pd.Index(labels.astype(np.float64)))
        else:
            found = pd.Index(self.labels.astype(object)).get_indexer(pd.Index(labels.astype(object)))
        if (found < 0).any():
            raise FitError("predict gave values that are none of the training classes")
        return self.trained_classes[found]


def _predicts_its_likeliest(estimator: Any) -> bool:
    """One pass over the rows then gives the labels too."""
    skorch = getattr(sys.modules.get("skorch"), "NeuralNetClassifier", None)
    is_network = skorch is not None and getattr(type(estimator), "predict", None) is skorch.predict
    return is_network or is_sklearn(estimator, _PREDICT_THEIR_LIKELIEST)


def train(estimator: Any, features: Any, rows: Rows, threads: int = 1) -> TrainedModel:
    target = rows.target
    if not target.classes:
        fit_estimator(estimator, features, numbers_for_fit(target), rows, threads)
        return TrainedModel(estimator, 0, np.arange(0), np.arange(0))
    trained_classes = np.flatnonzero(target.class_counts())
    labels = _labels(estimator, target, trained_classes)
    positions = np.concatenate(
        [np.flatnonzero(target.values == label)[:MAX_EXAMPLES_PER_CLASS] for label in trained_classes]
    )
    examples = take(features, positions) if len(trained_classes) > 2 else None
    fit_estimator(estimator, features, labels[np.searchsorted(trained_classes, target.values)], rows, threads)
    return TrainedModel(estimator, len(target.classes), trained_classes, labels, examples)


def fit_estimator(estimator: Any, features: Any, y: NDArray[Any], rows: Rows, threads: int) -> None:
    declare_categories(estimator, features)
    arguments: dict[str, Any] = {}
    if rows.groups is not None and (name := ranking_argument(estimator)):
        order = np.argsort(rows.groups, kind="stable")
        features, y, rows = take(features, order), y[order], rows.take(order)
        assert rows.groups is not None
        arguments[name] = np.unique(rows.groups, return_counts=True)[1] if name == "group" else rows.groups
    if rows.target.weights is not None:
        argument = weights_argument(estimator)
        assert argument is not None  # The plan refuses other learners.
        arguments[argument] = rows.target.weights
    with training_with(estimator, threads):
        set_boosting_rounds(estimator, features, y, rows)
        if rows_are_dependent(rows):
            set_inner_splitters(estimator, rows)
        estimator.fit(features, y, **arguments)


def _labels(estimator: Any, target: Target, trained_classes: IntArray) -> NDArray[Any]:
    """The user's own labels, which ``class_weight`` and scorers refer to, wherever the learner takes them."""
    trained_labels = np.asarray(target.classes)[trained_classes]
    are_fractions = trained_labels.dtype.kind == "f" and bool((trained_labels % 1).any())
    if are_fractions or any(library_of(part) == "xgboost" for part in parts_of(estimator)):
        return np.arange(len(trained_classes))
    return trained_labels


def numbers_for_fit(target: Target) -> NDArray[Any]:
    like = target.given_like
    return target.values if like is None else target.values.astype(like.dtype).reshape(-1, *like.shape[1:])


def numbers_in(predicted: Any, rows: int) -> FloatArray:
    """One number for each row, or several columns of them."""
    try:
        values = np.asarray(
            predicted.toarray() if hasattr(predicted, "toarray") else predicted, dtype=np.float64
        )
    except (TypeError, ValueError):
        raise FitError("predict gave values that are not numbers") from None
    if values.shape[:1] != (rows,) or not values.size:
        raise FitError(f"predict gave shape {values.shape} for {rows} rows")
    return _finite(values.reshape(rows) if values.size == rows else values.reshape(rows, -1))


def _column(predicted: Any, rows: int) -> NDArray[Any]:
    values = np.asarray(predicted)
    if values.shape not in {(rows,), (rows, 1)}:
        raise FitError(f"predict gave shape {values.shape} for {rows} rows")
    return values.reshape(rows)


def _finite(values: FloatArray) -> FloatArray:
    if not np.isfinite(values).all():
        raise FitError("the learner predicted NaN or infinity")
    return values


MIN_AGREEMENT = 0.9


def pairwise_sign(scores: FloatArray, predicted: IntArray, classes: int) -> int:
    """1 or -1 if the scores are for pairs of classes and that sign favours a pair's first class; else 0.

    Three classes make three pairs, so the shape does not tell. The learner's own predictions do.
    """
    as_they_are = np.mean(scores.argmax(axis=1) == predicted) if scores.shape[1] == classes else 0
    agreement = {
        sign: np.mean(from_pairs(sign * scores, classes).argmax(axis=1) == predicted) for sign in (1, -1)
    }
    best = max(agreement, key=lambda sign: agreement[sign])
    return best if agreement[best] > as_they_are and agreement[best] >= MIN_AGREEMENT else 0


def from_pairs(scores: FloatArray, classes: int) -> FloatArray:
    """Each class's votes, with ties broken by its summed scores, as in ``SVC``'s one-vs-rest shape."""
    votes, sums = np.zeros((2, len(scores), classes))
    for column, (first, second) in zip(scores.T, combinations(range(classes), 2), strict=True):
        votes[:, first] += column >= 0
        votes[:, second] += column < 0
        sums[:, first] += column
        sums[:, second] -= column
    return np.asarray(votes + sums / (3 * (np.abs(sums) + 1)))
