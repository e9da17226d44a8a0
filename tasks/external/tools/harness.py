"""The per-sample logs of lm-evaluation-harness: MODEL/samples_TASK_DATE.jsonl, from its --log_samples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bakeoff.tasks.external.cells import stem, texts
from bakeoff.tasks.external.parts import TablePart
from bakeoff.tasks.model.messages import InputError, option, quoted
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


def meaning_of(column: str) -> tuple[str, int]:
    """A metric's name and the sign of its scores. "perplexity" holds each item's log-likelihood."""
    return ("nll", -1) if column == "perplexity" else (column, 1)


def has_stable_hashes(table: Table) -> bool:
    """The hash of a document with an image covers its address in memory, which differs in each run."""
    documents = (texts(table, name) for name in table.kinds if name.partition(".")[0] == "doc")
    return "doc_hash" in table.kinds and not any(cells.str.contains(" at 0x").any() for cells in documents)


def of_one_filter(part: TablePart, wanted: str | None) -> TablePart:
    """A log has each item once for each filter (a way to extract the answer). Those must not be averaged."""
    if "filter" in part.table.kinds:
        filters = part.texts("filter")
    else:
        # Older releases write one filter after another, and do not name them.
        ids = part.texts("doc_id")
        filters = (ids.groupby(ids).cumcount() + 1).astype(str)
    if filters.nunique() == 1:
        return part
    if wanted not in set(filters):
        raise InputError(
            f"{stem(part.table)} scores each item under the filters {quoted(filters.unique())}. Choose one "
            f"with {option('filter')}."
        )
    return replace(part, rows=part.rows[filters == wanted])
