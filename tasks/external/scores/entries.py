"""A table of scores in any shape, turned into one entry for each score, and a line that says so."""

from dataclasses import dataclass

import pandas as pd

from bakeoff.tasks.external.cells import metrics_with_directions, refuse_empty, texts
from bakeoff.tasks.external.roles import ColumnsByRole, MatchedRoles, keys_in
from bakeoff.tasks.external.scores.cells import statuses, with_header, with_plain_scores
from bakeoff.tasks.external.scores.columns import SPLIT_ROLES, ColumnKinds, columns_of
from bakeoff.tasks.external.scores.names import (
    HELD_OUT_WORDS,
    TRAINING_WORDS,
    UNNAMED_METRIC,
    is_summary,
)
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.scores.shapes import meanings_of
from bakeoff.tasks.external.tools.exports import NO_TOOL, Tool
from bakeoff.tasks.model.messages import InputError, counted, listed, option, quoted
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table

MIN_ITEMS = 20
_LABELS = ("dataset", "learner", *SPLIT_ROLES, "session", "metric")
_NUMBERS = ("n_train", "n_test", "fit_seconds")
_STATUS_ROLES = ("status", "success", "errors")


@dataclass(frozen=True)
class Entries:
    frame: pd.DataFrame
    """``row`` and ``column`` in the table, ``learner``, ``score``, and the other roles that the table has."""
    roles: ColumnsByRole
    set_aside: tuple[str, ...] = ()
    """The rows that were not read, each kind as a phrase."""
    tool: Tool = NO_TOOL


def entries_of(table: Table, options: ScoresOptions) -> Entries:
    table = with_plain_scores(with_header(table))
    columns = columns_of(table, options)
    _refuse_items(table, columns)
    meanings, tool = meanings_of(table, columns, options), columns.matched.tool
    keys = _keys(table, columns.matched)
    is_parent = tool.parent_rows(table) if tool.parent_rows else pd.Series(False, keys.index)
    keys, set_aside = _held_out_rows(table, keys[~is_parent], columns.roles)
    set_aside += [counted(int(is_parent.sum()), "parent run")] if is_parent.any() else []
    parts = []
    for name, meaning in meanings.items():
        said = {role: label for role, label in meaning.items() if label != UNNAMED_METRIC or role not in keys}
        part = keys.assign(column=name, score=table.numbers(name)[keys.index], **said)
        own_status = [
            column for column in table.kinds if fold(column) == fold(f"{said.get('learner')} status")
        ]
        parts.append(part.assign(status=statuses(table, own_status[0], "status")) if own_status else part)
    frame = _with_folds(pd.concat(parts).reset_index(names="row"))
    if tool.zeros_mean_failure:
        is_zero, never_zero = frame["score"] == 0, frame["column"].map(fold).isin(["auc", "rmsle", "mape"])
        frame["score"] = frame["score"].mask(
            is_zero.groupby(frame["row"]).transform("all") | (is_zero & never_zero)
        )
    if tool.in_percent:
        frame.loc[frame["metric"].isin(tool.in_percent.split()), "score"] /= 100
    return Entries(frame, columns.roles, tuple(set_aside), tool)


def _refuse_items(table: Table, columns: ColumnKinds) -> None:
    if {"repeat", "fold", "split"} & set(columns.roles):
        return
    ids = [
        name for name in table.kinds if fold(name) == "id" and not {"dataset", "seed"} & set(columns.roles)
    ]
    for name in (*columns.roles.get("item", ()), *ids):
        if (count := texts(table, name).nunique()) >= MIN_ITEMS:
            raise items_error(table, count, name)


def items_error(table: Table, count: int, column: str) -> InputError:
    return InputError(
        f'{table.name} seems to hold a score for each of {counted(count, "test item")} ("{column}"), and '
        "not for each split or data set. Compare those with `bakeoff items`, which pairs the items. If they "
        f"really are data sets or splits, name the column with {option('dataset_column')} or "
        f"{option('split_column')}."
    )


def _keys(table: Table, matched: MatchedRoles) -> pd.DataFrame:
    """What each row says about its scores."""
    roles = matched.columns
    keys = pd.DataFrame(
        {role: keys_in(table, matched, role) for role in _LABELS if role in roles}, table.frame.index
    )
    for role in (role for role in _NUMBERS if role in roles):
        keys[role] = table.numbers(roles[role][0])
    for role in (role for role in _STATUS_ROLES if role in roles):
        found = statuses(table, roles[role][0], role)
        keys["status"] = keys["status"].where(keys["status"] != "ok", found) if "status" in keys else found
    return keys


def _held_out_rows(table: Table, keys: pd.DataFrame, roles: ColumnsByRole) -> tuple[pd.DataFrame, list[str]]:
    """The rows that hold held-out scores of their own, and a phrase for each kind of row that does not."""
    set_aside = []
    for role in (role for role in ("dataset", "learner", *SPLIT_ROLES) if role in keys):
        summaries = list(filter(is_summary, keys[role].unique()))
        # "SE" alone may be a country, and "mean" may be a learner where it has a row for each split.
        is_learner = role == "learner" and keys[role].duplicated().any()
        if any(len(fold(label)) > 3 or fold(label) == "avg" for label in summaries) and not is_learner:
            keys = keys[~keys[role].isin(summaries)]
            set_aside.append(f"the summary rows {quoted(summaries)}")
    parts = keys["split"].map(fold).str.removeprefix("cv") if "split" in keys else pd.Series(dtype=object)
    if set(parts) <= {*TRAINING_WORDS, *HELD_OUT_WORDS} and set(parts) - TRAINING_WORDS:
        keys = keys[parts == next(part for part in HELD_OUT_WORDS if part in set(parts))]
        set_aside.append(f'the rows whose "{roles["split"][0]}" is not "{keys["split"].iloc[0]}"')
        keys = keys.drop(columns="split")
    for role in ("dataset", "learner", "repeat", "fold", "split", "metric"):
        if role in keys:
            refuse_empty(table, roles[role][0], keys[role], "data set" if role == "dataset" else role)
    return keys, set_aside


def _with_folds(frame: pd.DataFrame) -> pd.DataFrame:
    """Splits with names such as ``Fold3``, ``Fold03.Rep2`` or ``Repeat2 Fold3`` are folds."""
    if "split" not in frame or "fold" in frame:
        return frame
    fold_number = r"(?i)fold[\W_]*\d+"
    if not frame["split"].str.contains(fold_number).all():
        return frame
    repeat = frame["split"].str.replace(fold_number, "", regex=True)
    frame = frame.assign(fold=frame["split"]).drop(columns="split")
    if repeat.nunique() == 1:
        return frame
    return frame.assign(repeat=frame["repeat"] + " " + repeat if "repeat" in frame else repeat)


def reading_line(scores: pd.DataFrame, tool: str, averaged: list[str], aside: list[str]) -> str:
    """``averaged`` has the roles, such as ``seed``, whose scores were replaced by their mean."""
    deciding = scores[scores["decides"]]
    learners, datasets = deciding["learner"].unique(), deciding["dataset"].unique()
    splits = deciding.groupby(["dataset", "learner"])["split"].nunique()
    per_dataset = (
        counted(splits.max(), "seed" if deciding["seed"].notna().any() else "split")
        if splits.max() > 1
        else "one score"
    )
    return "".join(
        [
            f"Read {counted(len(learners), 'learner')} ({listed(learners)})",
            f" from the results of {tool}" if tool else "",
            f" on {counted(len(datasets), 'data set')} ({listed(datasets, 3)}),",
            f" with {'up to ' if splits.nunique() > 1 else ''}{per_dataset}",
            " each" if len(datasets) > 1 else "",
            f", averaged over {listed(f'{role}s' for role in averaged)}" if averaged else "",
            f", by {metrics_with_directions(deciding)}.",
            f" Set aside: {'; '.join(aside)}." if aside else "",
        ]
    )


def set_aside(table: Table, entries: Entries, used: pd.DataFrame) -> list[str]:
    """A phrase for each part of the table that is not among the ``used`` entries."""
    read = {*used["column"], *(name for names in entries.roles.values() for name in names)}
    datasets = entries.frame.get("dataset", pd.Series())
    unused = {
        "column": [name for name in table.kinds if name not in read],
        "data set": datasets[~datasets.isin(used["dataset"])].unique().tolist(),
    }
    phrases = [
        f"the {noun}{'s' * (len(names) > 1)} {quoted(names)}" for noun, names in unused.items() if names
    ]
    return [*phrases, *entries.set_aside]
