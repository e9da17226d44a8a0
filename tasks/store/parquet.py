"""A run's Parquet files: the scores and, where there are any, the rows, the splits and the predictions."""

import contextlib
import functools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.evidence import SCORES_SCHEMA, Evidence, Outputs, complete_scores
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Prediction, Rows, Target, truth_codes
from bakeoff.tasks.split.schemes import scheme_named
from bakeoff.tasks.store.files import FORMAT, SCORES, check_format

ROWS, SPLITS, PREDICTIONS = "rows.parquet", "splits.parquet", "predictions.parquet"
_NAME, _WHOLE, _REAL = pa.dictionary(pa.int32(), pa.string()), pa.int64(), pa.float64()
_TIES = {"groups": "group", "repeats": "repeat_of", "times": "time_rank"}
_KEYS = {kind: f"{kind}_key" for kind in ("id", "content", "time")}
_SCHEMAS = {
    ROWS: {"dataset": _NAME, "row": _WHOLE, "truth": _REAL, "label": _NAME}
    | dict.fromkeys(_TIES.values(), _WHOLE)
    | {"weight": _REAL}
    | dict.fromkeys(_KEYS.values(), _WHOLE),
    SPLITS: {"dataset": _NAME, "split": _WHOLE, "train": pa.list_(_WHOLE), "test": pa.list_(_WHOLE)},
    PREDICTIONS: {"dataset": _NAME, "learner": _NAME, "split": _WHOLE, "row": _WHOLE, "prediction": _REAL}
    | {
        "label": _NAME,
        "probabilities": pa.list_(_REAL),
        "margins": pa.list_(_REAL),
        "values": pa.list_(_REAL),
    },
}
_ASCENDING = ("row", "split", "train.list.element", "test.list.element")


@dataclass(frozen=True, eq=False)
class Origin:
    """What only a run that made its own fits knows of a data set."""

    source_rows: IntArray
    trained: Callable[[int, int], IntArray]
    """From a split and a divisor: its training rows, as positions in the sample."""


def write_scores(folder: Path, name: str, evidence: Evidence) -> None:
    table = pa.Table.from_pandas(evidence.fits, SCORES_SCHEMA, preserve_index=False)
    for column, value in {"benchmark": name, "run": evidence.run}.items():
        table = table.append_column(column, pa.repeat(value, len(table)))
    pq.write_table(table.replace_schema_metadata(stamp({})), folder / SCORES, write_page_checksum=True)


def write_rows(folder: Path, evidence: Evidence, origins: Mapping[str, Origin], divisor: int = 1) -> None:
    """A row group for each data set, split and fit, in the order of the scores, so each is read by itself."""
    if not evidence.outputs:
        return
    targets = {name: outputs.rows.target for name, outputs in evidence.outputs.items()}
    numbers = {
        name: origins[name].source_rows if name in origins else np.arange(len(target))
        for name, target in targets.items()
    }

    def of_dataset(name: str) -> dict[str, Any]:
        ties = {column: getattr(evidence.outputs[name].rows, field) for field, column in _TIES.items()}
        keys = {column: evidence.outputs[name].rows.keys.get(kind) for kind, column in _KEYS.items()}
        truth = truth_codes(targets[name])
        outcomes = {"truth": truth, "label": _labels(truth, targets[name]), "weight": targets[name].weights}
        return {"row": numbers[name]} | outcomes | ties | keys

    def of_split(name: str, split: int) -> dict[str, Any]:
        train = numbers[name][origins[name].trained(split, divisor)][None] if name in origins else None
        return {"test": numbers[name][evidence.outputs[name].tested(split)][None], "train": train}

    def of_fit(name: str, split: int, learner: str) -> dict[str, Any]:
        said = evidence.outputs[name].predicted(learner, split)
        return {
            "row": numbers[name][evidence.outputs[name].tested(split)],
            "prediction": said.values if said.values.ndim == 1 else None,
            "values": None if said.values.ndim == 1 else said.values,
            "label": _labels(said.values, targets[name]),
            "probabilities": said.probabilities,
            "margins": said.margins,
        }

    classes = {
        name: {"classes": t.classes, "positive": t.positive, "are_scores": evidence.outputs[name].are_scores}
        for name, t in targets.items()
    }
    splits, fits = _row_groups(evidence.fits, targets)
    _write(folder / ROWS, (of_dataset(name) | {"dataset": name} for name in targets), {"targets": classes})
    each_split = (of_split(*at) | {"dataset": at[0], "split": at[1]} for at in splits)
    each_fit = (of_fit(*at) | dict(zip(("dataset", "split", "learner"), at, strict=True)) for at in fits)
    _write(folder / SPLITS, each_split, {})
    _write(folder / PREDICTIONS, each_fit, {})


def read_scores(folder: Path) -> pd.DataFrame:
    with reading(folder / SCORES):
        return complete_scores(open_file(folder / SCORES)[0].read())


def read_rows(folder: Path, scores: pd.DataFrame) -> dict[str, Outputs]:
    (rows_file, facts), (splits_file, _), (fits_file, _) = (
        open_file(folder / name) for name in (ROWS, SPLITS, PREDICTIONS)
    )
    splits, fits = ({at: i for i, at in enumerate(keys)} for keys in _row_groups(scores, facts["targets"]))

    # An earlier release wrote no "values".
    outputs_stored = [
        n for n in ("prediction", "probabilities", "margins", "values") if n in fits_file.schema_arrow.names
    ]

    def tested(name: str, numbers: IntArray, split: int) -> IntArray:
        with reading(folder / SPLITS):
            test = _array(splits_file.read_row_group(splits[name, split], ["test"])["test"])[0]
        has_every_row = numbers[-1] == len(numbers) - 1
        return np.asarray(test if has_every_row else np.searchsorted(numbers, test))

    def predicted(name: str, kind: type, learner: str, split: int) -> Prediction:
        with reading(folder / PREDICTIONS):
            group = fits_file.read_row_group(fits[name, split, learner], outputs_stored, use_threads=False)
        values, probabilities, margins, *in_columns = map(_array, group.columns)
        return Prediction(in_columns[0] if values is None else values.astype(kind), probabilities, margins)

    outputs = {}
    for position, (name, known) in enumerate(facts["targets"].items()):
        with reading(folder / ROWS):
            group = rows_file.read_row_group(position)
        kind = np.int64 if known["classes"] else np.float64
        # An earlier release wrote fewer columns.
        stored = {
            column: _array(group[column])
            for column in group.column_names
            if column not in ("dataset", "label")
        }
        target = Target(
            stored["truth"].astype(kind), tuple(known["classes"]), known["positive"], stored.get("weight")
        )
        groups, repeats, times = map(stored.get, _TIES.values())
        keys = {key: stored[column] for key, column in _KEYS.items() if stored.get(column) is not None}
        outputs[name] = Outputs(
            Rows(target, groups, repeats, times, keys=keys),
            functools.partial(tested, name, stored["row"]),
            functools.partial(predicted, name, kind),
            known.get("are_scores", scheme_named(scores["scheme"].iloc[0]).has_item_scores),
        )
    return outputs


def _row_groups(scores: pd.DataFrame, datasets: Iterable[str]) -> tuple[list[Any], list[Any]]:
    """The splits, and the finished fits, each once. Fits go by split, since a split is slow to draw."""
    known = scores[scores["dataset"].isin(list(datasets))].sort_values("split", kind="stable")
    finished = known[known["status"] == "ok"]
    splits, fits = known[["dataset", "split"]], finished[["dataset", "split", "learner"]]
    return (
        list(splits.drop_duplicates().itertuples(index=False, name=None)),
        list(fits.drop_duplicates().itertuples(index=False, name=None)),
    )


def stamp(facts: Mapping[str, Any]) -> dict[str, str]:
    return {"bakeoff": json.dumps({"format": FORMAT, **facts}, default=np.generic.item)}


def _write(path: Path, groups: Iterable[Mapping[str, Any]], facts: Mapping[str, Any]) -> None:
    schema = pa.schema(_SCHEMAS[path.name], stamp(facts))
    writer = pq.ParquetWriter(
        path,
        schema,
        use_dictionary=["dataset", "learner", "label", "prediction", "truth"],
        column_encoding=dict.fromkeys(_ASCENDING, "DELTA_BINARY_PACKED"),
        write_statistics=["dataset", "learner", "split"],
        write_page_checksum=True,
    )
    # One row group is encoded in another thread while this one prepares the next.
    with writer, ThreadPoolExecutor(1) as encoder:
        written = encoder.submit(lambda: None)
        for group in groups:
            length = len(next(iter(group.values())))
            columns = [_column(group[field.name], field.type, length) for field in schema]
            written.result()
            written = encoder.submit(writer.write_batch, pa.record_batch(columns, schema), length)
        written.result()


def _labels(values: Any, target: Target) -> pa.Array | None:
    if not target.classes:
        return None
    return pa.DictionaryArray.from_arrays(values.astype(np.int32), pa.array(map(str, target.classes)))


def _column(value: Any, kind: pa.DataType, length: int) -> pa.Array:
    if value is None:
        return pa.nulls(length, kind)
    if isinstance(value, str):
        return pa.DictionaryArray.from_arrays(np.zeros(length, np.int32), pa.array([value]))
    if isinstance(value, pa.Array):
        return value
    if np.ndim(value) < 2:
        return pa.array(np.broadcast_to(value, length).astype(kind.to_pandas_dtype()))
    offsets = np.arange(length + 1, dtype=np.int32) * value.shape[1]
    return pa.ListArray.from_arrays(offsets, pa.array(value.ravel(), kind.value_type))


def _array(column: pa.ChunkedArray) -> Any:
    if column.null_count:
        return None
    whole = column.combine_chunks()
    return whole.flatten().to_numpy().reshape(len(whole), -1) if whole.type.num_fields else whole.to_numpy()


def open_file(path: Path) -> tuple[pq.ParquetFile, dict[str, Any]]:
    with reading(path):
        file = pq.ParquetFile(path, page_checksum_verification=True)
        facts = json.loads((file.schema_arrow.metadata or {}).get(b"bakeoff", "{}"))
    check_format(path, facts.get("format"))
    return file, facts


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, LookupError, pa.ArrowException):
        raise InputError(f"{path} is missing or damaged. Restore it, or run the benchmark again.") from None
