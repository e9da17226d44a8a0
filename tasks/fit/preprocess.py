"""Imputation, encoding and scaling, fitted on the training rows alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.effects import effects
from bakeoff.tasks.fit.values import Data
from bakeoff.tasks.model.dataset import Kind

MAX_CATEGORIES = 100
MAX_WORDS = 200
MAX_DENSE_CELLS = 50_000_000
MIN_SHARE = 0.01
"""In a wide column, a level or word gets a column of its own only if this share of the rows has it."""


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
    train_rows, test_rows = features.iloc[train], features.iloc[test]
    wide = {
        position: matrices
        for position, kind in enumerate(data.kinds)
        if (matrices := _if_wide(train_rows.iloc[:, position], test_rows.iloc[:, position], kind))
    }
    encoder = _for_columns(data, set(wide))
    on_train, on_test = encoder.fit_transform(train_rows), encoder.transform(test_rows)
    if not wide:
        return on_train, on_test
    train_effects, test_effects = effects(list(wide.values()), on_train, data.sample.take(train))
    return _beside(on_train, train_effects), _beside(on_test, test_effects)


def booster_encoder(train: pd.DataFrame, kinds: Sequence[Kind], categories: Sequence[str | int] = ()) -> Any:
    """An unfitted transformer that keeps numbers, missing values and categories for a booster to handle.

    Numbers and categories keep their order and names. Columns made from dates and text follow them.
    """
    is_category = {
        at: kind != "number" or at in categories or name in categories
        for at, (name, kind) in enumerate(zip(train.columns, kinds, strict=True))
        if kind in ("number", "category")
        or not {at, name}.isdisjoint(categories)
        or (kind == "text" and (train[name].value_counts() > 1).sum() > MAX_CATEGORIES)
    }
    # Missing and unseen levels share the code -1, since CatBoost takes no missing category.
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1)
    runs = [(own, list(run)) for own, run in groupby(is_category, key=is_category.__getitem__)]
    columns = ColumnTransformer(
        [
            *((f"from {run[0]}", codes if own else "passthrough", run) for own, run in runs),
            (
                "dates",
                FunctionTransformer(_date_parts),
                [at for at, own in enumerate(kinds) if own == "date"],
            ),
            *((f"text {at}", _Words(), at) for at, own in enumerate(kinds) if own == "text"),
        ],
        sparse_threshold=0,
    )
    names = _booster_names([train.columns[at] for at in is_category])
    levels = {
        name: pd.CategoricalDtype(range(-1, train.iloc[:, at].nunique()))
        for name, at in zip(names, is_category, strict=True)
        if is_category[at]
    }
    steps = (
        pd.DataFrame,
        methodcaller("add_prefix", "column#"),
        methodcaller("rename", columns={f"column#{at}": name for at, name in enumerate(names)}),
        methodcaller("astype", dict.fromkeys(levels, "int64")),
        methodcaller("astype", levels),
    )
    return make_pipeline(columns, *map(FunctionTransformer, steps))


def _booster_names(names: Sequence[str]) -> list[str]:
    """Distinct names without the characters that LightGBM or XGBoost refuse."""
    plain = [re.sub(r'[][{}<>":,#\s]', "_", name) for name in names]
    counts = Counter(plain)
    return [name if name and counts[name] == 1 else f"column#{at}" for at, name in enumerate(plain)]


def _if_wide(train: pd.Series, test: pd.Series, kind: Kind) -> tuple[Any, Any] | None:
    """Sparse matrices of all the levels and words, if there are too many to give each a dense column."""
    if kind not in ("category", "text"):
        return None
    encoders = []
    counts = train.value_counts(dropna=False)
    # Codes with many levels are read as text, so whole cells count there too, if they repeat.
    if (len(counts) if kind == "category" else (counts > 1).sum()) > MAX_CATEGORIES:
        levels = make_pipeline(FunctionTransformer(pd.DataFrame), OneHotEncoder(handle_unknown="ignore"))
        encoders.append(levels.fit(train))
    if kind == "text":
        words = _Words(max_words=None).fit(train)
        if encoders or len(words.vectorizer_.vocabulary_) > MAX_WORDS:
            encoders.append(words)
    if not encoders:
        return None
    on_train, on_test = (
        sparse.hstack([encoder.transform(cells) for encoder in encoders], format="csr")
        for cells in (train, test)
    )
    return on_train, on_test


def _beside(matrix: Any, columns: FloatArray) -> Any:
    if sparse.issparse(matrix):
        blocks: list[Any] = [matrix, sparse.csr_matrix(columns)]
        return sparse.hstack(blocks, format="csr")
    return np.hstack([matrix, columns])


def _for_numbers(has_gaps: bool = True) -> Any:
    # Finding medians takes longer than many a fit, so it is left out where no cell would get one.
    imputers = [SimpleImputer(strategy="median", keep_empty_features=True)] if has_gaps else []
    return make_pipeline(*imputers, StandardScaler())


def _for_columns(data: Data, wide: set[int]) -> Any:
    numbers, categories, dates, texts = (
        [position for position, own in enumerate(data.kinds) if own == kind]
        for kind in ("number", "category", "date", "text")
    )
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_CATEGORIES)
    common = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_CATEGORIES, min_frequency=MIN_SHARE)
    levels = data.features.iloc[:, categories].nunique().clip(upper=MAX_CATEGORIES).sum()
    fits_densely = len(data.features) * (levels + MAX_WORDS * len(texts)) <= MAX_DENSE_CELLS
    return ColumnTransformer(
        [
            ("numbers", _for_numbers(), numbers),
            ("categories", one_hot, [at for at in categories if at not in wide]),
            ("wide categories", common, [at for at in categories if at in wide]),
            ("dates", make_pipeline(FunctionTransformer(_date_parts), _for_numbers()), dates),
            *((f"text {at}", _Words(min_share=MIN_SHARE if at in wide else 0), at) for at in texts),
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

    def __init__(self, max_words: int | None = MAX_WORDS, min_share: float = 0) -> None:
        self.max_words, self.min_share = max_words, min_share

    def fit(self, column: pd.Series, y: None = None) -> "_Words":
        self.vectorizer_ = TfidfVectorizer(max_features=self.max_words, token_pattern=r"\w+")
        texts = column.fillna("")
        has_words = texts.str.contains(r"[^\W_]").any()
        matrix = self.vectorizer_.fit_transform(texts if has_words else ["none"])
        rows = matrix.getnnz(axis=0)
        self.kept_ = np.union1d(np.flatnonzero(rows >= self.min_share * len(texts)), [rows.argmax()])
        return self

    def transform(self, column: pd.Series) -> Any:
        return self.vectorizer_.transform(column.fillna(""))[:, self.kept_]
