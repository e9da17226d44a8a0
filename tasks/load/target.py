"""Find the rows that have a target, and tell classes from quantities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.guards.quantities import is_quantity
from bakeoff.tasks.load.role_columns import read_weights
from bakeoff.tasks.load.roles import Roles
from bakeoff.tasks.model.messages import InputError, Note, counted, option, quoted, suggest
from bakeoff.tasks.model.rows import Target, Task
from bakeoff.tasks.tables.cells.cells import spelling_free
from bakeoff.tasks.tables.cells.text import NA_WORDS, tidy
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.limits import MAX_CLASSES
from bakeoff.tasks.tables.table import Table

MAX_NUMBERED_CLASSES = 20
MAX_TARGETS_GUARDED = 10


@dataclass(frozen=True, eq=False)
class TargetColumn:
    name: str
    target: Target
    rows: IntArray
    """The rows of the table that have a target, and a weight above 0."""
    missing: Mapping[str, int]
    """For each target, how many rows have no value."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    could_be_classes: bool = False

    def for_guards(self) -> dict[str, Target]:
        """Guards take one target with no gaps. So they get each of the first few, with its gaps filled."""
        if not self.target.several:
            return {self.name: self.target}
        found = {}
        for at, named in enumerate(self.target.several[:MAX_TARGETS_GUARDED]):
            known, target = self.target.one(at)
            usual = target.class_counts().argmax() if target.classes else np.median(target.values)
            values = np.full(len(self.target), usual)
            values[known] = target.values
            found[named.name] = Target(values, named.classes, named.positive)
        return found


def read_targets(table: Table, roles: Roles, spec: DatasetSpec, features: Any) -> TargetColumn:
    """``features`` has a row for each row of the table. Of several targets, a row needs only one."""

    def read(name: str, task: Task | None) -> TargetColumn:
        of_one = spec.model_copy(update={"task": task})
        return read_target(table, name, of_one, name in roles.kept, features, roles.weight)

    if len(roles.targets) == 1:
        return read(roles.targets[0], spec.task)
    task = spec.task or shared_task(
        table, {name: inferred_task(table, name, features)[0] for name in roles.targets}
    )
    each = {name: read(name, task) for name in roles.targets}
    whole = Target.of_several(
        len(table),
        {name: (one.rows, as_one_of_several(one.target, spec.positive)) for name, one in each.items()},
    )
    rows = np.flatnonzero(~np.isnan(whole.values).all(axis=1))
    notes: list[str] = [Note(f"The task is {task}, on {len(each)} targets.", "task")]
    if dropped := len(table) - len(rows):
        notes.append(
            f"Dropped {counted(dropped, 'row')} with no target{' or a weight of 0' * bool(roles.weight)}."
        )
    if gaps := int(np.isnan(whole.values[rows]).sum()):
        notes.append(f"Skipped {counted(gaps, 'missing cell')} of the targets.")
    notes += [f'The rows are weighted by "{roles.weight}".'] if roles.weight else []
    target = replace(
        whole.take(rows), weights=read_weights(table, roles.weight, rows) if roles.weight else None
    )
    missing = {name: one.missing[name] for name, one in each.items()}
    warnings = tuple(warning for one in each.values() for warning in one.warnings)
    return TargetColumn(roles.targets[0], target, rows, missing, tuple(notes), warnings)


def shared_task(table: Table, tasks: Mapping[str, Task]) -> Task:
    """Of several targets. Where one is a quantity, the numbers of all others are quantities too."""
    if "regression" not in tasks.values():
        return "classification"
    if labels := [name for name in tasks if table.kinds[name] != "number"]:
        raise InputError(
            f"{table.name}: the targets must all be numbers or all be labels, but only {quoted(labels)} "
            f"{'holds' if len(labels) == 1 else 'hold'} labels. Compare the two kinds in two runs. If "
            "together they are one outcome, such as a survival time, pass y as a structured array."
        )
    return "regression"


def as_one_of_several(target: Target, positive: str | None) -> Target:
    """A label is on where it is 1, true or yes, however common that is: the later of its two classes."""
    if target.positive is None or positive is not None:
        return target
    return replace(
        target, positive=int(str(target.classes[1]).casefold() > str(target.classes[0]).casefold())
    )


def read_target(
    table: Table, name: str, spec: DatasetSpec, keep_na: bool, features: Any, weight: str | None
) -> TargetColumn:
    """``features`` has a row for each row of the table. ``weight`` is the name of the weight column."""
    cells = table.settled(name)
    about = f'{table.name}: the target "{name}"'
    if cells.kind == "date" and spec.task != "classification":
        raise InputError(
            f"{about} holds dates. Turn them into numbers, or name another column with {option('target')}."
        )
    task, reason = (spec.task, "as asked") if spec.task else inferred_task(table, name, features)
    if task == "regression":
        values = table.numbers(name)
        labels = pd.Series(np.where(np.isfinite(values), values, np.nan))
    else:
        labels = table.labels(name, keep_na)
        labels = labels.mask(np.isinf(labels)) if labels.dtype.kind == "f" else labels
    rows = np.flatnonzero(labels.notna())
    if not len(rows):
        raise InputError(f"{about} is empty in every row. Name another column with {option('target')}.")
    is_guess = (
        spec.task is None
        and cells.kind == "number"
        and cells.values.nunique() > 2
        and not (cells.values.dropna() % 1).any()
    )
    notes: list[str] = [Note(f"The task is {task}, {reason}.", "task" if is_guess else "obvious")]
    if missing := len(table) - len(rows):
        notes.append(f"Dropped {counted(missing, 'row')} with no target.")
    weights = None
    if weight is not None:
        weights = read_weights(table, weight, rows)
        notes.append(f'The rows are weighted by "{weight}".')
        if zeros := int((weights == 0).sum()):
            notes.append(f"Dropped {counted(zeros, 'row')} with a weight of 0.")
        rows, weights = rows[weights > 0], weights[weights > 0]
    labels = labels.iloc[rows]
    if (labels == labels.iloc[0]).all():
        raise InputError(
            f"{about} has only one {'value' if task == 'regression' else 'class'}, so nothing can be learnt. "
            f"Add rows with another, or name another column with {option('target')}."
        )
    if task == "regression":
        if spec.positive is not None:
            raise InputError(
                f"{about} is a quantity, so it has no positive class. Leave {option('positive')} out."
            )
        could_be_classes = spec.task is None and _are_few_whole_numbers(labels)
        target = Target(labels.to_numpy(np.float64), weights=weights)
        return TargetColumn(name, target, rows, {name: missing}, tuple(notes), (), could_be_classes)
    target = _classes(about, labels.astype(TEXT) if cells.kind == "date" else labels, spec)
    warnings = (*_na_warnings(table, name, target), *_lone_class_warnings(target))
    return TargetColumn(name, replace(target, weights=weights), rows, {name: missing}, tuple(notes), warnings)


def _are_few_whole_numbers(values: pd.Series) -> bool:
    distinct = values.unique()
    return len(distinct) <= min(MAX_NUMBERED_CLASSES, len(values) / 2) and not (distinct % 1).any()


def inferred_task(table: Table, name: str, features: Any) -> tuple[Task, str]:
    cells = table.cells[name]
    if cells.kind != "number":
        return "classification", f'because "{name}" holds labels'
    rows = np.flatnonzero(np.isfinite(cells.values))
    values = cells.values.iloc[rows]
    distinct = values.unique()
    are_whole = not (distinct % 1).any()
    if len(distinct) <= 2 or _are_few_whole_numbers(values):
        if is_quantity(values.to_numpy(np.float64), features, rows):
            return "regression", (
                f'because the {len(distinct)} distinct numbers in "{name}" behave like counts or ratings. If '
                f"they are classes, pass {option('task', 'classification')}"
            )
        other = f". If they are quantities, pass {option('task', 'regression')}" if len(distinct) > 2 else ""
        return "classification", f'because "{name}" holds only {len(distinct)} distinct numbers{other}'
    other = f". If they are classes, pass {option('task', 'classification')}" if are_whole else ""
    return "regression", f'because "{name}" holds {len(distinct):,} distinct numbers{other}'


def _classes(about: str, labels: pd.Series, spec: DatasetSpec) -> Target:
    codes, levels = labels.factorize(sort=True)
    if len(levels) > MAX_CLASSES or len(levels) > max(MAX_NUMBERED_CLASSES, len(labels) / 2):
        raise InputError(
            f"{about} has {len(levels):,} classes in {len(labels):,} rows; the limit is {MAX_CLASSES:,}, "
            f"with two rows a class on average. If it is a quantity, pass {option('task', 'regression')}."
        )
    classes: tuple[Any, ...] = tuple(levels.tolist())
    if len(classes) > 2:
        if spec.positive is not None:
            raise InputError(
                f"{about} has {len(classes)} classes, so none is the positive one. Leave "
                f"{option('positive')} out."
            )
        return Target(codes.astype(np.int64), classes)
    # Of two equally common classes the later is positive, as 1 is beside 0 and yes beside no.
    rarer = int(codes.mean() <= 0.5)
    positive = rarer if spec.positive is None else _position(about, classes, tidy(spec.positive))
    return Target(codes.astype(np.int64), classes, positive)


def _position(about: str, classes: tuple[Any, ...], wanted: str) -> int:
    names = [str(label) for label in classes]
    for matches in (
        [name == wanted for name in names],
        [spelling_free(name) == spelling_free(wanted) for name in names],
    ):
        if any(matches):
            return matches.index(True)
    raise InputError(
        f'{about} has no class "{wanted}". {suggest(wanted, names)} Set it with {option("positive")}.'
    )


def _na_warnings(table: Table, name: str, target: Target) -> list[str]:
    cells = table.cells[name]
    # Among numbers NA is always a missing value, but None may be a grade, as in None, 1, 2.
    doubtful = {"None", "none"} if cells.kind == "number" else NA_WORDS
    words = [] if cells.with_na is None else sorted(doubtful.intersection(cells.with_na.unique()))
    if not words:
        return []
    if words[0] in target.classes:
        return [f'{quoted(words)} in "{name}" was read as a class. If it means no target, empty those cells.']
    return [
        f'{quoted(words)} in "{name}" was read as a missing target. '
        f"If it is a class, pass {option('keep', name)}."
    ]


def _lone_class_warnings(target: Target) -> list[str]:
    lone = [str(target.classes[position])[:40] for position in np.flatnonzero(target.class_counts() == 1)]
    if not lone:
        return []
    return [
        f"{'Class' if len(lone) == 1 else 'Each of the classes'} {quoted(lone)} has only one row, so no "
        "learner is both trained and tested on it. Correct it if it is a typo, or merge it with another."
    ]
