"""The per-sample logs of lm-evaluation-harness: MODEL/samples_TASK_DATE.jsonl, from its --log_samples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bakeoff.tasks.external.cells import stem
from bakeoff.tasks.external.parts import TablePart
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.tables.table import Table

_FILE_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl")
_OWN_KEYS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


def with_logs_of_folders(sources: Sequence[str]) -> list[str]:
    """The sources, with each folder of logs replaced by the logs in it."""
    logs = {source: sorted(map(str, Path(source).rglob("samples_*.jsonl"))) for source in sources}
    return [path for source, found in logs.items() for path in found or [source]]


def is_log(table: Table) -> bool:
    return {"doc_id", "filtered_resps"} <= table.kinds.keys()


def is_own_key(column: str) -> bool:
    """Whether a log's column describes the sample. The others are its metrics."""
    return column.partition(".")[0] in _OWN_KEYS or column.endswith("_hash")


def model_and_task(path: str) -> tuple[str, str] | None:
    """None for a log that was renamed."""
    found = _FILE_NAME.match(Path(path).name)
    return (Path(path).absolute().parent.name, found[1]) if found else None


def of_one_filter(part: TablePart, wanted: str | None) -> TablePart:
    """A log has each item once for each filter (a way to extract the answer). Those must not be averaged."""
    if "filter" not in part.table.kinds:
        return part
    filters = part.texts("filter")
    if filters.nunique() == 1:
        return part
    if wanted not in set(filters):
        raise InputError(
            f"{stem(part.table)} scores each item under the filters {quoted(filters.unique())}. Choose one "
            f"with {option('filter')}."
        )
    return replace(part, rows=part.rows[filters == wanted])
