"""Sort the columns of a table of scores by what the options and their names say about them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.roles import ColumnsByRole, MatchedRoles, match_roles
from bakeoff.tasks.external.scores import names
from bakeoff.tasks.external.scores.cells import STATUSES
from bakeoff.tasks.external.scores.names import UNNAMED_METRIC
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.tools.exports import SCIKIT_LEARN, Tool
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

SPLIT_ROLES = ("repeat", "fold", "split", "seed")


@dataclass(frozen=True)
class ColumnKinds:
    matched: MatchedRoles
    measures: dict[str, str]
    """The columns that are named for a metric, each with that metric."""
    learners: list[str]
    """The columns that --learners names."""
    numbers: list[str]
    """The columns of numbers whose names say nothing."""
    words: list[str]
    """The columns of text whose names say nothing."""

    @property
    def roles(self) -> ColumnsByRole:
        return self.matched.columns


def columns_of(table: Table, options: ScoresOptions) -> ColumnKinds:
    roles = _chosen_roles(table, options)
    wanted = {name.strip().casefold() for name in options.learners}
    learners = [name for name in table.kinds if name.casefold() in wanted and "learner" not in roles]
    learners = learners if len(learners) >= len(wanted) else []
    matched = match_roles(table, names.ROLE_NAMES, roles, learners, partial(_suits, table))
    by_cells = {name: role for name in matched.free if (role := _role_by_cells(table, name, matched.tool))}
    roles = {role: (name,) for name, role in reversed(by_cells.items())} | dict(matched.columns)
    free = [name for name in matched.free if name not in by_cells and table.kinds[name] != "date"]
    numbers = [name for name in free if holds_numbers(table, name) and not _is_index(table, name)]
    words = [name for name in free if not holds_numbers(table, name) and texts(table, name).nunique() > 1]
    # A known tool writes a long table, where a learner's name comes once for each split.
    repeated = [name for name in words if texts(table, name).nunique() <= len(table) / 2]
    if matched.tool.name and len(repeated) == 1 and not learners:
        roles.setdefault("learner", (repeated[0],))
    return ColumnKinds(
        replace(matched, columns=roles),
        _measures(table, roles, numbers, options.metric),
        learners,
        [name for name in numbers if not names.metric_named(name) and _may_hold_scores(table, name)],
        words,
    )


def _chosen_roles(table: Table, options: ScoresOptions) -> dict[str, tuple[str, ...]]:
    given = {
        role: getattr(options, f"{role}_column")
        for role in ("dataset", "learner", "split", "repeat", "fold", "score")
    }
    return {
        role: tuple(table.columns((named,) if isinstance(named, str) else named, option(f"{role}_column")))
        for role, named in given.items()
        if named
    }


def _suits(table: Table, role: str, name: str) -> bool:
    if role == "status" and fold(name) == "state":
        return bool(texts(table, name).map(fold).isin(STATUSES).any())
    if role in ("learner", "success", "errors") and has_fractions(table, name):
        # In a wide table, "model" may be the name of a learner. "success" may be a rate.
        return role == "learner" and any(map(names.metric_named, table.kinds))
    return True


def _role_by_cells(table: Table, name: str, tool: Tool) -> str | None:
    if not holds_numbers(table, name) and table.kinds[name] != "date":
        if fold(name) in ("error", "errors"):
            return "errors"
        labels = [label for label in texts(table, name).unique() if not names.is_summary(label)]
        return "split" if labels and all(map(names.is_numbered_split, labels)) else None
    # Joined results of cross_validate keep their row numbers, which start again for each learner.
    is_row_number = (
        words_of(name)[:1] in (["unnamed"], ["level"], ["index"]) and not table.frame[name].is_unique
    )
    return "split" if tool is SCIKIT_LEARN and is_row_number else None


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
    if held_out:
        # Beside "val_mae", the columns "mae" and "loss" are training scores, unless the user asks for one.
        found = held_out | {
            name: found[name] for name in exact if found.get(name) not in (None, *held_out.values())
        }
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
