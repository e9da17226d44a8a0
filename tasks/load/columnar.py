"""Read Parquet and Feather."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa

from bakeoff.tasks.load.dtypes import TEXT
from bakeoff.tasks.load.grid import Grid, Hints
from bakeoff.tasks.load.limits import check_bytes, check_shape
from bakeoff.tasks.load.source import Source
from bakeoff.tasks.model.errors import InputError


def read_parquet(source: Source, hints: Hints) -> Grid:
    import pyarrow.parquet

    def read(stream: Any) -> Any:
        file = pyarrow.parquet.ParquetFile(stream)
        about = file.metadata
        check_shape(source.name, about.num_rows, about.num_columns)
        check_bytes(source.name, sum(about.row_group(g).total_byte_size for g in range(about.num_row_groups)))
        return file.read()

    return _read(source, "Parquet", read)


def read_feather(source: Source, hints: Hints) -> Grid:
    def read(stream: Any) -> Any:
        file = pa.ipc.open_file(stream) if source.data.startswith(b"ARROW1") else pa.ipc.open_stream(stream)
        stored = map(file.get_batch, range(file.num_record_batches)) if hasattr(file, "get_batch") else file
        batches, rows, size = [], 0, 0
        for batch in stored:
            batches.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            check_shape(source.name, rows, batch.num_columns)
            check_bytes(source.name, size)
        return pa.Table.from_batches(batches, file.schema)

    return _read(source, "Feather", read)


def _read(source: Source, kind: str, read: Callable[[Any], Any]) -> Grid:
    try:
        table = read(pa.BufferReader(source.data))
        while any(pa.types.is_struct(column.type) for column in table.schema):
            table = table.flatten()
        columns = [_series(column) for column in table.columns]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{source.name} cannot be read as {kind}: it is cut off or damaged ({error}). Export it again."
        ) from None
    # pandas stores an index that has no name under one of its own making.
    return Grid([re.sub(r"^__index_level_\d+__$", "", name) for name in table.column_names], columns)


def _series(column: Any) -> pd.Series:
    # As floats, long ids with a gap among them would run together.
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()} if column.null_count else {}
    texts = dict.fromkeys([pa.string(), pa.large_string()], TEXT)
    cells: pd.Series = column.to_pandas(types_mapper={**exact, **texts}.get)
    return cells
