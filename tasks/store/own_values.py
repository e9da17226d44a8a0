"""A run's ``own_values.parquet``: each test row's part in the scores of the user's own metrics."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.store.parquet import PREDICTIONS, open_file, reading, stamp

OWN_VALUES = "own_values.parquet"


def write_own_values(folder: Path, rows: Mapping[str, Rows]) -> None:
    """A row group for each fit and metric, which the file's metadata names. With no values, no file."""
    every = {(name, *key): values for name, each in rows.items() for key, values in each.own_values.items()}
    if not every:
        return
    (folder / OWN_VALUES).touch()
    shutil.copymode(folder / PREDICTIONS, folder / OWN_VALUES)
    schema = pa.schema({"value": pa.float64()}, stamp({"fits": list(every)}))
    with pq.ParquetWriter(folder / OWN_VALUES, schema, write_page_checksum=True) as writer:
        for values in every.values():
            writer.write_table(pa.table([values], schema=schema), len(values))


def read_own_values(folder: Path, rows: Mapping[str, Rows]) -> None:
    """Add the stored values to ``rows``."""
    if (folder / OWN_VALUES).exists():
        file, facts = open_file(folder / OWN_VALUES)
        with reading(folder / OWN_VALUES):
            for at, (dataset, metric, learner, split) in enumerate(facts["fits"]):
                rows[dataset].own_values[metric, learner, split] = file.read_row_group(at)["value"].to_numpy()
