"""Imputation, encoding and scaling, fitted on the training rows alone."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, StandardScaler

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.values import Data

MOST_CATEGORIES = 100
MOST_WORDS = 200
MOST_DENSE_CELLS = 50_000_000


def preprocessed(data: Data, train: IntArray, test: IntArray) -> tuple[Any, Any]:
    """The training and the test rows as matrices of numbers."""
    features = data.features
    if not isinstance(features, pd.DataFrame):
        # Centring would fill in the zeros.
        encoder = make_pipeline(SimpleImputer(strategy="constant", keep_empty_features=True), MaxAbsScaler())
        return encoder.fit_transform(features[train]), encoder.transform(features[test])
    if set(data.kinds) == {"number"}:
        on_train, on_test = (features.iloc[rows].to_numpy(np.float64) for rows in (train, test))
        encoder = _for_numbers(has_gaps=bool(np.isnan(on_train).any() or np.isnan(on_test).any()))
        return encoder.fit_transform(on_train), encoder.transform(on_test)
    encoder = _for_columns(data)
    return encoder.fit_transform(features.iloc[train]), encoder.transform(features.iloc[test])


def _for_numbers(has_gaps: bool = True) -> Any:
    # Finding medians takes longer than many a fit, so it is left out where no cell would get one.
    imputers = [SimpleImputer(strategy="median", keep_empty_features=True)] if has_gaps else []
    return make_pipeline(*imputers, StandardScaler())


def _for_columns(data: Data) -> Any:
    numbers, categories, dates, texts = (
        [position for position, own in enumerate(data.kinds) if own == kind]
        for kind in ("number", "category", "date", "text")
    )
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_CATEGORIES)
    levels = data.features.iloc[:, categories].nunique().clip(upper=MOST_CATEGORIES).sum()
    fits_densely = len(data.features) * (levels + MOST_WORDS * len(texts)) <= MOST_DENSE_CELLS
    return ColumnTransformer(
        [
            ("numbers", _for_numbers(), numbers),
            ("categories", one_hot, categories),
            ("dates", make_pipeline(FunctionTransformer(_date_parts), _for_numbers()), dates),
            *((f"text {position}", _Words(), position) for position in texts),
        ],
        sparse_threshold=0 if fits_densely else 1,
    )


def _date_parts(dates: pd.DataFrame) -> FloatArray:
    """Days elapsed, and the calendar parts that may repeat."""
    parts = []
    for _, column in dates.items():
        elapsed = (column - pd.Timestamp(0)) / pd.Timedelta(days=1)
        parts += [elapsed, column.dt.month, column.dt.day, column.dt.day_of_week, column.dt.hour]
    return np.column_stack([part.to_numpy(np.float64, na_value=np.nan) for part in parts])


class _Words(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The commonest words of a text column. Unlike the vectorizer, it accepts a column with none."""

    def fit(self, column: pd.Series, y: None = None) -> "_Words":
        self.vectorizer_ = TfidfVectorizer(max_features=MOST_WORDS, token_pattern=r"\w+")
        texts = column.fillna("")
        self.vectorizer_.fit(texts if texts.str.contains(r"[^\W_]").any() else ["none"])
        return self

    def transform(self, column: pd.Series) -> Any:
        return self.vectorizer_.transform(column.fillna(""))
