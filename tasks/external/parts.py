"""Per-row results in one or more files, divided into one part for each learner."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.config import table_name
from bakeoff.tasks.external.cells import keys_of, refuse_empty, texts
from bakeoff.tasks.external.roles import MatchedRoles, keys_in
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.messages import InputError, quoted
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.table import Table

MAX_LEARNERS = 200
ID_WORDS = {"id", "ids", "uid", "uuid", "index", "idx"}
_OTHER_THAN_OUTPUTS = (
    "fold split repeat row group seed epoch iteration residual residuals resid error err diff difference "
    "delta weight weights wt status correct failed loss latency seconds tokens std sd stderr lower upper "
    "confidence conf"
)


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
        cells = keys_of(self.table, column).iloc[self.rows]
        refuse_empty(self.table, column, cells, what)
        return cells

    def place(self, position: int) -> str:
        return f"{self.table.name}, {self.table.place(int(self.rows[position]))}"


def whole_files(tables: Mapping[str, Table]) -> list[TablePart]:
    """A part for each path, named by its file or, where files have one name, by what differs in the paths."""
    names = [table_name(table.name) for table in tables.values()]
    if len(set(names)) < len(names):
        paths = [(*PurePosixPath(path).parent.parts, name) for path, name in zip(tables, names, strict=True)]
        names = [
            "/".join(part for part in path if not all(part in other for other in paths)) for path in paths
        ]
    if len(set(names) - {""}) < len(names):
        raise InputError(f"The files {quoted(tables)} would give two learners one name. Rename one of them.")
    return [
        TablePart(name, table, np.arange(len(table)))
        for name, table in zip(names, tables.values(), strict=True)
    ]


def by_learner(part: TablePart, roles: MatchedRoles) -> list[TablePart]:
    labels = keys_in(part.table, roles, "learner").iloc[part.rows]
    refuse_empty(part.table, roles.columns["learner"][0], labels, "learner")
    codes, names = pd.factorize(labels)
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
    return next((column for column in table.kinds if fold(column) == fold(name) != ""), None)


def is_named_as_id(name: str) -> bool:
    words = words_of(name)
    return bool(ID_WORDS & {*words[:1], *words[-1:]}) or words in (["row"], ["rownames"])


def may_be_no_learner(name: str) -> bool:
    """Whether a column could hold something else, such as a residual. The user is then asked."""
    words = words_of(name)
    return known_metric(name) is not None or not {*words[:1], *words[-1:]}.isdisjoint(
        _OTHER_THAN_OUTPUTS.split()
    )


def set_aside(reasons: Mapping[str, str]) -> str:
    """The end of the line that says what was read."""
    listed = ", ".join(f'"{name}" ({why})' for name, why in list(reasons.items())[:20])
    more = f" and {len(reasons) - 20:,} more" if len(reasons) > 20 else ""
    return f" Set aside: {listed}{more}." if reasons else ""
