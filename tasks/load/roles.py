"""Decide what each column is for: target, group, time, feature, or nothing."""

from dataclasses import dataclass

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.identifiers import id_reason
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.phrases import quoted

GROUP_COLUMN = "the group column"
ASKED = "as asked"


@dataclass(frozen=True)
class Roles:
    target: str | None
    group: str | None
    time: str | None
    kept: frozenset[str]
    dropped: dict[str, str]
    """The reason, by column."""
    features: list[str]
    notes: tuple[str, ...]


def assign_roles(table: Table, spec: DatasetSpec) -> Roles:
    target, group, time = (
        None if name is None else table.column(name, flag)
        for name, flag in (
            (spec.target or table.target, "--target"),
            (spec.group, "--group"),
            (spec.time, "--time"),
        )
    )
    asked = {table.column(name, "--drop") for name in spec.drop}
    kept = frozenset(table.column(name, "--keep") for name in spec.keep)
    for flags, both in (
        ("--target and --drop", asked & {target}),
        ("--target and --group", {group} & {target} - {None}),
        ("--target and --time", {time} & {target} - {None}),
        ("--keep and --drop", kept & asked),
        ("--keep and --group", kept & {group}),
    ):
        if both:
            raise InputError(
                f'{table.name}: column "{min(map(str, both))}" is named in both {flags}. Leave one out.'
            )
    dropped, unasked = {}, dict[str, list[str]]()
    for name, cells in table.cells.items():
        if name == group or name in asked:
            dropped[name] = GROUP_COLUMN if name == group else ASKED
        elif name not in (target, time) and name not in kept:
            reason = id_reason(name, cells.values, cells.kind) if cells.values.count() else "empty"
            if reason and not cells.doubt:
                dropped[name] = reason
                unasked.setdefault(reason, []).append(name)
    notes = tuple(
        f"Dropped {quoted(names)}: {'it' if len(names) == 1 else 'each'} is {reason}. To use it, pass --keep."
        for reason, names in unasked.items()
    )
    features = [name for name in table.cells if name != target and name not in dropped]
    return Roles(target, group, time, kept, dropped, features, notes)
