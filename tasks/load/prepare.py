"""Make a data set of a file, or of a Python caller's arrays."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.memory import PassedArrays, as_column
from bakeoff.tasks.load.role_columns import read_for_metric
from bakeoff.tasks.load.segments import with_segments
from bakeoff.tasks.load.selection import Selection, select
from bakeoff.tasks.load.target import TargetColumn
from bakeoff.tasks.load.train_and_test import read_tables
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.messages import InputError, as_note, option, quoted
from bakeoff.tasks.model.rows import Rows, Target, truth_codes
from bakeoff.tasks.tables.table import Table, distinct_names, table_from_frame


def load_dataset(
    name: str, spec: DatasetSpec, by: Sequence[str] = (), columns: Sequence[str] = ()
) -> Dataset:
    """``by`` names the columns of the segments, and ``columns`` those that the metrics ask for."""
    table, test_start = read_tables(spec)
    if spec.target is None and table.target is None:
        raise InputError(
            f"Name the column of {table.name} to predict with {option('target')}. It has "
            f"{quoted(list(table.cells), 20)}."
        )
    selection = select(table, spec, test_start=test_start)
    dataset = _dataset(name, selection, _outcome(name, selection), selection.features, ())
    return _with_asked_columns(_with_examples(dataset, table, selection.roles.features), table, by, columns)


def dataset_from_memory(
    name: str,
    X: Any,
    y: Any,
    spec: DatasetSpec,
    *,
    groups: Any = None,
    times: Any = None,
    weights: Any = None,
    folds: Any = None,
    ids: Any = None,
    test_start: int | None = None,
    by: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Dataset:
    """``X`` is a DataFrame, an array, a sparse matrix or any other rows. Nothing that is passed is changed.

    The other arrays go with its rows by position; or ``spec`` names columns of ``X`` for them.
    The rows from ``test_start`` on are a test set.
    """
    passed = PassedArrays(name, X, y, spec, groups, times)
    table, spec = _with_column(passed.table, passed.spec, "weight", weights)
    table, spec = _with_column(table, spec, "fold_column", folds)
    table, spec = _with_column(table, spec, "id", ids)
    selection = select(table, spec, passed.matrix, test_start)
    outcome = _outcome(name, selection)
    given = passed.given(selection.roles.features, outcome.rows)
    outcome = replace(outcome, target=passed.with_own_labels(outcome))
    dataset = _dataset(name, selection, outcome, given, passed.traits(given))
    if passed.matrix is None:
        dataset = _with_examples(dataset, table, passed.labels(selection.roles.features))
    return _with_asked_columns(_with_skipped_guards(dataset, passed, spec), table, by, columns)


def _with_examples(dataset: Dataset, table: Table, labels: Sequence[Any]) -> Dataset:
    rows = pd.DataFrame({name: table.examples[name] for name in dataset.features.columns}, copy=False)
    rows = rows[np.isin(rows.index, dataset.source_rows)]
    positions = np.searchsorted(dataset.source_rows, rows.index)
    return replace(dataset, examples=rows.set_axis(positions).set_axis(list(labels), axis=1))


def _with_skipped_guards(dataset: Dataset, passed: PassedArrays, spec: DatasetSpec) -> Dataset:
    notes = list(dataset.notes)
    if not spec.independent_rows and (passed.samples is not None or passed.opaque_y is not None):
        unread = "y is not numbers or labels" if passed.samples is None else "X is no table"
        notes.append(
            f"{unread}, so the rows were only checked for exact copies. If some belong together or follow in "
            f"time, pass {option('group')} or {option('time')}."
        )
    return replace(dataset, notes=tuple(notes))


def _with_asked_columns(
    dataset: Dataset, table: Table, by: Sequence[str], for_metrics: Sequence[str]
) -> Dataset:
    names = (table.column(asked, option("by")) for asked in by)
    segments = (table.settled(name).values.iloc[dataset.source_rows].rename(name) for name in names)
    columns = {asked: read_for_metric(table, asked, dataset.source_rows) for asked in for_metrics}
    rows = replace(dataset.rows, target=replace(dataset.rows.target, columns=columns))
    return replace(dataset, rows=with_segments(rows, segments))


def _with_column(table: Table, spec: DatasetSpec, role: str, values: Any) -> tuple[Table, DatasetSpec]:
    """The table with an array as one more column, and a spec that gives that column its role."""
    if values is None:
        return table, spec
    name = distinct_names([*table.cells, role])[-1]
    column = as_column(f"{table.name}: {role}", values, len(table), "X")
    added = table_from_frame(column.to_frame(name), table.name)
    return replace(table, cells={**table.cells, **added.cells}), spec.model_copy(update={role: name})


def with_classes(dataset: Dataset) -> Dataset:
    """The data set with its counts or ratings as classes, for metrics or learners that need classes."""
    classes, codes = np.unique(dataset.rows.target.values.astype(np.int64), return_inverse=True)
    target = replace(dataset.rows.target, values=codes, classes=tuple(classes.tolist()), given_like=None)
    note = "The task is classification, because the metrics or the learners are for classes."
    return replace(
        dataset,
        rows=replace(dataset.rows, target=target),
        fingerprint=hashlib.sha256(f"classes of {dataset.fingerprint}".encode()).hexdigest(),
        notes=tuple(note if as_note(text).kind in ("task", "obvious") else text for text in dataset.notes),
        could_be_classes=False,
    )


def _outcome(name: str, selection: Selection) -> TargetColumn:
    if selection.outcome is None:
        raise InputError(f"{name} has no target. Pass y, or name a column of X with target.")
    return selection.outcome


def _dataset(
    name: str, selection: Selection, outcome: TargetColumn, given: Any, traits: tuple[Any, ...]
) -> Dataset:
    ties = selection.dependence
    return Dataset(
        name=name,
        features=selection.features,
        kinds=selection.kinds,
        given=given,
        rows=Rows(outcome.target, ties.groups, ties.repeats, ties.times, keys=selection.keys),
        source_rows=outcome.rows,
        target_name=outcome.name,
        columns=selection.columns,
        fingerprint=fingerprint(selection.features, selection.kinds, outcome.target, traits),
        notes=selection.notes,
        warnings=selection.warnings,
        found_time=ties.found_time,
        stop=ties.stop,
        folds=selection.folds,
        could_be_classes=outcome.could_be_classes,
    )


def fingerprint(features: Any, kinds: tuple[str, ...], target: Target, extras: tuple[Any, ...] = ()) -> str:
    """``extras`` is what else a learner can see: text, and columns."""
    digest = hashlib.sha256()
    if isinstance(features, pd.DataFrame):
        content = [list(features.columns), *(cells for _, cells in features.items())]
    else:
        content = [
            features.shape,
            *(pd.Series(part) for part in (features.indptr, features.indices, features.data)),
        ]
    weights = () if target.weights is None else ("weights", pd.Series(target.weights))
    for part in (
        *content,
        kinds,
        target.classes,
        pd.Series(truth_codes(target)),
        *extras,
        *weights,
        *map(astuple, target.several),
    ):
        for piece in _pieces(part):
            digest.update(len(piece).to_bytes(8))
            digest.update(piece)
    return digest.hexdigest()


def _pieces(part: Any) -> Iterator[bytes]:
    if not isinstance(part, pd.Series):
        yield json.dumps(part).encode()
    elif not isinstance(part.dtype, np.dtype) or part.dtype.kind not in "iufM":
        codes, levels = part.factorize()
        yield json.dumps(levels.tolist()).encode()
        yield codes.astype("<i8").tobytes()
    elif part.dtype.kind == "f":
        # NaN has many bit patterns, and zero has two.
        values = part.to_numpy("<f8") + 0.0
        values[np.isnan(values)] = np.nan
        yield b"float"
        yield values.tobytes()
    else:
        yield b"date" if part.dtype.kind == "M" else b"whole"
        yield part.to_numpy().astype("<i8", copy=False).tobytes()
