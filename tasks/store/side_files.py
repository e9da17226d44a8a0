"""A run's optional files: the rows' segments, the values of own metrics, and the learners' hashes."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from bakeoff.tasks.learners.learner import Reads
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.rows import Segments
from bakeoff.tasks.store.files import FORMAT
from bakeoff.tasks.store.parquet import PREDICTIONS, open_file, reading, stamp

SEGMENTS = "segments.parquet"


def write_segments(folder: Path, outputs: Mapping[str, Outputs]) -> None:
    """A row group for each data set and column. Its labels are in the file's metadata."""
    every = [
        (name, column, segments)
        for name, each in outputs.items()
        for column, segments in each.rows.segments.items()
    ]
    named = [
        {"dataset": name, "column": column, "labels": segments.labels} for name, column, segments in every
    ]
    schema = pa.schema({"segment": pa.int8()}, stamp({"segments": named}))
    with pq.ParquetWriter(folder / SEGMENTS, schema, write_page_checksum=True) as writer:
        for *_, segments in every:
            writer.write_table(
                pa.table([segments.of_row.astype(np.int8)], schema=schema), len(segments.of_row)
            )


def with_stored_segments(folder: Path, outputs: Mapping[str, Outputs]) -> dict[str, Outputs]:
    found: dict[str, dict[str, Segments]] = {name: {} for name in outputs}
    if (folder / SEGMENTS).exists():
        file, facts = open_file(folder / SEGMENTS)
        with reading(folder / SEGMENTS):
            for at, named in enumerate(facts["segments"]):
                of_row = file.read_row_group(at)["segment"].to_numpy().astype(np.int64)
                found[named["dataset"]][named["column"]] = Segments(of_row, tuple(named["labels"]))
    return {
        name: replace(each, rows=replace(each.rows, segments=found[name])) for name, each in outputs.items()
    }


OWN_VALUES = "own_values.parquet"


def write_own_values(folder: Path, outputs: Mapping[str, Outputs]) -> None:
    """A row group for each fit and metric, which the file's metadata names. With no values, no file."""
    every = {
        (name, *key): values for name, each in outputs.items() for key, values in each.own_values.items()
    }
    if not every:
        return
    (folder / OWN_VALUES).touch()
    shutil.copymode(folder / PREDICTIONS, folder / OWN_VALUES)
    schema = pa.schema({"value": pa.float64()}, stamp({"fits": list(every)}))
    with pq.ParquetWriter(folder / OWN_VALUES, schema, write_page_checksum=True) as writer:
        for values in every.values():
            writer.write_table(pa.table([values], schema=schema), len(values))


def read_own_values(folder: Path, outputs: Mapping[str, Outputs]) -> None:
    """Add the stored values to ``rows``."""
    if (folder / OWN_VALUES).exists():
        file, facts = open_file(folder / OWN_VALUES)
        with reading(folder / OWN_VALUES):
            for at, (dataset, metric, learner, split) in enumerate(facts["fits"]):
                outputs[dataset].own_values[metric, learner, split] = file.read_row_group(at)[
                    "value"
                ].to_numpy()


LEARNERS = "learners.json"


class EvaluatedLearner(BaseModel, frozen=True):
    dataset: str
    learner: str
    identities: tuple[str, ...]
    inputs: tuple[Reads, ...]
    groups_and_times: str
    """A hash of these, since the data set's fingerprint leaves them out."""


class EvaluatedLearners(BaseModel, frozen=True):
    format: int = FORMAT
    learners: tuple[EvaluatedLearner, ...]


def write_learners(folder: Path, learners: Sequence[EvaluatedLearner], mode: int) -> None:
    """The file names what the learners read, so it has the permissions of the fits."""
    if learners:
        (folder / LEARNERS).touch(mode)
        text = EvaluatedLearners(learners=tuple(learners)).model_dump_json(indent=2)
        (folder / LEARNERS).write_text(text + "\n", encoding="utf-8")
