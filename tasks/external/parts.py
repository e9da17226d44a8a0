"""Per-row results in one or more files, divided into one part for each learner."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.cells import refuse_empty, stem, texts
from bakeoff.tasks.external.scores.names import LEARNER_NAMES
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.table import Table

MAX_LEARNERS = 200
ID_WORDS = {"id", "ids", "uid", "uuid", "index", "idx"}
_BOOKKEEPING = {"fold", "split", "repeat", "row", "group", "notes", "remarks", "seed", "epoch", "iteration"}
_LAST_WORDS = {
    "a residual": {"residual", "residuals", "resid", "error", "err", "diff", "difference", "delta"},
    "a weight": {"weight", "weights", "wt"},
    "a status": {"status", "correct", "failed"},
    "a metric": {"loss", "latency", "seconds", "tokens"},
    "a measure of uncertainty": {"std", "sd", "stderr", "lower", "upper", "confidence", "conf"},
}


@dataclass(frozen=True, eq=False)
class TablePart:
    """Some rows of a table: all of a file, or those of one learner in a long table."""

    name: str
    table: Table
    rows: IntArray

    def texts(self, column: str) -> pd.Series:
        """Indexed by the table's rows."""
        return texts(self.table, column).iloc[self.rows]

    def filled(self, column: str, what: str) -> pd.Series:
        cells = self.texts(column)
        refuse_empty(self.table, column, cells, what)
        return cells

    def place(self, position: int) -> str:
        return f"{self.table.name}, {self.table.place(int(self.rows[position]))}"


@dataclass(frozen=True, eq=False, kw_only=True)
class TableEvidence(Evidence):
    """Evidence that still has the tables that it was read from."""

    column: Callable[[str, str, str], pd.Series]
    """From a data set, a column's name and the flag that named it, to a value for each row of the sample."""


def whole_files(tables: Mapping[str, Table]) -> list[TablePart]:
    """A part for each path, named by its file, or by its folder too where files have the same name."""
    stems = [stem(table) for table in tables.values()]
    folders = [PurePosixPath(path).parent.name for path in tables]
    both = [f"{folder}/{name}".lstrip("/") for folder, name in zip(folders, stems, strict=True)]
    names = next((each for each in (stems, folders, both) if len(set(each) - {""}) == len(tables)), None)
    if names is None:
        raise InputError(f"The files {quoted(tables)} would give two learners one name. Rename one of them.")
    return [
        TablePart(name, table, np.arange(len(table)))
        for name, table in zip(names, tables.values(), strict=True)
    ]


def by_learner(part: TablePart, column: str) -> list[TablePart]:
    codes, names = pd.factorize(part.filled(column, "learner"))
    check_count(part.table, len(names))
    return [TablePart(name, part.table, part.rows[codes == code]) for code, name in enumerate(names)]


def check_count(table: Table, learners: int, remedy: str = "Give fewer of them.") -> None:
    if learners > MAX_LEARNERS:
        raise InputError(
            f"{table.name} has {learners:,} learners, and at most {MAX_LEARNERS} can be compared. {remedy}"
        )


def find_column(table: Table, name: str | None) -> str | None:
    """The column of this name, for tables that need not all have it."""
    if name is None or name in table.kinds:
        return name
    return next((own for own in table.kinds if fold(own) == fold(name) != ""), None)


def column_named(
    table: Table, names: Collection[str], taken: Collection[str | None], flag: str
) -> str | None:
    """The one free column with one of these names, which may end in "name", "id" or "number"."""
    found = [
        own
        for own in table.kinds
        if own not in taken and re.sub(r"(?<=.)(name|id|number)$", "", fold(own)) in names
    ]
    return only_one(table, found, flag)


def learner_column(table: Table, taken: Collection[str | None]) -> str | None:
    return column_named(table, LEARNER_NAMES.split(), taken, option("learner_column"))


def only_one(table: Table, candidates: Sequence[str], flag: str) -> str | None:
    if len(candidates) > 1:
        choices = " or ".join(f'{flag} "{name}"' for name in candidates)
        raise InputError(f"{table.name} can be read in {len(candidates)} ways. Choose one with {choices}.")
    return candidates[0] if candidates else None


def is_named_as_id(name: str) -> bool:
    words = words_of(name)
    return bool(ID_WORDS & {*words[:1], *words[-1:]}) or words in (["row"], ["rownames"])


def why_no_learner(name: str) -> str | None:
    """What a column holds, if its name shows that it is not a learner's output."""
    words = words_of(name)
    if " ".join(words) in _BOOKKEEPING:
        return "not a prediction"
    if known_metric(name) is not None:
        return "a metric"
    ending = words[:1] if words[:1] in (["residual"], ["residuals"], ["resid"]) else words[-1:]
    return next((what for what, known in _LAST_WORDS.items() if known.intersection(ending)), None)


def set_aside(reasons: Mapping[str, str]) -> str:
    """The end of the line that says what was read."""
    listed = ", ".join(f'"{name}" ({why})' for name, why in list(reasons.items())[:20])
    more = f" and {len(reasons) - 20:,} more" if len(reasons) > 20 else ""
    return f" Set aside: {listed}{more}." if reasons else ""
