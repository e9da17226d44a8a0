"""Read a Python caller's arrays as one table, and hand learners the caller's own kind of container."""

import pickle
import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.target import TargetColumn
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Target, truth_codes
from bakeoff.tasks.model.samples import Samples, names_a_file, row_count
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.layout import numbered
from bakeoff.tasks.tables.frames import TEXT, as_in_pandas_3, as_pandas
from bakeoff.tasks.tables.limits import MAX_CELLS, check_shape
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
        self.samples = self._X if isinstance(self._X, Samples) else None
        if self.samples is None and self._X.ndim == 1:
            self._is_documents = pd.api.types.infer_dtype(self._X) == "string"
            self._X = self._X.to_frame() if isinstance(self._X, pd.Series) else self._X[:, None]
        self.matrix = _canonical(self._X) if _is_sparse(self._X) else None
        if self.samples is not None:
            # Numbers made of the rows' hashes take the place of features, so that copies are found.
            from scipy import sparse

            self.matrix = sparse.csr_matrix(1.0 + self.samples.hashes.view(np.uint32).reshape(-1, 2))
        grid, count = self._grid(name, spec), row_count(self._X)
        self._given_like = _float32_like(y)
        y, self.opaque_y = _outcomes(name, y)
        if self.opaque_y is not None:
            spec = spec.model_copy(update={"task": "regression"})
        names, columns = distinct_names(grid.names), list(grid.columns)
        if self._is_documents:
            spec = spec.model_copy(update={"keep": (*spec.keep, *names)})
        self._position = {column: position for position, column in enumerate(names)}
        for role, vector in zip(ARGUMENTS, (y, groups, times), strict=True):
            if vector is None:
                continue
            if getattr(spec, role) is not None:
                raise InputError(f"{name} has both {ARGUMENTS[role]} and a {role} column. Pass one of them.")
            several = role == "target" and isinstance(vector, pd.DataFrame) and vector.shape[1] > 1
            vectors = [cells for _, cells in vector.items()] if several else [vector]
            for given in vectors:
                cells = as_column(f"{name}: {ARGUMENTS[role]}", given, count, "X")
                label = cells.name if isinstance(cells.name, str) and cells.name.strip() else role
                label = f"y{cells.name}" if several and label == role else label
                names.append(distinct_names([*names, label.strip()])[-1])
                columns.append(cells)
            # The times are not in X, so they are not a feature.
            dropped = (*spec.drop, *names[-1:] * (role == "time"))
            spec = spec.model_copy(
                update={role: tuple(names[-len(vectors) :]) if several else names[-1], "drop": dropped}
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
                raise InputError(f"{name}: this X has no named columns. Pass y, groups and times as arrays.")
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
        if self.opaque_y is not None:
            return replace(target, values=self.opaque_y[outcome.rows])
        if not target.classes:
            return replace(target, given_like=self._given_like if target.task == "regression" else None)
        first_rows = outcome.rows[np.unique(target.values, return_index=True)[1]]
        labels = self._columns[outcome.name].iloc[first_rows].tolist()
        return (
            replace(target, classes=tuple(map(str, labels)))
            if all(isinstance(o, str) for o in labels)
            else target
        )

    def traits(self, given: Any) -> tuple[Any, ...]:
        """What a learner can see in ``given`` and not in the features."""
        if self.samples is not None:
            return (self.samples.description,)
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


def _outcomes(name: str, y: Any) -> tuple[Any, Any]:
    """``y`` as a column or a DataFrame. If it is neither, a column of its rows' hashes, and ``y`` itself."""
    y = as_pandas(y)
    if y is None or isinstance(y, pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray):
        return y, None
    array = y.toarray() if _is_sparse(y) else as_array(f"{name}: y", y)
    if array.ndim == 2 and array.shape[1] > 1 and not array.dtype.names:
        return pd.DataFrame(array).infer_objects(), None
    has_objects = array.ndim == 1 and array.dtype == object and any(map(pd.api.types.is_list_like, array[:1]))
    if array.ndim < 3 and not array.dtype.names and not has_objects:
        return y, None
    try:
        array = np.array(array.tolist()) if array.ndim > 2 and array.dtype == object else array
        pa.array(array if has_objects else [])
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"{name}: y cannot be stored ({error}). Give all its rows one form.") from None
    return truth_codes(Target(array)), array


def _float32_like(y: Any) -> Any:
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    is_float32 = all(str(dtype).endswith("float32") for dtype in dtypes)
    return np.empty((0, *y.shape[1:]), np.float32) if is_float32 else None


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


def is_table(X: Any) -> bool:
    """Whether bakeoff can read the cells of ``X``. Any other goes to the learners as it is."""
    if isinstance(X, Samples):
        return False
    has_rows = hasattr(X, "__getitem__") and hasattr(X, "__len__") and getattr(X, "ndim", 1) != 0
    if not has_rows or _is_sparse(X) or isinstance(X, pd.DataFrame | dict | str) or not len(X):
        return True
    if getattr(X, "ndim", 1) > 1:
        return bool(X.ndim == 2 and not (isinstance(X, np.memmap) and X.size > MAX_CELLS))
    rows = X.to_numpy() if isinstance(X, pd.Series) else X
    if names_a_file(rows[0]):
        return False
    if pd.api.types.is_scalar(rows[0]) or isinstance(rows[0], np.void):
        return True
    # A list of dicts, or of rows of cells that are all equally long, is a table too.
    if not isinstance(X, list | tuple):
        return False
    is_flat = isinstance(X[0], list | tuple | np.ndarray | pd.Series) and all(
        map(pd.api.types.is_scalar, X[0])
    )
    return isinstance(X[0], dict) or (is_flat and len(set(map(np.size, X))) == 1)


def _container(name: str, X: Any) -> Any:
    X = as_pandas(X)
    if _is_sparse(X) and X.ndim == 2:
        return X if X.format in ("csr", "csc") else X.tocsr()
    if not is_table(X):
        return X if isinstance(X, Samples) else samples_of(name, X)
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
    if not array.ndim:
        raise InputError(f"{name}: X has no rows. Pass a DataFrame, an array or a list, or a table's path.")
    # NumPy turns the numbers of a list into text if there is text among them.
    return np.array(X, dtype=object) if array.dtype.kind == "U" and not isinstance(X, np.ndarray) else array


def samples_of(name: str, *containers: Any) -> Samples:
    try:
        return Samples.of(*(X.to_numpy() if isinstance(X, pd.Series) else X for X in containers))
    except (pickle.PicklingError, TypeError, AttributeError, LookupError) as error:
        raise InputError(
            f"{name}: the rows of X cannot be sent to a worker process ({error}). Pass paths or arrays, and "
            "open files inside the learner."
        ) from None


def _canonical(X: Any) -> Any:
    """A copy in which equal rows are stored alike."""
    matrix = sys.modules["scipy.sparse"].csr_matrix(X, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
