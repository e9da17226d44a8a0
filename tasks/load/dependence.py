"""Decide which rows depend on each other: from the columns that the user named, and from the data."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.repeats import find_repeats
from bakeoff.tasks.load.roles import Roles
from bakeoff.tasks.load.subjects import find_subjects
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.target import TargetColumn
from bakeoff.tasks.load.ties import read_groups, read_times
from bakeoff.tasks.load.time_order import date_columns, date_warnings, ordering_column
from bakeoff.tasks.model.dataset import Stop
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.sample import Sample


@dataclass(frozen=True, eq=False)
class Dependence:
    groups: IntArray | None = None
    repeats: IntArray | None = None
    times: IntArray | None = None
    found_time: str | None = None
    stop: Stop | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_dependence(
    table: Table, roles: Roles, outcome: TargetColumn | None, features: Any, rows: IntArray, independent: bool
) -> Dependence:
    found = Dependence(
        groups=None if roles.group is None else read_groups(table, roles.group, rows),
        times=None if roles.time is None else read_times(table, roles.time, rows),
    )
    if independent:
        return replace(found, notes=("Rows were not checked for copies, groups or time order, as asked.",))
    is_frame = isinstance(features, pd.DataFrame)
    # A dropped column still shows how the rows depend on each other.
    with_role = (roles.target, roles.group, roles.weight, roles.fold)
    names = [name for name in table.cells if name not in with_role] if is_frame else []
    if roles.time is None and (dates := date_columns(table, names, rows)):
        if outcome and (time := ordering_column(dates, features, outcome.target, found.groups)):
            found = _by_time(found, table, time, outcome)
        else:
            found = replace(found, warnings=tuple(date_warnings([own for own in dates if own in features])))
    if features.shape[1]:
        target = outcome.target if outcome else None
        repeats, notes = find_repeats(features, target, roles.time or found.found_time)
        found = replace(found, repeats=repeats, notes=(*found.notes, *notes))
    if outcome is None or not is_frame or roles.group or roles.time or found.stop:
        return found
    columns = {
        name: features[name] if name in features else table.cells[name].values.iloc[rows] for name in names
    }
    sample = Sample(outcome.target, None, found.repeats, found.times)
    stop, warnings = find_subjects(columns, features, sample, found.found_time)
    return replace(found, stop=stop, warnings=(*found.warnings, *warnings))


def _by_time(found: Dependence, table: Table, time: str, outcome: TargetColumn) -> Dependence:
    order = f'"{outcome.name}" runs in the order of "{time}"'
    remedy = "To split the rows at random, pass --independent-rows."
    try:
        times = read_times(table, time, outcome.rows)
    except InputError as error:
        return replace(found, stop=Stop(f"{order}, so the rows must be split by time. {error} {remedy}"))
    note = f"The rows are split by time, because {order}. {remedy}"
    return replace(found, times=times, found_time=time, notes=(note,))
