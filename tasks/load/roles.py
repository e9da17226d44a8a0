"""Decide what each column is for: target, group, time, weight, fold, feature, or nothing."""

from dataclasses import dataclass

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

ASKED = "as asked"
_ROLE_OPTIONS = ("group", "time", "weight", "fold_column", "id")
_EXCLUDED = {
    "target": ("drop", *_ROLE_OPTIONS),
    "group": ("weight",),
    "time": ("weight",),
    "keep": ("weight", "fold_column", "drop", "group"),
}
"""The options that cannot name the same column."""


@dataclass(frozen=True)
class Roles:
    targets: tuple[str, ...]
    group: str | None
    time: str | None
    weight: str | None
    fold: str | None
    id: str | None
    kept: frozenset[str]
    dropped: dict[str, str]
    """The reason, by column."""
    features: list[str]
    notes: tuple[str, ...]


def assign_roles(table: Table, spec: DatasetSpec, test_start: int | None = None) -> Roles:
    """``test_start`` is the first row from a test file. Only the rows before it show what is an id."""
    named = {key: getattr(spec, key) for key in _ROLE_OPTIONS}
    found = {key: None if name is None else table.column(name, option(key)) for key, name in named.items()}
    asked_targets = spec.targets or filter(None, [table.target])
    targets = tuple(dict.fromkeys(table.column(name, option("target")) for name in asked_targets))
    group, time, weight, fold, row_id = found.values()
    asked = set(table.columns(spec.drop, option("drop")))
    kept = frozenset(table.columns(spec.keep, option("keep")))
    columns = {key: {name} - {None} for key, name in found.items()} | {
        "target": set(targets),
        "drop": asked,
        "keep": kept,
    }
    for first, others in _EXCLUDED.items():
        for second in others:
            if both := columns[first] & columns[second]:
                raise InputError(
                    f'{table.name}: column "{min(map(str, both))}" is named in both {option(first)} and '
                    f"{option(second)}. Leave one out."
                )
    with_role = {} if row_id in (time, *kept) else {row_id: "the id column"}
    with_role |= {fold: "the fold column", group: "the group column", weight: "the weight column"}
    dropped, unasked = {}, dict[str, list[str]]()
    for name, cells in table.cells.items():
        if name in with_role or name in asked:
            dropped[name] = with_role.get(name, ASKED)
        elif name not in (*targets, time) and name not in kept:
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
    features = [name for name in table.cells if name not in targets and name not in dropped]
    return Roles(targets, group, time, weight, fold, row_id, kept, dropped, features, notes)
