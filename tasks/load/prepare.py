"""Make a data set of a table."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.config.options import DatasetSpec
from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.dataset import Column, Dataset
from bakeoff.tasks.load.identifiers import id_reason
from bakeoff.tasks.load.table import Table, read_table, table_from_frame
from bakeoff.tasks.sample import Sample, Target


def load_dataset(name: str, spec: DatasetSpec) -> Dataset:
    return _prepare(name, read_table(spec.path), spec)


def dataset_from_memory(
    name: str, X: Any, y: Any, spec: DatasetSpec, *, groups: Any = None, times: Any = None
) -> Dataset:
    frame = pd.DataFrame(X)
    for role, cells in {"target": y, "group": groups, "time": times}.items():
        if cells is not None:
            frame, spec = frame.assign(**{role: np.asarray(cells)}), spec.model_copy(update={role: role})
    return _prepare(name, table_from_frame(frame, name), spec)


def _prepare(name: str, table: Table, spec: DatasetSpec) -> Dataset:
    wanted = spec.target or table.target
    if wanted is None:
        raise InputError(f"Name the column of {table.name} to predict with --target.")
    target_name = table.column(wanted, "--target")
    rows = np.flatnonzero(table.frame[target_name].notna())
    frame = table.frame.iloc[rows].reset_index(drop=True)
    cells = frame[target_name]
    if table.kinds[target_name] == "number" and cells.nunique() > 20:
        target = Target(cells.to_numpy(np.float64))
    else:
        codes, classes = pd.factorize(cells, sort=True)
        positive = int(np.bincount(codes).argmin()) if len(classes) == 2 else None
        target = Target(codes, tuple(classes.tolist()), positive)
    dropped = {own: id_reason(own, frame[own], kind) for own, kind in table.kinds.items() if own != target_name}
    dropped |= {table.column(own, "--drop"): "named in --drop" for own in spec.drop}
    groups = times = None
    if spec.group:
        dropped[table.column(spec.group, "--group")] = "the group column"
        groups = pd.factorize(frame[table.column(spec.group, "--group")])[0]
    if spec.time:
        times = pd.factorize(frame[table.column(spec.time, "--time")], sort=True)[0]
    features = frame[[own for own, reason in dropped.items() if reason is None]]
    digest = hashlib.sha256(pd.util.hash_pandas_object(features).to_numpy().tobytes() + target.values.tobytes())
    return Dataset(
        name,
        features,
        tuple(table.kinds[own] for own in features.columns),
        features,
        Sample(target, groups, None, times),
        rows,
        target_name,
        tuple(Column(own, kind, int(frame[own].isna().sum()), dropped.get(own)) for own, kind in table.kinds.items()),
        digest.hexdigest(),
    )
