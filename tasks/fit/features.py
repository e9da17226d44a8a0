"""Which columns a learner gets, and in which form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.fit.messages import Data
from bakeoff.tasks.fit.preprocess import booster_encoder, fitted_encoder, preprocessed
from bakeoff.tasks.learners.boosters import library_of, named_categories
from bakeoff.tasks.learners.builtin import builtin_name
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.wrappers import has_pipeline, parts_of
from bakeoff.tasks.model.samples import Samples, take


@dataclass(frozen=True)
class View:
    """Learners with equal views share one preprocessing of a split."""

    form: Literal["given", "matrix", "booster", "nothing"]
    """The columns as they are; a matrix of numbers; a DataFrame with categories and gaps; or zeros."""
    columns: tuple[str, ...] | None = None
    """None for all."""
    categories: tuple[str | int, ...] = ()
    """More columns that a booster treats as categories, by name or position."""

    def rows(self, data: Data, train: IntArray, test: IntArray) -> tuple[Any, Any]:
        """The training and the test rows. All preprocessing is fitted on the training rows."""
        data = selected(data, self.columns)
        if self.form == "given":
            return own_rows(data.given, train), own_rows(data.given, test)
        if self.form == "nothing":
            return np.zeros((len(train), 1)), np.zeros((len(test), 1))
        if self.form == "matrix":
            return preprocessed(data, train, test)
        encoder, on_train = self.fit_encoder(data, train)
        return on_train, encoder.transform(take(data.features, test))

    def fit_encoder(self, data: Data, train: IntArray) -> tuple[Any, Any]:
        """A fitted transformer of the selected columns in ``data``, and the encoded training rows."""
        if self.form in ("given", "nothing"):
            return "passthrough", self.rows(data, train, train[:1])[0]
        if self.form == "matrix":
            return fitted_encoder(data, train)
        rows = take(data.features, train)
        encoder = booster_encoder(rows, data.kinds, self.categories)
        return encoder, encoder.fit_transform(rows)


def own_rows(X: Any, positions: IntArray) -> Any:
    """Rows that a learner may write to."""
    rows = take(X, positions)
    return rows.copy() if isinstance(rows, pd.DataFrame) else rows


def view_for(learner: Learner, use: Any, estimator: Any, data: Data) -> View:
    if isinstance(data.given, Samples):
        return View("nothing" if learner.builtin else "given")
    columns = None
    if learner.columns or learner.drop:
        columns = kept_columns(list(data.features.columns), learner.columns, learner.drop)
    if library_of(estimator) and isinstance(data.features, pd.DataFrame):
        categories = named_categories(estimator)
        if learner.preprocess:
            is_native = builtin_name(use) is not None or bool(categories)
        else:
            reads_text = "text_features" in estimator.get_params()
            is_native = not reads_text and _has_text_or_dates(selected(data, columns).given)
        if is_native:
            return View("booster", columns, categories)
    is_preprocessed = learner.preprocess and (learner.preprocess_pipelines or not has_pipeline(estimator))
    return View("matrix" if is_preprocessed else "given", columns)


def kept_columns(names: Sequence[str], columns: Sequence[str], drop: Sequence[str]) -> tuple[str, ...]:
    """In the table's order."""
    return tuple(name for name in names if (not columns or name in columns) and name not in drop)


def needs_dense(matrix: Any, estimator: Any) -> bool:
    """Whether the matrix is sparse, and the estimator is not known to take that."""
    if not sparse.issparse(matrix):
        return False
    known = [part for part in parts_of(estimator) if isinstance(part, BaseEstimator)]
    return not known or not all(get_tags(part).input_tags.sparse for part in known)


def selected(data: Data, columns: tuple[str, ...] | None) -> Data:
    if columns is None:
        return data
    positions = data.features.columns.get_indexer(columns)
    given = (
        data.given.iloc[:, positions] if isinstance(data.given, pd.DataFrame) else data.given[:, positions]
    )
    return Data(data.features.iloc[:, positions], tuple(data.kinds[at] for at in positions), given, data.rows)


def _has_text_or_dates(given: Any) -> bool:
    """No booster takes such columns as they are."""
    dtypes = given.dtypes if isinstance(given, pd.DataFrame) else [given.dtype]
    return not all(
        pd.api.types.is_numeric_dtype(dtype) or isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes
    )
