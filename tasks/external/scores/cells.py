"""Cells of a table of scores as papers and tools write them: ``91.7±10.3``, ``**0.93**``, ``crashed``."""

import re
from dataclasses import replace

import pandas as pd

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.external.roles import role_named
from bakeoff.tasks.external.scores.names import ROLE_NAMES, is_no_score
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.cells import Cells, Spelling, read_cells
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.formats.layout import numbered
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table, distinct_names

_WORDS_OF_STATUS = {
    "ok": "ok success successful succeeded finished complete completed done pass passed",
    "error": "error err failed fail failure exception diverged invalid dnf",
    "crash": "crash crashed killed oom outofmemory memout preempted preempting",
    "timeout": "timeout timedout oot",
    "skipped": "skipped pruned cancelled canceled aborted abort stopped running scheduled pending waiting",
}
STATUSES = {word: status for status, words in _WORDS_OF_STATUS.items() for word in words.split()}
_SUCCEEDED = {"1": "ok", "true": "ok", "yes": "ok", "0": "error", "false": "error", "no": "error"}
_NUMBER = r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?\s?%?"
_SPREAD = rf"(?:±|\+/?-|\$?\\pm\$?)\s*{_NUMBER}|\(\s*(?:±|\+/?-)?\s*{_NUMBER}\s*\)"
# MLflow writes '-0.1, so that a spreadsheet does not take the cell for a formula.
_SCORE = re.compile(rf"'?[*_$]*({_NUMBER})[*_$]*\s*(?:{_SPREAD})?[*_$†]*")


def with_header(table: Table) -> Table:
    """A first row such as ``fold,0.01,0.1`` looks like data, but its first cell shows it to be the header."""
    if list(table.kinds) != numbered(len(table.kinds)) or not role_named(texts(table, "1")[0], ROLE_NAMES):
        return table
    columns = [texts(table, name) for name in table.kinds]
    names = distinct_names(column[0] for column in columns)
    cells = {name: _read_again(column[1:]) for name, column in zip(names, columns, strict=True)}
    return replace(table, cells=cells, place=lambda row: table.place(row + 1), notes=(), written={})


def _read_again(written: pd.Series) -> Cells:
    return read_cells("", written.reset_index(drop=True).astype(TEXT), Spelling())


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
        always_failed = distinct == failures.keys() and not (
            role_named(name, ROLE_NAMES) or is_no_score(name)
        )
        if always_failed or len(scores) > len(distinct - failures.keys()) / 2:
            cleaned = written.map(scores | failures).fillna(written)
            if (cleaned != written).any():
                plain[name] = _read_again(cleaned)
    return replace(table, cells={**table.cells, **plain})


def statuses(table: Table, column: str, role: str) -> pd.Series:
    """Each row's status, from a column of statuses, of success flags, or of errors."""
    written = texts(table, column)
    words = written.map(fold)
    if role == "errors":
        # R writes an empty list of messages as character(0) or list().
        return words.isin(["", "0", "false", "no", "none", "na", "nan", "ok", "character0", "list"]).map(
            {True: "ok", False: "error"}
        )
    found = words.map(STATUSES | {"": "ok"} | (_SUCCEEDED if role == "success" else {}))
    if (unknown := found.index[found.isna()]).size:
        raise InputError(
            f'{table.name}, {table.place(int(unknown[0]))}: "{column}" is "{written[unknown[0]]}", which '
            'does not say whether the fit finished. Write "ok" or "failed", or remove the column.'
        )
    return found
