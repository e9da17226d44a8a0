"""Put a Python caller's test rows below the training rows."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.alignment import aligned
from bakeoff.tasks.load.memory import as_column
from bakeoff.tasks.model.messages import InputError, quoted
from bakeoff.tasks.tables.frames import as_pandas


def with_test_rows(X: Any, y: Any, test: Any) -> tuple[Any, Any, int]:
    """``X`` and ``y`` with the rows of ``test`` added, and the position of the first of those."""
    test = as_pandas(test)
    if y is None and isinstance(test, pd.DataFrame):
        return _stacked(X, test), None, len(X)
    if y is None or not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError(
            "Give test in the same form as the training data: a path if X is a path, a DataFrame if y is the "
            "name of a column, and otherwise the pair (X_test, y_test)."
        )
    X_test, y_test = aligned([("X_test", as_pandas(test[0])), ("y_test", test[1])])
    y, y_test = as_column("y", y, _rows(X), "X"), as_column("y_test", y_test, _rows(X_test), "X_test")
    return _stacked(X, X_test), pd.concat([y, y_test], ignore_index=True), len(y)


def _rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def _with_new_levels(train: pd.Series, test: pd.Series) -> pd.CategoricalDtype:
    levels = train.cat.categories.union(pd.Index(test.dropna().unique().tolist()), sort=False)
    return pd.CategoricalDtype(levels, train.cat.ordered)


def _stacked(train: Any, test: Any) -> Any:
    from scipy import sparse

    if isinstance(train, pd.DataFrame) and isinstance(test, pd.DataFrame):
        if absent := [str(name) for name in train.columns if name not in test.columns]:
            raise InputError(f"test does not have {quoted(absent)}. Give it the same columns as X.")
        # pandas turns categories into objects if the two frames have different levels.
        categories = {
            name: _with_new_levels(cells, test[name])
            for name, cells in train.select_dtypes("category").items()
        }
        return pd.concat([train, test[train.columns]]).astype(categories)
    if type(train) is not type(test):
        raise InputError(f"X is a {type(train).__name__}, but test is not. Give both the same type.")
    try:
        parts: list[Any] = [train, test]
        if sparse.issparse(train):
            return sparse.vstack(parts, format="csr")
        return train + test if isinstance(train, list) else np.concatenate(parts)
    except ValueError:
        raise InputError("test and X have different numbers of columns. Give both the same.") from None
