"""A table of scores in any of its shapes, turned into one entry for each score."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from bakeoff.tasks.external.cells import holds_numbers, refuse_empty, texts
from bakeoff.tasks.external.score_columns import (
    UNNAMED_METRIC,
    Roles,
    is_no_score,
    is_summary,
    learner_and_metric,
    metric_named,
    numbered_split,
    roles_of,
    summaries_among,
)
from bakeoff.tasks.external.score_options import ScoresOptions
from bakeoff.tasks.load.identifiers import id_reason
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.text import fold
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.phrases import quoted

_LABELS = ("dataset", "learner", "repeat", "fold", "split", "seed", "metric", "status")
_NUMBERS = ("n_train", "n_test", "fit_seconds")
_TRAINING_PARTS, _TEST_PARTS = {"train", "training"}, ("test", "testing", "validation", "valid", "val", "dev")

Meanings = Mapping[str, Mapping[str, str]]
"""By score column: what its name says of its scores, such as their learner."""


@dataclass(frozen=True)
class Entries:
    frame: pd.DataFrame
    """``row`` and ``column`` in the table, ``learner`` and ``score``, and what other roles the table has."""
    notes: tuple[str, ...] = ()
    row_is_split: bool = False
    """Whether scores are paired by standing in one row, with no name for their split."""
    from_scikit_learn: bool = False


def entries_of(table: Table, options: ScoresOptions) -> Entries:
    roles = roles_of(table, options)
    columns = dict(roles.columns)
    numeric = [name for name in roles.others if holds_numbers(table, name) and not _is_index(table, name)]
    worded = [name for name in roles.others if table.kinds[name] != "date" and not holds_numbers(table, name)]
    worded = [name for name in worded if not is_no_score(name)]
    measured = _score_columns(table, roles, numeric, worded, options)
    numeric = [name for name in numeric if name in options.learners or not is_no_score(name)]
    splits = {name: {role: name} for name in numeric if (role := numbered_split(name))}
    notes = []
    if "learner" not in columns and (measured or splits):
        columns["learner"] = _unnamed_learners(table, worded)
        notes.append(f'Column "{columns["learner"]}" is read as the learners. --learner-column changes that.')
    if "learner" in columns:
        meanings = measured or splits or _unrecognised(table, columns, numeric)
        if "dataset" in next(iter(meanings.values())):
            notes.append("Each column is read as a data set. If one holds the scores, give --score-column.")
    else:
        meanings = _learner_columns(table, numeric)
        if worded and (role := _role_of_first_words(table, columns, worded[0])):
            columns[role] = worded[0]
            what = "data set" if role == "dataset" else role
            notes.append(f'Column "{worded[0]}" is read as the name of each {what}.')
    if unused := [name for name in table.kinds if name not in {*columns.values(), *meanings}]:
        notes.append(f"Columns set aside: {quoted(unused)}.")
    keys, left_out = _keys(table, columns)
    frame = pd.concat([_of_column(table, keys, name, meaning) for name, meaning in meanings.items()])
    row_is_split = "learner" not in columns and not {"repeat", "fold", "split", "seed"} & set(keys)
    return Entries(frame.reset_index(names="row"), (*notes, *left_out), row_is_split)


def _of_column(table: Table, keys: pd.DataFrame, column: str, meaning: Mapping[str, str]) -> pd.DataFrame:
    entries = keys.assign(column=column, score=table.numbers(column)[keys.index])
    for role, label in meaning.items():
        if (role, label) != ("metric", UNNAMED_METRIC) or role not in keys:
            entries[role] = label
    return entries


def _is_index(table: Table, name: str) -> bool:
    return name == next(iter(table.kinds)) and bool(id_reason(name, table.frame[name], table.kinds[name]))


def _score_columns(
    table: Table, roles: Roles, numeric: list[str], worded: list[str], options: ScoresOptions
) -> Meanings:
    """The columns that are named for what they measure, as in a long table."""
    if chosen := roles.columns.get("score"):
        return {chosen: {"metric": UNNAMED_METRIC if options.metric else metric_named(chosen) or chosen}}
    asked = {name: name for name in numeric if options.metric and fold(name) == fold(options.metric)}
    named = {name: metric for name in numeric if (metric := metric_named(name) or asked.get(name))}
    named = {name: metric for name, metric in named.items() if table.frame[name].notna().any()} or named
    rest = [name for name in numeric if name not in named and not is_no_score(name)]
    if "learner" not in roles.columns and rest and not (worded and set(named.values()) - {"rank"}):
        return {}
    if len(rest) > 1 and all(map(is_no_score, named)):
        return {}
    if any(map(numbered_split, rest)):
        return {}
    unspecific = [name for name, metric in named.items() if metric == UNNAMED_METRIC]
    if "metric" in roles.columns and unspecific and not asked:
        named = dict.fromkeys(unspecific, UNNAMED_METRIC)
    for metric in named.values():
        if len(twins := [name for name in named if named[name] == metric]) > 1:
            raise InputError(
                f"{table.name} has several columns of {metric}: {quoted(twins)}. "
                "Pick one with --score-column."
            )
    return {name: {"metric": named[name]} for name in sorted(named, key=is_no_score)}


def _unnamed_learners(table: Table, worded: list[str]) -> str:
    if len(worded) != 1:
        raise InputError(
            f"{table.name} has no column that is known to name the learners, such as learner or model. "
            f"Its columns are {quoted(table.kinds)}. Name it with --learner-column."
        )
    return worded[0]


def _unrecognised(table: Table, columns: Mapping[str, str], numeric: list[str]) -> Meanings:
    """The scores beside a learner column, where no column's name says that it holds them."""
    if len(numeric) == 1:
        return {numeric[0]: {"metric": UNNAMED_METRIC}}
    if numeric and "dataset" not in columns and texts(table, columns["learner"]).is_unique:
        return {name: {"dataset": name} for name in numeric}
    raise InputError(
        f"{table.name} has no column that is known to hold the scores, such as score or accuracy. "
        f"Its columns are {quoted(table.kinds)}. Name it with --score-column."
    )


def _learner_columns(table: Table, numeric: list[str]) -> Meanings:
    if not numeric:
        raise InputError(
            f"{table.name} has no column of scores among {quoted(table.kinds)}. Give a column of numbers for "
            "each learner, or name the columns with --learner-column and --score-column."
        )
    parted = {name: parts for name in numeric if (parts := learner_and_metric(name))}
    if len(parted) == len(numeric) == len(set(parted.values())):
        return {name: {"learner": learner, "metric": metric} for name, (learner, metric) in parted.items()}
    return {name: {"learner": name} for name in numeric}


def _role_of_first_words(table: Table, columns: Mapping[str, str], name: str) -> str | None:
    """What a wide table's first column of words names, where its header does not say."""
    labels = [label for label in texts(table, name).unique() if not is_summary(label)]
    kinds = {numbered_split(label) for label in labels}
    role = (kinds.pop() if len(kinds) == 1 else None) or "dataset"
    keys = [columns[key] for key in _LABELS if key in columns]
    needed = not keys or table.frame.duplicated(keys).any()
    return role if role not in columns and needed and len(labels) > 1 else None


def _keys(table: Table, columns: Mapping[str, str]) -> tuple[pd.DataFrame, list[str]]:
    """What each row says of its scores, less the rows that hold no held-out scores of their own."""
    # A learner may be named for a setting such as None.
    keys = pd.DataFrame(
        {role: texts(table, columns[role], role == "learner") for role in _LABELS if role in columns}
    )
    keys = keys.reindex(table.frame.index)
    keys = keys.assign(**{role: table.numbers(columns[role]) for role in _NUMBERS if role in columns})
    notes = []
    for role in (role for role in ("dataset", "repeat", "fold", "split", "seed") if role in keys):
        if summaries := summaries_among(keys[role].unique()):
            keys = keys[~keys[role].isin(summaries)]
            notes.append(f"Rows that sum up the others are left out: {quoted(summaries)}.")
    parts = keys["split"].str.casefold() if "split" in keys else pd.Series(dtype=object)
    if set(parts) <= {*_TRAINING_PARTS, *_TEST_PARTS} and set(parts) - _TRAINING_PARTS:
        kept = next(part for part in _TEST_PARTS if part in set(parts))
        keys = keys[parts == kept].drop(columns="split")
        notes.append(f'Only the rows whose "{columns["split"]}" is {kept} are read.')
    for role in ("dataset", "learner", "repeat", "fold", "split", "metric"):
        if role in keys:
            refuse_empty(table, columns[role], keys[role], "data set" if role == "dataset" else role)
    return keys, notes
