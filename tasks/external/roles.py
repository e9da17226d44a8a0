"""Which column has which role. Scores, predictions and items all ask here.

A role comes from the user's option, else from the tool that wrote the table, else from the column's name.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from bakeoff.tasks.external.cells import keys_of, texts
from bakeoff.tasks.external.tools.exports import Tool, tool_of
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table

NAMES = {
    "dataset": "dataset task benchmark suite",
    "learner": "learner model classifier algorithm method estimator system wflow",
    "repeat": "repeat repetition rep",
    "fold": "fold cvfold kfold testfold",
}
"""In every kind of table. Each reader adds the names that are safe in its own kind."""
PREFIX = re.compile(r"^(params\.|tags\.|metrics\.|config[./]|summary[./]|key_|classif\.|regr\.)", re.I)
_ENDINGS = ("name", "", "id", "number", "no", "num", "index", "idx")
_WITH_AN_OPTION = ("dataset", "learner", "split", "repeat", "fold")

ColumnsByRole = Mapping[str, tuple[str, ...]]
"""By role, the columns that together have it."""


@dataclass(frozen=True)
class MatchedRoles:
    tool: Tool
    columns: ColumnsByRole
    free: list[str]
    """The columns that have no role, and whose names suggest none."""

    def first(self, role: str) -> str | None:
        return self.columns.get(role, (None,))[0]


def role_named(name: str, more_names: Mapping[str, str]) -> tuple[str, int, int] | None:
    """The role that a column's name suggests, and its rank among the names of that role."""
    spelling = fold(PREFIX.sub("", name))
    for role, more in more_names.items():
        for rank, word in enumerate(f"{NAMES.get(role, '')} {more}".split()):
            if spelling.startswith(word) and (ending := spelling.removeprefix(word)) in _ENDINGS:
                return role, rank, _ENDINGS.index(ending)
    return None


def match_roles(
    table: Table,
    more_names: Mapping[str, str],
    given: ColumnsByRole,
    taken: Collection[str | None] = (),
    suits: Callable[[str, str], bool] = lambda role, column: True,
) -> MatchedRoles:
    """``more_names`` has the roles to look for. ``suits`` says whether a column's cells allow a role."""
    roles, tool = dict(given), tool_of(table)
    used = [name for columns in given.values() for name in columns]
    if twice := next((name for name in used if used.count(name) > 1), None):
        raise InputError(f'Two options name the column "{twice}" of {table.name}. Give it one role.')
    free = [name for name in table.kinds if name not in used and name not in taken]
    for role, spellings in tool.roles.items():
        found = tuple(name for name in free if fold(name) in spellings.split())
        if found and (role == "none" or role in more_names):
            roles.setdefault(role, found)
            free = [name for name in free if name not in found]
    named = {name: rank for name in free if (rank := role_named(name, more_names)) and suits(rank[0], name)}
    rivals: dict[str, list[str]] = {}
    for name in sorted(named, key=named.__getitem__):
        rivals.setdefault(named[name][0], []).append(name)
    rivals = {role: names for role, names in rivals.items() if role not in roles}
    open_roles = (role for role, names in rivals.items() if _is_open(table, role, names))
    ask_once(table, [question for role in open_roles for question in _which(f"{role}_column", rivals[role])])
    roles |= {role: (names[0],) for role, names in rivals.items()}
    if "variant" in roles and "learner" not in roles:
        roles["learner"] = roles.pop("variant")
    roles.pop("none", None)
    return MatchedRoles(tool, roles, [name for name in free if name not in named])


def _which(name_of_option: str, columns: Sequence[str]) -> list[tuple[str, str]]:
    choices = [option(name_of_option, column) for column in columns]
    return [(f"Choose one with {' or '.join(choices)}.", choices[0])] if len(choices) > 1 else []


def only_one(table: Table, candidates: Sequence[str], name_of_option: str) -> str | None:
    ask_once(table, _which(name_of_option, candidates))
    return candidates[0] if candidates else None


def keys_in(table: Table, roles: MatchedRoles, role: str) -> pd.Series:
    """Each row's label for a role. A learner's has its variant too, if it has several."""
    # A learner may be named after a setting such as None.
    first, *rest = (
        keys_of(table, name, role == "learner").str.strip(roles.tool.quote) for name in roles.columns[role]
    )
    labels = first.str.cat(pd.concat(rest, axis=1), sep=" ").str.strip() if rest else first
    if role != "learner" or "variant" not in roles.columns:
        return labels
    variant = keys_in(table, roles, "variant")
    return labels.mask(variant.groupby(labels).transform("nunique") > 1, (labels + " " + variant).str.strip())


def _is_open(table: Table, role: str, names: Sequence[str]) -> bool:
    """Columns that divide the rows in the same way, such as a name and its id, are no choice to make."""
    if role not in _WITH_AN_OPTION or len(names) < 2:
        return False
    return len({texts(table, name).factorize()[0].tobytes() for name in names}) > 1


def ask_once(table: Table, questions: Sequence[tuple[str, str]]) -> None:
    """Each question is a sentence, with the options of its likeliest answer."""
    if questions:
        sentences, answers = zip(*questions, strict=True)
        lines = "".join(f"\n  {sentence}" for sentence in sentences)
        raise InputError(
            f"{table.name} can be read in several ways.{lines}\nFor example, add: {' '.join(answers)}"
        )
