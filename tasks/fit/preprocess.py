"""Imputation, encoding and scaling, fitted on the training rows alone.

The encoders are made of scikit-learn, pandas and ``operator`` alone, so a saved one loads without bakeoff.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.messages import Data
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.rows import Rows, Target
from bakeoff.tasks.model.samples import take
from bakeoff.tasks.split.inner import RowOrder

MAX_CATEGORIES = 100
MAX_WORDS = 200
MAX_DENSE_CELLS = 50_000_000
MIN_SHARE = 0.01
"""In a wide column, a level or word gets a column of its own only if this share of the rows has it."""


def preprocessed(data: Data, train: IntArray, test: IntArray) -> tuple[Any, Any]:
    """The training and the test rows as matrices of numbers."""
    on_test = take(data.features, test)
    may_have_gaps = set(data.kinds) != {"number"} or bool(on_test.isna().any(axis=None))
    encoder, on_train = fitted_encoder(data, train, may_have_gaps)
    return on_train, encoder.transform(on_test)


def fitted_encoder(data: Data, train: IntArray, may_have_gaps: bool = True) -> tuple[Any, Any]:
    """A transformer for other rows, which ``may_have_gaps``, and the training rows as a matrix of numbers."""
    encoder, on_train = _fitted_encoder(data, train, may_have_gaps)
    dtypes = data.given.dtypes if isinstance(data.given, pd.DataFrame) else [data.given.dtype]
    if {str(dtype) for dtype in dtypes if dtype.kind == "f"} != {"float32"}:
        return encoder, on_train
    return make_pipeline(encoder, calling(methodcaller("astype", np.float32))), on_train.astype(np.float32)


def _fitted_encoder(data: Data, train: IntArray, may_have_gaps: bool) -> tuple[Any, Any]:
    rows = take(data.features, train)
    if not isinstance(rows, pd.DataFrame):
        # Centring would fill in the zeros.
        encoder = make_pipeline(SimpleImputer(strategy="constant", keep_empty_features=True), MaxAbsScaler())
        return encoder, encoder.fit_transform(rows)
    if set(data.kinds) == {"number"}:
        has_gaps = may_have_gaps or bool(rows.isna().any(axis=None))
        encoder = make_pipeline(calling(methodcaller("to_numpy", np.float64)), _for_numbers(has_gaps))
        return encoder, encoder.fit_transform(rows)
    wide = {
        position: column_encoder
        for position, kind in enumerate(data.kinds)
        if (column_encoder := _if_wide(rows.iloc[:, position], kind)) is not None
    }
    encoder = _for_columns(data, rows, set(wide))
    on_train = encoder.fit_transform(rows)
    if not wide:
        return encoder, on_train
    matrices = [column_encoder.transform(rows.iloc[:, position]) for position, column_encoder in wide.items()]
    train_effects, coefficients = effects(matrices, on_train, data.rows.take(train))
    scaler = StandardScaler().fit(train_effects)
    each_effect = [
        make_pipeline(
            calling(itemgetter(rows.columns[position])), column_encoder, calling(methodcaller("dot", weights))
        )
        for (position, column_encoder), weights in zip(wide.items(), coefficients, strict=True)
    ]
    whole = make_union(encoder, make_pipeline(make_union(*each_effect), scaler))
    return whole, _beside(on_train, scaler.transform(train_effects))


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
    ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1)
    codes = make_pipeline(calling(methodcaller("astype", "category")), ordinal)  # None becomes NaN.
    runs = [
        (are_categories, list(run))
        for are_categories, run in groupby(is_category, key=is_category.__getitem__)
    ]
    columns = ColumnTransformer(
        [
            *(
                (f"from {run[0]}", codes if are_categories else "passthrough", run)
                for are_categories, run in runs
            ),
            *(
                (f"date {at}", _date_parts(), at)
                for at, column_kind in enumerate(kinds)
                if column_kind == "date"
            ),
            *(
                (f"text {at}", _words(train.iloc[:, at]), at)
                for at, column_kind in enumerate(kinds)
                if column_kind == "text"
            ),
        ],
        sparse_threshold=0,
    )
    names = _booster_names([train.columns[at] for at in is_category])
    levels = {
        name: pd.CategoricalDtype(list(range(-1, train.iloc[:, at].nunique())))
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
    return make_pipeline(columns, calling(*steps))


def _booster_names(names: Sequence[str]) -> list[str]:
    """Distinct names without the characters that LightGBM or XGBoost refuse."""
    plain = [re.sub(r'[][{}<>":,#\s]', "_", name) for name in names]
    counts = Counter(plain)
    return [name if name and counts[name] == 1 else f"column#{at}" for at, name in enumerate(plain)]


def _if_wide(train: pd.Series, kind: Kind) -> Any:
    """A fitted sparse encoder of all the levels and words, if there are too many for dense columns."""
    if kind not in ("category", "text"):
        return None
    encoders = []
    counts = train.value_counts(dropna=False)
    # Codes with many levels are read as text, so whole cells count there too, if they repeat.
    if (len(counts) if kind == "category" else (counts > 1).sum()) > MAX_CATEGORIES:
        levels = make_pipeline(FunctionTransformer(pd.DataFrame), OneHotEncoder(handle_unknown="ignore"))
        encoders.append(levels.fit(train))
    if kind == "text":
        words = _words(train, max_words=None)
        if encoders or words.transform(train.iloc[:1]).shape[1] > MAX_WORDS:
            encoders.append(words)
    return make_union(*encoders) if encoders else None


def _beside(matrix: Any, columns: FloatArray) -> Any:
    if sparse.issparse(matrix):
        blocks: list[Any] = [matrix, sparse.csr_matrix(columns)]
        return sparse.hstack(blocks, format="csr")
    return np.hstack([matrix, columns])


def _for_numbers(has_gaps: bool = True) -> Any:
    # Finding medians takes longer than many a fit, so it is left out where no cell would get one.
    imputers = [SimpleImputer(strategy="median", keep_empty_features=True)] if has_gaps else []
    return make_pipeline(*imputers, StandardScaler())


def _for_columns(data: Data, train: pd.DataFrame, wide: set[int]) -> Any:
    numbers, categories, dates, texts = (
        [position for position, column_kind in enumerate(data.kinds) if column_kind == kind]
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
            *((f"date {at}", make_pipeline(_date_parts(), _for_numbers()), at) for at in dates),
            *(
                (f"text {at}", _words(train.iloc[:, at], min_share=MIN_SHARE * (at in wide)), at)
                for at in texts
            ),
        ],
        sparse_threshold=0 if fits_densely else 1,
    )


def _date_parts() -> Any:
    """For one column: the days elapsed, and the calendar parts that may repeat."""
    elapsed = methodcaller("sub", pd.Timestamp(0)), methodcaller("div", pd.Timedelta(days=1))
    calendar = [(attrgetter(f"dt.{part}"),) for part in ("month", "day", "day_of_week", "hour")]
    as_column = methodcaller("to_numpy", np.float64, na_value=np.nan), methodcaller("reshape", -1, 1)
    return make_union(*(calling(*part, *as_column) for part in (elapsed, *calendar)))


def _words(train: pd.Series, max_words: int | None = MAX_WORDS, min_share: float = 0) -> Any:
    """A fitted encoder of a text column's commonest words. It accepts a column with no words too."""
    vectorizer, texts = TfidfVectorizer(max_features=max_words, token_pattern=r"\w+"), train.fillna("")
    has_words = texts.str.contains(r"[^\W_]").any()
    rows = vectorizer.fit_transform(texts if has_words else ["none"]).getnnz(axis=0)
    kept = np.union1d(np.flatnonzero(rows >= min_share * len(texts)), [rows.argmax()])
    steps = calling(methodcaller("fillna", "")), vectorizer, calling(itemgetter(np.s_[:, kept]))
    return FrozenEstimator(make_pipeline(*steps))


def calling(*functions: Any) -> Any:
    """A transformer that applies these functions in turn."""
    return make_pipeline(*map(FunctionTransformer, functions))


FOLDS = 10
MAX_CLASSES = 20


def effects(wide: Sequence[Any], others: Any, rows: Rows) -> tuple[FloatArray, list[FloatArray]]:
    """What each wide column adds to a ridge regression's prediction, for each row; and its coefficients.

    ``wide`` holds each column's sparse matrix, and ``others`` the other features of the same
    training rows. A training row's effect is estimated without that row, its group, or rows as late as it.
    """
    outcomes = _outcomes(rows.target)
    features = sparse.hstack([*wide, sparse.csr_array(others)], format="csr")
    edges = np.cumsum([matrix.shape[1] for matrix in wide])

    def coefficients(positions: IntArray) -> list[FloatArray]:
        ridge = Ridge(solver="sparse_cg").fit(features[positions], outcomes[positions])
        return np.split(np.atleast_2d(ridge.coef_).T, edges)[:-1]

    on_train = np.zeros((len(outcomes), len(wide) * outcomes.shape[1]))
    layout = RowOrder.of(rows)
    for known, positions in (
        layout.group_folds(FOLDS) if layout.times is None else layout.forward_folds(FOLDS)
    ):
        pairs = zip(wide, coefficients(known), strict=True)
        on_train[positions] = np.hstack([matrix[positions] @ slopes for matrix, slopes in pairs])
    return on_train, coefficients(np.arange(len(outcomes)))


def _outcomes(target: Target) -> FloatArray:
    """The numbers, or a column of 0 and 1 for each of the commonest classes. Two classes need only one."""
    if target.several:
        return np.asarray(np.nan_to_num(StandardScaler().fit_transform(target.values[:, :MAX_CLASSES])))
    if target.is_opaque:
        return np.zeros((len(target), 1))
    if not target.classes:
        return np.asarray(target.values[:, None], dtype=np.float64)
    commonest = np.argsort(-target.class_counts(), kind="stable")
    kept = commonest[: 1 if len(commonest) == 2 else MAX_CLASSES]
    return np.asarray(target.values[:, None] == kept, dtype=np.float64)
