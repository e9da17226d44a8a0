"""Decide what each column is for: target, group, time, weight, fold, feature, or nothing."""

from dataclasses import dataclass

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

ASKED = "as asked"


@dataclass(frozen=True)
class Roles:
    target: str | None
    group: str | None
    time: str | None
    weight: str | None
    fold: str | None
    kept: frozenset[str]
    dropped: dict[str, str]
    """The reason, by column."""
    features: list[str]
    notes: tuple[str, ...]


def assign_roles(table: Table, spec: DatasetSpec, test_start: int | None = None) -> Roles:
    """``test_start`` is the first row from a test file. Only the rows before it show what is an id."""
    target, group, time, weight, fold = (
        None if name is None else table.column(name, flag)
        for name, flag in (
            (spec.target or table.target, option("target")),
            (spec.group, option("group")),
            (spec.time, option("time")),
            (spec.weight, option("weight")),
            (spec.fold_column, option("fold_column")),
        )
    )
    asked = set(table.columns(spec.drop, option("drop")))
    kept = frozenset(table.columns(spec.keep, option("keep")))
    for flags, both in (
        (f"{option('target')} and {option('drop')}", asked & {target}),
        (f"{option('target')} and {option('group')}", {group} & {target} - {None}),
        (f"{option('target')} and {option('time')}", {time} & {target} - {None}),
        (f"{option('target')} and {option('weight')}", {weight} & {target} - {None}),
        (f"{option('group')} and {option('weight')}", {weight} & {group} - {None}),
        (f"{option('time')} and {option('weight')}", {weight} & {time} - {None}),
        (f"{option('keep')} and {option('weight')}", kept & {weight}),
        (f"{option('target')} and {option('fold_column')}", {fold} & {target} - {None}),
        (f"{option('keep')} and {option('fold_column')}", kept & {fold}),
        (f"{option('keep')} and {option('drop')}", kept & asked),
        (f"{option('keep')} and {option('group')}", kept & {group}),
    ):
        if both:
            raise InputError(
                f'{table.name}: column "{min(map(str, both))}" is named in both {flags}. Leave one out.'
            )
    with_role = {fold: "the fold column", group: "the group column", weight: "the weight column"}
    dropped, unasked = {}, dict[str, list[str]]()
    for name, cells in table.cells.items():
        if name in with_role or name in asked:
            dropped[name] = with_role.get(name, ASKED)
        elif name not in (target, time) and name not in kept:
            values = cells.values.iloc[:test_start]
            reason = id_reason(name, values, cells.kind) if values.count() else "empty"
            if reason and not cells.doubt:
                dropped[name] = reason
                unasked.setdefault(reason, []).append(name)
    notes = tuple(
        (
            f"Dropped {quoted(names)}: {'it' if len(names) == 1 else 'each'} is {reason}. To use it, pass "
            f"{option('keep')}."
        )
        for reason, names in unasked.items()
    )
    features = [name for name in table.cells if name != target and name not in dropped]
    return Roles(target, group, time, weight, fold, kept, dropped, features, notes)
