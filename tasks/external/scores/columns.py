"""Sort the columns of a table of scores by what the options and their names say about them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.scores import names
from bakeoff.tasks.external.scores.cells import STATUSES
from bakeoff.tasks.external.scores.names import UNNAMED_METRIC
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

ColumnsByRole = Mapping[str, tuple[str, ...]]
"""By role, the columns that together have it."""
SPLIT_ROLES = ("repeat", "fold", "split", "seed")


@dataclass(frozen=True)
class ColumnKinds:
    tool: str
    """The tool whose export this is, or empty."""
    roles: ColumnsByRole
    measures: dict[str, str]
    """The columns that are named for a metric, each with that metric."""
    learners: list[str]
    """The columns that --learners names."""
    numbers: list[str]
    """The columns of numbers whose names say nothing."""
    words: list[str]
    """The columns of text whose names say nothing."""


def columns_of(table: Table, options: ScoresOptions) -> ColumnKinds:
    roles = _chosen_roles(table, options)
    wanted = {name.strip().casefold() for name in options.learners}
    learners = [name for name in table.kinds if name.casefold() in wanted and "learner" not in roles]
    learners = learners if len(learners) >= len(wanted) else []
    free = [name for name in table.kinds if name not in learners and not _has_role(name, roles)]
    spelled = {fold(name) for name in table.kinds}
    tool = next((tool for tool in names.TOOLS if spelled >= set(tool.marks.split())), names.Tool("", ""))
    for role, spellings in tool.roles.items():
        if found := tuple(name for name in free if fold(name) in spellings.split()):
            roles.setdefault(role, found)
            free = [name for name in free if name not in found]
    roles.pop("none", None)
    named = {name: ranked for name in free if (ranked := _role_of(table, name, tool.name))}
    for name in sorted(named, key=named.__getitem__):
        roles.setdefault(named[name][0], (name,))
    free = [name for name in free if name not in named and table.kinds[name] != "date"]
    numbers = [name for name in free if holds_numbers(table, name) and not _is_index(table, name)]
    words = [name for name in free if not holds_numbers(table, name) and texts(table, name).nunique() > 1]
    return ColumnKinds(
        tool.name,
        roles,
        _measures(table, roles, numbers, options.metric),
        learners,
        [name for name in numbers if not names.metric_named(name) and _may_hold_scores(table, name)],
        words,
    )


def _has_role(name: str, roles: ColumnsByRole) -> bool:
    return any(name in columns for columns in roles.values())


def _chosen_roles(table: Table, options: ScoresOptions) -> dict[str, tuple[str, ...]]:
    roles: dict[str, tuple[str, ...]] = {}
    for role in ("dataset", "learner", "split", "repeat", "fold", "score"):
        given = getattr(options, f"{role}_column") or ()
        for column in table.columns((given,) if isinstance(given, str) else given, option(f"{role}_column")):
            if _has_role(column, roles):
                raise InputError(f'Two options name the column "{column}" of {table.name}. Give it one role.')
            roles[role] = (*roles.get(role, ()), column)
    return roles


def _role_of(table: Table, name: str, tool: str) -> tuple[str, int] | None:
    """The column's role and its rank among rivals for that role, if its cells suit the role."""
    cells, found = table.frame[name], names.role_named(name)
    if found and found[0] == "status" and fold(name) == "state":
        return found if texts(table, name).map(fold).isin(STATUSES).any() else None
    if found and found[0] in ("learner", "success", "errors") and has_fractions(table, name):
        # In a wide table, "model" may be the name of a learner. "success" may be a rate.
        return found if found[0] == "learner" and any(map(names.metric_named, table.kinds)) else None
    if found:
        return found
    last = len(names.ROLE_NAMES) * 1000
    if not holds_numbers(table, name) and table.kinds[name] != "date":
        if fold(name) in ("error", "errors"):
            return "errors", last
        labels = [label for label in texts(table, name).unique() if not names.is_summary(label)]
        return ("split", last) if labels and all(map(names.is_numbered_split, labels)) else None
    # Joined results of cross_validate keep their row numbers, which start again for each learner.
    is_row_number = words_of(name)[:1] in (["unnamed"], ["level"], ["index"]) and not cells.is_unique
    return ("split", last) if tool == names.SCIKIT_LEARN and is_row_number else None


def has_fractions(table: Table, name: str) -> bool:
    return table.kinds[name] == "number" and bool((table.frame[name] % 1 > 0).any())


def _may_hold_scores(table: Table, name: str) -> bool:
    """A column without a name is an index if it has whole numbers, and holds scores if it has fractions."""
    return has_fractions(table, name) if name.startswith("Unnamed: ") else not names.is_no_score(name)


def _is_index(table: Table, name: str) -> bool:
    return name == next(iter(table.kinds)) and bool(id_reason(name, table.frame[name], table.kinds[name]))


def _measures(table: Table, roles: ColumnsByRole, numbers: list[str], asked: str | None) -> dict[str, str]:
    if "score" in roles:
        (name,) = roles["score"]
        named = names.metric_named(name)
        return {name: UNNAMED_METRIC if asked and not named else named or name}
    exact = {
        name: name for name in numbers if asked and fold(asked) in (fold(name), fold(name.split(".")[-1]))
    }
    found = {name: metric for name in numbers if (metric := names.metric_named(name) or exact.get(name))}
    found = {name: metric for name, metric in found.items() if table.frame[name].notna().any()} or found
    found = {name: metric for name, metric in found.items() if not names.is_summary(name)} or (
        found if len(found) == len(numbers) else {}
    )
    held_out = {
        name: metric for name, metric in found.items() if set(words_of(name)) & {*names.HELD_OUT_WORDS}
    }
    if any(metric in held_out.values() for name, metric in found.items() if name not in held_out):
        # Beside "val_accuracy", the columns "accuracy" and "loss" are training scores.
        found = held_out
    unnamed = [name for name in found if found[name] == UNNAMED_METRIC]
    specific = {name: metric for name, metric in found.items() if name not in unnamed}
    if "metric" in roles and unnamed and not exact:
        return dict.fromkeys(unnamed, UNNAMED_METRIC)
    # A "result" column may copy one metric on some data sets and another on the rest, so it has no direction.
    copies = [name for name in unnamed if specific and _copies(table, name, list(specific))]
    return {name: metric for name, metric in found.items() if name not in copies}


def _copies(table: Table, name: str, others: list[str]) -> bool:
    scores = np.abs(table.numbers(name))
    is_copy = np.any([np.isclose(scores, np.abs(table.numbers(other))) for other in others], axis=0)
    return bool((is_copy | np.isnan(scores)).all())
