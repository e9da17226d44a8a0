"""Read a Python caller's arrays as one table, and hand learners the caller's own kind of container."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.target import TargetColumn
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Target
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.layout import numbered
from bakeoff.tasks.tables.frames import TEXT, as_in_pandas_3, as_pandas
from bakeoff.tasks.tables.limits import check_shape
from bakeoff.tasks.tables.table import distinct_names, grid_of, table_from_grid

ARGUMENTS = {"target": "y", "group": "groups", "time": "times"}


class PassedArrays:
    """``X`` with ``y``, ``groups`` and ``times`` as further columns, and a spec that names them."""

    def __init__(self, name: str, X: Any, y: Any, spec: DatasetSpec, groups: Any, times: Any) -> None:
        if y is None and spec.target is None:
            raise InputError(f"{name} has no target. Pass y, or name a column of X with target.")
        self._X = _container(name, X)
        # Text pipelines take documents in one dimension, and all others take a column.
        self._is_documents = False
        if self._X.ndim == 1:
            self._is_documents = pd.api.types.infer_dtype(self._X) == "string"
            self._X = self._X.to_frame() if isinstance(self._X, pd.Series) else self._X[:, None]
        self.matrix = _canonical(self._X) if _is_sparse(self._X) else None
        grid = self._grid(name, spec)
        names, columns = distinct_names(grid.names), list(grid.columns)
        if self._is_documents:
            spec = spec.model_copy(update={"keep": (*spec.keep, *names)})
        self._position = {column: position for position, column in enumerate(names)}
        for role, vector in zip(ARGUMENTS, (y, groups, times), strict=True):
            if vector is None:
                continue
            if getattr(spec, role) is not None:
                raise InputError(f"{name} has both {ARGUMENTS[role]} and a {role} column. Pass one of them.")
            cells = as_column(f"{name}: {ARGUMENTS[role]}", vector, self._X.shape[0], "X")
            label = cells.name if isinstance(cells.name, str) and cells.name.strip() else role
            names.append(distinct_names([*names, label.strip()])[-1])
            columns.append(cells)
            # The times are not in X, so they are not a feature.
            spec = spec.model_copy(
                update={role: names[-1], "drop": (*spec.drop, *names[-1:] * (role == "time"))}
            )
        index = self._X.index if isinstance(self._X, pd.DataFrame) else None
        if isinstance(index, pd.DatetimeIndex) and spec.time is None and index.name not in names:
            # The index is not a feature, but the target may run in its order.
            names.append(distinct_names([*names, str(index.name or "index")])[-1])
            columns.append(pd.Series(index))
            spec = spec.model_copy(update={"drop": (*spec.drop, names[-1])})
        self._columns = dict(zip(names, columns, strict=True))
        self.spec = spec
        whole = replace(grid, names=[*grid.names, *names[len(grid.names) :]], columns=columns)
        self.table = table_from_grid(name, whole, Hints.of(spec))

    def _grid(self, name: str, spec: DatasetSpec) -> Grid:
        if self.matrix is not None:
            if spec.target or spec.group or spec.time or spec.drop or any(Hints.of(spec).kinds.values()):
                raise InputError(
                    f"{name}: a sparse X has no named columns. Pass y, groups and times as arrays."
                )
            return Grid([], [])
        check_shape(name, *self._X.shape)
        if isinstance(self._X, pd.DataFrame):
            return grid_of(self._X)
        # One pass that lays the columns out one by one is faster than a stride through the rows for each.
        columns = np.asfortranarray(self._X).T
        return Grid(numbered(len(columns)), [_series(cells) for cells in columns])

    def given(self, features: list[str], rows: IntArray) -> Any:
        if self.matrix is not None:
            return self._X[rows]
        if self._is_documents:
            return np.asarray(self._X)[rows, 0]
        columns = [self._position[column] for column in features]
        if isinstance(self._X, pd.DataFrame):
            frame = self._X.iloc[:, columns]
            return frame if len(rows) == len(frame) else frame.iloc[rows]
        if (len(rows), len(columns)) != self._X.shape:
            return self._X[np.ix_(rows, np.array(columns))]
        view = self._X.view()
        view.flags.writeable = False
        return view

    def labels(self, features: list[str]) -> list[Any]:
        """The caller's labels of these columns. Those of an array are their positions."""
        positions = [self._position[column] for column in features]
        return list(self._X.columns[positions]) if isinstance(self._X, pd.DataFrame) else positions

    def with_own_labels(self, outcome: TargetColumn) -> Target:
        """Labels that were text stay the caller's text, which ``class_weight`` and the like refer to."""
        target = outcome.target
        if not target.classes:
            return target
        first_rows = outcome.rows[np.unique(target.values, return_index=True)[1]]
        labels = self._columns[outcome.name].iloc[first_rows].tolist()
        return (
            replace(target, classes=tuple(map(str, labels)))
            if all(isinstance(o, str) for o in labels)
            else target
        )

    def traits(self, given: Any) -> tuple[Any, ...]:
        """What a learner can see in ``given`` and not in the features."""
        if self.matrix is not None:
            return type(given).__name__, str(given.dtype), pd.Series(given.data[~np.isfinite(given.data)])
        is_frame = isinstance(given, pd.DataFrame)
        frame = given if is_frame else pd.DataFrame(given, copy=False)
        traits: list[Any] = [
            is_frame,
            given.ndim,
            [repr(column) for column in frame.columns],
            [as_in_pandas_3(cells)[0] for _, cells in frame.items()],
        ]
        if not frame.index.equals(pd.RangeIndex(len(frame))):
            traits.append(_exact(frame.index.to_flat_index().to_series()))
        for _, cells in frame.items():
            if isinstance(cells.dtype, pd.CategoricalDtype):
                traits += [cells.cat.ordered, _exact(cells.cat.categories.to_series())]
            if (
                cells.dtype.kind not in "iuf"
                or (np.abs(cells.to_numpy(np.float64, na_value=0)) >= 2**53).any()
            ):
                traits.append(_exact(cells))
        return tuple(traits)


def as_column(name: str, values: Any, rows: int | None, rows_of: str) -> pd.Series:
    """A caller's list, array or Series as a column. It must be as long as ``rows_of``, which has ``rows``."""
    values = as_pandas(values)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        array = as_array(name, values)
        if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
            raise InputError(f"{name} has shape {array.shape}. Pass one value for each row.")
        values = _series(array.reshape(-1)).infer_objects()
    if rows not in (None, len(values)):
        raise InputError(
            f"{name} has {len(values):,} rows, but {rows_of} has {rows:,}. Pass one value for each row."
        )
    if not len(values):
        raise InputError(f"{name} is empty. Pass one value for each row.")
    return pd.Series(values).reset_index(drop=True)


def as_array(name: str, values: Any) -> np.ndarray:
    try:
        # As objects, a NaN among words stays a missing value and does not become the word "nan".
        return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    except ValueError as error:
        raise InputError(f"{name} is not an array ({error}). Pass one value for each row.") from None


def _exact(cells: pd.Series) -> pd.Series:
    cells = as_in_pandas_3(cells)[1]
    if isinstance(cells.dtype, pd.StringDtype) or cells.dtype in (np.int64, np.float64):
        return cells
    if cells.dtype == object:
        return pd.Series([ascii(c.tolist() if isinstance(c, np.ndarray) else c) for c in cells], dtype=object)
    return cells.astype(TEXT)


def _series(cells: np.ndarray) -> pd.Series:
    return pd.Series(cells.astype(object) if cells.dtype.kind in "SU" else cells, copy=False)


def _is_sparse(X: Any) -> bool:
    # The import is slow, and a caller with a sparse matrix has already done it.
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(X))


def _container(name: str, X: Any) -> Any:
    X = as_pandas(X)
    if _is_sparse(X) and X.ndim == 2:
        return X if X.format in ("csr", "csc") else X.tocsr()
    if isinstance(X, pd.DataFrame | pd.Series):
        return X
    try:
        if isinstance(X, dict) or (isinstance(X, list | tuple) and X and isinstance(X[0], dict)):
            return pd.DataFrame(X)
        # As text of one width, each cell would take the room of the longest.
        if isinstance(X, list | tuple) and X and isinstance(X[0], str):
            return np.array(X, dtype=object)
        array = np.ma.filled(X.astype(np.float64), np.nan) if np.ma.isMaskedArray(X) else np.asarray(X)
    except ValueError:
        raise InputError(f"{name}: the rows or columns of X differ in length. Give each the same.") from None
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name}: X has shape {array.shape}, and must be rows by columns. "
            "Pass a DataFrame or a 2-D array, such as X.reshape(len(X), -1)."
        )
    # NumPy turns the numbers of a list into text if there is text among them.
    return np.array(X, dtype=object) if array.dtype.kind == "U" and not isinstance(X, np.ndarray) else array


def _canonical(X: Any) -> Any:
    """A copy in which equal rows are stored alike."""
    matrix = sys.modules["scipy.sparse"].csr_matrix(X, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
