"""Cells of a table of scores as papers and tools write them: ``91.7±10.3``, ``**0.93**``, ``crashed``."""

import re
from dataclasses import replace

import pandas as pd

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.load.table import Table, table_from_frame
from bakeoff.tasks.load.text import fold
from bakeoff.tasks.model.errors import InputError

_WORDS_OF_STATUS = {
    "ok": "ok success successful succeeded finished complete completed done pass passed true yes",
    "error": "error err failed fail failure exception diverged invalid dnf false no",
    "crash": "crash crashed killed oom outofmemory memout preempted preempting",
    "timeout": "timeout timedout oot",
    "skipped": "skipped pruned cancelled canceled aborted abort stopped running scheduled pending waiting",
}
STATUSES = {word: status for status, words in _WORDS_OF_STATUS.items() for word in words.split()}
_NUMBER = r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?\s?%?"
_SPREAD = rf"(?:±|\+/?-|\$?\\pm\$?)\s*{_NUMBER}|\(\s*(?:±|\+/?-)?\s*{_NUMBER}\s*\)"
_SCORE = re.compile(rf"[*_$]*({_NUMBER})[*_$]*\s*(?:{_SPREAD})?[*_$†]*")


def with_plain_scores(table: Table) -> Table:
    """The table without the spread or bold marks around its scores. A word such as ``OOM`` is no score."""
    plain = {}
    for name, cells in table.cells.items():
        if cells.kind == "date" or (cells.kind == "number" and not len(cells.misfits)):
            continue
        written = texts(table, name)
        distinct = set(written) - {""}
        scores = {cell: found[1] for cell in distinct if (found := _SCORE.fullmatch(cell))}
        failures = {cell: "" for cell in distinct if STATUSES.get(fold(cell), "ok") != "ok"}
        if len(scores) > len(distinct - failures.keys()) / 2:
            cleaned = written.map(scores | failures).fillna(written)
            if (cleaned != written).any():
                plain[name] = cleaned
    if not plain:
        return table
    return replace(table, cells={**table.cells, **table_from_frame(pd.DataFrame(plain), table.name).cells})


def statuses(table: Table, column: str, role: str) -> pd.Series:
    """Each row's status, from a column of statuses, of success flags, or of errors."""
    written = texts(table, column)
    words = written.map(fold)
    if role == "errors":
        return words.isin(["", "0", "false", "no", "none"]).map({True: "ok", False: "error"})
    found = words.map(STATUSES | {"": "ok"} | ({"1": "ok", "0": "error"} if role == "success" else {}))
    if (unknown := found.index[found.isna()]).size:
        raise InputError(
            f'{table.name}, {table.place(int(unknown[0]))}: "{column}" is "{written[unknown[0]]}", which '
            'does not say whether the fit finished. Write "ok" or "failed", or remove the column.'
        )
    return found
