"""What a run would make of a table."""

from pydantic import BaseModel, ConfigDict

from bakeoff.tasks.config.options import DatasetSpec
from bakeoff.tasks.load.dataset import Column
from bakeoff.tasks.load.prepare import load_dataset
from bakeoff.tasks.sample import Task


class Inspection(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    rows: int
    task: Task | None
    target: str | None
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def inspect_table(spec: DatasetSpec) -> Inspection:
    dataset = load_dataset("table", spec)
    return Inspection(
        name=dataset.name,
        rows=len(dataset.source_rows),
        task=dataset.sample.target.task,
        target=dataset.target_name,
        columns=dataset.columns,
        notes=dataset.notes,
        warnings=dataset.warnings,
    )
