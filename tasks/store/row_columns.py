"""What rows.parquet cannot hold of a data set: a truth of any shape, and the columns that metrics ask for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bakeoff.stats_core.outcomes import NamedTarget
from bakeoff.tasks.model.rows import Target
from bakeoff.tasks.store.parquet import open_file, reading, stamp

_TRUTH, _COLUMN = "truth", "column:"


def write_row_columns(folder: Path, position: int, target: Target, mode: int) -> None:
    """``position`` is that of the data set in the run, from 0. With nothing to hold, there is no file."""
    arrays = {_COLUMN + name: cells for name, cells in target.columns.items()}
    arrays |= {} if target.is_single else {_TRUTH: target.values}
    if arrays:
        objects = [name for name, cells in arrays.items() if cells.dtype == object]
        facts = stamp({"objects": objects, "targets": [vars(named) for named in target.several]})
        _path(folder, position).touch(mode)
        table = pa.table({name: _to_arrow(cells) for name, cells in arrays.items()}, metadata=facts)
        pq.write_table(table, _path(folder, position), write_page_checksum=True)


def with_row_columns(folder: Path, position: int, target: Target) -> Target:
    if not (path := _path(folder, position)).exists():
        return target
    file, facts = open_file(path)
    with reading(path):
        table = file.read()
        arrays = {
            name: np.fromiter(column.to_pylist(), object)
            if name in facts["objects"]
            else _from_arrow(column.combine_chunks())
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    several = (
        NamedTarget(named["name"], tuple(named["classes"]), named["positive"]) for named in facts["targets"]
    )
    values = arrays.pop(_TRUTH, target.values)
    columns = {name.removeprefix(_COLUMN): cells for name, cells in arrays.items()}
    return replace(target, values=values, several=tuple(several), columns=columns)


def _path(folder: Path, position: int) -> Path:
    return folder / f"columns-{position + 1}.parquet"


def _to_arrow(cells: NDArray[Any]) -> pa.Array:
    if cells.ndim > 1:
        return pa.FixedSizeListArray.from_arrays(
            _to_arrow(cells.reshape(-1, *cells.shape[2:])), cells.shape[1]
        )
    if names := cells.dtype.names:
        return pa.StructArray.from_arrays([_to_arrow(cells[name]) for name in names], names)
    return pa.array(np.ascontiguousarray(cells))


def _from_arrow(column: pa.Array) -> NDArray[Any]:
    if pa.types.is_fixed_size_list(column.type):
        inner = _from_arrow(column.flatten())
        return inner.reshape(len(column), -1, *inner.shape[1:])
    if pa.types.is_struct(column.type):
        fields = [_from_arrow(field) for field in column.flatten()]
        dtype = [
            (named.name, cells.dtype, cells.shape[1:])
            for named, cells in zip(column.type, fields, strict=True)
        ]
        return np.asarray(np.rec.fromarrays(fields, dtype)).view(dtype)
    return np.asarray(column.to_numpy(zero_copy_only=False))
