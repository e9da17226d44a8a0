"""Decide which rows depend on each other: from the columns that the user named, and from the data."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.guards.repeats import find_repeats
from bakeoff.tasks.load.guards.subjects import find_subjects
from bakeoff.tasks.load.guards.time_order import date_warnings, ordering_date
from bakeoff.tasks.load.role_columns import filled_cells, read_groups, read_times
from bakeoff.tasks.load.roles import Roles
from bakeoff.tasks.load.target import TargetColumn
from bakeoff.tasks.load.time_columns import date_columns
from bakeoff.tasks.model.dataset import Stop
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.tables.table import Table


@dataclass(frozen=True, eq=False)
class Dependence:
    groups: IntArray | None = None
    repeats: IntArray | None = None
    times: IntArray | None = None
    found_time: str | None = None
    """Of a date in several columns, the one with the largest unit."""
    stop: Stop | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_dependence(
    table: Table,
    roles: Roles,
    outcome: TargetColumn | None,
    features: Any,
    positions: IntArray,
    independent: bool,
) -> Dependence:
    found = Dependence(
        groups=None if roles.group is None else read_groups(table, roles.group, positions),
        times=None if roles.time is None else read_times(table, roles.time, positions),
    )
    if independent:
        return replace(found, notes=("Rows were not checked for copies, groups or time order, as asked.",))
    is_frame, guarded = isinstance(features, pd.DataFrame), outcome.for_guards() if outcome else {}
    # A dropped column still shows how the rows depend on each other.
    with_role = (*roles.targets, roles.group, roles.weight, roles.fold)
    names = [name for name in table.cells if name not in with_role] if is_frame else []
    time: tuple[str, ...] | None = None if roles.time is None else (roles.time,)
    if time is None and (dates := date_columns(table, names, positions)):
        orders = ((name, ordering_date(dates, features, one, found.groups)) for name, one in guarded.items())
        name, time = next((order for order in orders if order[1]), ("", None))
        if outcome and time:
            found = _by_time(found, table, time, dates[time], replace(outcome, name=name))
        else:
            whole = [name for name in features if (name,) in dates]
            found = replace(found, warnings=tuple(date_warnings(whole)))
    if features.shape[1]:
        target = outcome.target if outcome else None
        repeats, notes = find_repeats(features, target, time or ())
        found = replace(found, repeats=repeats, notes=(*found.notes, *notes))
    if outcome is None or not is_frame or roles.group or roles.time or found.stop:
        return found
    columns = {
        name: features[name] if name in features else table.cells[name].values.iloc[positions]
        for name in names
    }
    for one in guarded.values():
        rows = Rows(one, None, found.repeats, found.times)
        stop, warnings = find_subjects(columns, features, rows, found.found_time)
        found = replace(
            found, stop=found.stop or stop, warnings=tuple(dict.fromkeys([*found.warnings, *warnings]))
        )
    return found


def _by_time(
    found: Dependence, table: Table, columns: tuple[str, ...], dates: pd.Series, outcome: TargetColumn
) -> Dependence:
    order = f'"{outcome.name}" runs in the order of {quoted(columns)}'
    remedy = f"To split the rows at random, pass {option('independent_rows', True)}."
    try:
        for name in columns:
            filled_cells(table, name, table.cells[name].values, outcome.rows, "time")
    except InputError as error:
        return replace(found, stop=Stop(f"{order}, so the rows must be split by time. {error} {remedy}"))
    note = f"The rows are split by time, because {order}. {remedy}"
    return replace(found, times=dates.factorize(sort=True)[0], found_time=columns[0], notes=(note,))
