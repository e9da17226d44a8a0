"""Which columns of a table are predictors, and whether they predict classes or numbers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.classifiers import Columns
from bakeoff.tasks.external.labels import Classes
from bakeoff.tasks.load.identifiers import id_reason
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.target import MAX_NUMBERED_CLASSES
from bakeoff.tasks.load.text import NO_NUMBER, words_of
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.model.sample import Task

MAX_PREDICTORS = 200
MIN_GROUPS = 10
AN_ID = "an id"
_ID_WORDS = {"id", "uuid", "index", "idx"}
_SPLIT_WORDS = {"fold", "split", "repeat"}
_BOOKKEEPING = {"fold", "split", "repeat", "row", "group", "weight", "sample weight", "notes", "remarks"}


def predictors_of(
    table: Table, truth: str, group: str | None, wanted: tuple[str, ...]
) -> tuple[dict[str, Columns], dict[str, str]]:
    """The predictors, and why each other column is set aside."""
    found = _predictor_columns(table, truth, [name for name in table.kinds if name not in (truth, group)])
    if wanted:
        chosen = _chosen_predictors(table, found, wanted)
        aside = {
            name: AN_ID
            for name in found
            if name not in chosen and _is_named_as_id(name) and name in table.kinds
        }
    else:
        lone = (name for name, columns in found.items() if not columns.by_class)
        aside = {name: why for name in lone if (why := _why_no_predictor(table, truth, name))}
        chosen = {name: columns for name, columns in found.items() if name not in aside}
    if not chosen:
        beside = f" {quoted(aside)} did not look like one; --predictors overrides that." if aside else ""
        raise InputError(f'{table.name} has no predictor. Give a column for each beside "{truth}".{beside}')
    if len(chosen) > MAX_PREDICTORS:
        raise InputError(
            f"{table.name} has {len(chosen):,} predictors, and at most {MAX_PREDICTORS} can be compared. "
            "Pick some with --predictors."
        )
    return chosen, aside


def repeated_ids(table: Table, aside: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, why in aside.items()
        if (why == AN_ID or name.casefold() == "group") and table.frame[name].dropna().duplicated().any()
    ]


def group_among(table: Table, rows: IntArray, truth: str, ids: Sequence[str]) -> str | None:
    """The repeated id with the fewest values, of those that look like subjects and not folds or classes."""
    cells = {name: texts(table, name)[rows] for name in ids}
    true_cells = texts(table, truth)[rows]

    def names_subjects(own: pd.Series) -> bool:
        numbers_the_classes = np.array_equal(own.factorize()[0], true_cells.factorize()[0])
        is_class_code = numbers_the_classes and (
            table.kinds[truth] != "number" or true_cells.str.isdigit().all()
        )
        return own.nunique() >= MIN_GROUPS and bool((own != "").all()) and not is_class_code

    usable = [
        name for name, own in cells.items() if names_subjects(own) and not _SPLIT_WORDS & {*words_of(name)}
    ]
    return min(usable, key=lambda name: cells[name].nunique(), default=None)


def gap_in(table: Table, rows: IntArray, truth: str, columns: Columns) -> str | None:
    """Where predictions are missing. To score the rest would reward a predictor for skipping hard rows."""
    missing = np.zeros(len(table.frame), dtype=bool)
    for name in columns.all():
        cells = table.labels(name, keep_na=True)
        no_answers: list[object] = [np.inf, -np.inf]
        if cells.dtype.kind not in "iufb":
            # These words are a prediction only where the truth has them as a class.
            nothing = NO_NUMBER - {label.casefold() for label in texts(table, truth).unique()}
            no_answers += [word for word in cells.dropna().unique() if str(word).casefold() in nothing]
        missing |= (cells.isna() | cells.isin(no_answers)).to_numpy(bool)
    lacking = rows[missing[rows]]
    if not len(lacking):
        return None
    return (
        f"no prediction for {len(lacking):,} of {len(rows):,} rows, first on {table.place(int(lacking[0]))}"
    )


def _predictor_columns(table: Table, truth: str, others: Sequence[str]) -> dict[str, Columns]:
    """The columns by predictor. ``name:class`` columns are gathered where one of them names a true class."""
    parts = {name: [part.strip() for part in name.rsplit(":", 1)] for name in others if ":" in name}
    if parts:
        classes = Classes([label for label in texts(table, truth).unique() if label], [])
        # A class may have a colon of its own.
        for name in parts:
            owner, label = (part.strip() for part in name.split(":", 1))
            parts[name] = [owner, label] if classes.is_true(label) else parts[name]
        owners = {owner for owner, label in parts.values() if classes.is_true(label)}
        parts = {
            name: found for name, found in parts.items() if found[0] in owners and holds_numbers(table, name)
        }
    return {
        owner: Columns(
            owner if owner in others and owner not in parts else None,
            {label: name for name, (own, label) in parts.items() if own == owner},
        )
        for owner in dict.fromkeys(parts[name][0] if name in parts else name for name in others)
    }


def _chosen_predictors(
    table: Table, found: Mapping[str, Columns], wanted: Sequence[str]
) -> dict[str, Columns]:
    by_folded = {name.casefold(): name for name in found}
    by_folded = {own.casefold(): name for name, each in found.items() for own in each.all()} | by_folded
    chosen = {}
    for name in wanted:
        own = name if name in found else by_folded.get(name.strip().casefold())
        if own is None:
            raise InputError(
                f'{table.name} has no predictor "{name}" for --predictors. {suggest(name, found)}'
            )
        chosen[own] = found[own]
    return chosen


def _is_named_as_id(name: str) -> bool:
    return bool(_ID_WORDS & {*words_of(name)[:1], *words_of(name)[-1:]})


def _why_no_predictor(table: Table, truth: str, name: str) -> str | None:
    """Why a column is set aside, if it is. One that may be a predictor with odd labels is not."""
    kind = table.kinds[name]
    if " ".join(words_of(name)) in _BOOKKEEPING:
        return "not a prediction"
    if _is_named_as_id(name):
        return AN_ID
    if holds_numbers(table, name):
        reason = id_reason(name, table.frame[name], kind)
        # A good predictor of a truth that counts up does so too.
        return None if reason and table.frame[name].equals(table.frame[truth]) else reason
    labels, true_labels = set(texts(table, name)) - {""}, set(texts(table, truth)) - {""}
    classes = Classes(sorted(true_labels), [])
    if any(map(classes.is_true, labels)):
        return None
    may_be_classes = 1 < len(labels) <= len(true_labels) <= MAX_NUMBERED_CLASSES
    if kind == "date" or not may_be_classes or table.frame[name].isna().mean() > 0.5:
        return id_reason(name, table.frame[name], kind) or ("dates" if kind == "date" else "text")
    return None


def task_of(table: Table, rows: IntArray, truth: str, predictors: Mapping[str, Columns]) -> Task:
    """Numbers are classes where there are two of them, or where the predictors name the same few."""
    if any(each.by_class for each in predictors.values()) or not holds_numbers(table, truth):
        return "classification"
    values = np.unique(table.numbers(truth)[rows]) if table.kinds[truth] == "number" else None
    if values is None:
        return "classification" if texts(table, truth).nunique() <= MAX_NUMBERED_CLASSES else "regression"
    if len(values) <= 2 and (values == values.round()).all():
        return "classification"
    numbered_from_the_start = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if not numbered_from_the_start and len(values) > min(MAX_NUMBERED_CLASSES, len(rows) / 2):
        return "regression"
    for name in (name for name in predictors if table.kinds[name] == "number"):
        named = table.frame[name].to_numpy(np.float64)[rows]
        named = named[np.isfinite(named)]
        known = np.isin(named, values)
        if (named[~known] % 1 != 0).any() or known.sum() < 0.75 * len(named):
            return "regression"
    return "classification"
