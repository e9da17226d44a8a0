"""Put a Python caller's test rows below the training rows."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.alignment import aligned
from bakeoff.tasks.load.memory import as_array, as_column, is_table, samples_of
from bakeoff.tasks.model.messages import InputError, quoted
from bakeoff.tasks.model.samples import row_count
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
    for name, outcomes, rows in (("", y, X), ("_test", y_test, X_test)):
        if row_count(outcomes) != row_count(rows):
            raise InputError(
                f"y{name} has {row_count(outcomes):,} rows, but X{name} has {row_count(rows):,}. Pass one "
                "value for each row."
            )
    return _stacked(X, X_test), _stacked_outcomes(as_pandas(y), as_pandas(y_test)), row_count(y)


def _stacked_outcomes(y: Any, y_test: Any) -> Any:
    if isinstance(y, pd.DataFrame) and isinstance(y_test, pd.DataFrame):
        return _stacked(y, y_test).reset_index(drop=True)
    arrays = [as_array(name, outcomes) for name, outcomes in (("y", y), ("y_test", y_test))]
    if arrays[0].ndim == 1 and not arrays[0].dtype.names:
        return pd.concat(
            [as_column("y", y, None, ""), as_column("y_test", y_test, None, "")], ignore_index=True
        )
    try:
        return np.concatenate(arrays)
    except (ValueError, TypeError):
        raise InputError("y and y_test have different columns. Give both the same.") from None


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
    if not is_table(train):
        return samples_of("test", train, test)
    try:
        parts: list[Any] = [train, test]
        if sparse.issparse(train):
            return sparse.vstack(parts, format="csr")
        return train + test if isinstance(train, list) else np.concatenate(parts)
    except ValueError:
        raise InputError("test and X have different numbers of columns. Give both the same.") from None
