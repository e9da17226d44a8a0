"""A run's ``segments.parquet``: the segment of each row, in the order of ``rows.parquet``."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.model.segments import Segments
from bakeoff.tasks.store.parquet import open_file, reading, stamp

SEGMENTS = "segments.parquet"


def write_segments(folder: Path, rows: Mapping[str, Rows]) -> None:
    """A row group for each data set and column. Its labels are in the file's metadata."""
    every = [(name, column, own) for name, each in rows.items() for column, own in each.segments.items()]
    named = [{"dataset": name, "column": column, "labels": own.labels} for name, column, own in every]
    schema = pa.schema({"segment": pa.int8()}, stamp({"segments": named}))
    with pq.ParquetWriter(folder / SEGMENTS, schema, write_page_checksum=True) as writer:
        for *_, own in every:
            writer.write_table(pa.table([own.of_row.astype(np.int8)], schema=schema), len(own.of_row))


def with_stored_segments(folder: Path, rows: Mapping[str, Rows]) -> dict[str, Rows]:
    found: dict[str, dict[str, Segments]] = {name: {} for name in rows}
    if (folder / SEGMENTS).exists():
        file, facts = open_file(folder / SEGMENTS)
        with reading(folder / SEGMENTS):
            for at, named in enumerate(facts["segments"]):
                of_row = file.read_row_group(at)["segment"].to_numpy().astype(np.int64)
                found[named["dataset"]][named["column"]] = Segments(of_row, tuple(named["labels"]))
    return {name: replace(each, segments=found[name]) for name, each in rows.items()}
