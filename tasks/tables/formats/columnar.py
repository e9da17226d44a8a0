"""Read Parquet, folders of Parquet, and Feather."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from bakeoff.tasks.model.messages import InputError, counted, quoted
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.limits import check_bytes, check_shape
from bakeoff.tasks.tables.source import Folder, Source

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(source: Source, hints: Hints) -> Grid:
    with _reading(source.name, "Parquet"):
        file = _parquet_file(source.data)
        _check_size(source.name, [file])
        return _grid(file.read())


def read_parquet_folder(folder: Folder) -> Grid:
    """The rows of all files. A subfolder named ``year=2024`` gives its rows a column ``year``."""
    files, tables = {}, {}
    for path, data in folder.files.items():
        with _reading(f"{folder.name}/{path}", "Parquet"):
            files[path] = _parquet_file(data)
    _check_size(folder.name, list(files.values()))
    partitions = _partitions(list(files))
    for path, file in files.items():
        with _reading(f"{folder.name}/{path}", "Parquet"):
            table = file.read()
        for key, values in partitions.items():
            if path in values and key not in table.column_names:
                table = table.append_column(key, pa.repeat(values[path], len(table)))
        tables[path] = table
    first, *others = tables
    for path in others:
        if odd := sorted(set(tables[first].column_names) ^ set(tables[path].column_names)):
            raise InputError(
                f"{folder.name} is not one table: only one of {first} and {path} has {quoted(odd)}. "
                "Name one file, or give all files the same columns."
            )
    try:
        whole = pa.concat_tables(tables.values(), promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(
            f"The files in {folder.name} differ in a column's type ({error}). Write them with one schema."
        ) from None
    notes = [f"Read {counted(len(tables), 'Parquet file')} as one table."]
    if folder.skipped:
        notes.append(f"Skipped files that are not Parquet: {quoted(list(folder.skipped))}.")
    with _reading(folder.name, "Parquet"):
        return replace(_grid(whole), notes=tuple(notes))


def _partitions(paths: list[str]) -> dict[str, dict[str, Any]]:
    """For each partition column, its value by file. Values such as 007 stay text."""
    written = defaultdict[str, dict[str, str | None]](dict)
    for path in paths:
        for key, value in re.findall(r"([^/=]+)=([^/]*)/", path):
            written[unquote(key)][path] = None if value == NULL_PARTITION else unquote(value)
    partitions = {}
    for key, by_path in written.items():
        values = pa.array(list(by_path.values()), pa.string())
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", value or "0") for value in by_path.values()):
            values = pa.array([float(value) if value else None for value in by_path.values()], pa.float64())
        partitions[key] = dict(zip(by_path, values, strict=True))
    return partitions


def _parquet_file(data: bytes) -> Any:
    import pyarrow.parquet

    # By default, Spark's INT96 times are read as nanoseconds, which overflow after the year 2262.
    return pyarrow.parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")


def _check_size(name: str, files: list[Any]) -> None:
    about = [file.metadata for file in files]
    check_shape(
        name, sum(metadata.num_rows for metadata in about), max(metadata.num_columns for metadata in about)
    )
    check_bytes(
        name,
        sum(
            metadata.row_group(g).total_byte_size
            for metadata in about
            for g in range(metadata.num_row_groups)
        ),
    )


def read_feather(source: Source, hints: Hints) -> Grid:
    with _reading(source.name, "Feather"):
        stream = pa.BufferReader(source.data)
        file = pa.ipc.open_file(stream) if source.data.startswith(b"ARROW1") else pa.ipc.open_stream(stream)
        stored = map(file.get_batch, range(file.num_record_batches)) if hasattr(file, "get_batch") else file
        batches, rows, size = [], 0, 0
        for batch in stored:
            batches.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            check_shape(source.name, rows, batch.num_columns)
            check_bytes(source.name, size)
        return _grid(pa.Table.from_batches(batches, file.schema))


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {kind}: it is cut off, damaged or in another format ({error}). "
            "Export it again."
        ) from None


def _grid(table: Any) -> Grid:
    while any(pa.types.is_struct(column.type) for column in table.schema):
        table = table.flatten()
    # pandas makes up this name for an index that has none.
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in table.column_names]
    return Grid(names, [_series(column) for column in table.columns], is_typed=True)


def _series(column: Any) -> pd.Series:
    # As floats, long ids in a column with missing cells would be rounded.
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()} if column.null_count else {}
    texts = dict.fromkeys([pa.string(), pa.large_string()], TEXT)
    cells: pd.Series = column.to_pandas(types_mapper={**exact, **texts}.get, date_as_object=False)
    return cells
