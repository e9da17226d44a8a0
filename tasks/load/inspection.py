"""What a run would make of a table."""

from pydantic import BaseModel, ConfigDict

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.selection import select
from bakeoff.tasks.load.train_and_test import read_tables
from bakeoff.tasks.model.dataset import Column
from bakeoff.tasks.model.rows import Task


class ClassCount(BaseModel):
    model_config = ConfigDict(frozen=True)

    label: str | bool | int | float
    rows: int


class Inspection(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    rows: int
    """Those that a run would use."""
    task: Task | None
    target: str | None
    """The first of ``targets``."""
    targets: tuple[str, ...]
    group: str | None
    time: str | None
    weight: str | None
    fold_column: str | None
    classes: tuple[ClassCount, ...]
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    stop: str | None
    """Why a run would stop, with the remedy."""


def inspect_table(spec: DatasetSpec) -> Inspection:
    """Needs no target."""
    table, test_start = read_tables(spec)
    selection = select(table, spec, test_start=test_start)
    target = selection.outcome.target if selection.outcome else None
    counts = zip(target.classes, target.class_counts(), strict=True) if target and target.classes else ()
    return Inspection(
        name=table.name,
        rows=len(selection.features),
        task=target.task if target else None,
        target=next(iter(selection.roles.targets), None),
        targets=selection.roles.targets,
        group=selection.roles.group,
        time=selection.roles.time or selection.dependence.found_time,
        weight=selection.roles.weight,
        fold_column=selection.roles.fold,
        classes=tuple(ClassCount(label=label, rows=int(rows)) for label, rows in counts),
        columns=selection.columns,
        notes=selection.notes,
        warnings=selection.warnings,
        stop=selection.dependence.stop.problem if selection.dependence.stop else None,
    )
