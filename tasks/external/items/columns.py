"""Read one file of item scores, long or wide, as records of a data set, a learner, an item and a score."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.config.options import Names
from bakeoff.tasks.external.cases import SEED_NAMES, PerRowOptions, may_hold_seeds
from bakeoff.tasks.external.cells import holds_numbers, keys_of, texts
from bakeoff.tasks.external.parts import TablePart, find_column, is_named_as_id, may_be_no_learner
from bakeoff.tasks.external.roles import ask_once, match_roles, only_one
from bakeoff.tasks.external.scores.cells import STATUSES
from bakeoff.tasks.external.tools import harness
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

_ITEM_NAMES = {"item", "question", "problem", "example", "qid"}
_SAMPLE_NAMES = {"sample", "repeat", "rep", "seed", "epoch", "trial", "run", "attempt"}
_HIGHER = {"score", "correct", "pass", "passed", "success", "solved", "resolved", "match", "em", "acc"}
_HIGHER |= {"reward", "rating", "grade", "win", "bleu", "rouge"}
_LOWER = {"error", "loss", "wer", "cer", "wrong", "incorrect", "nll"}
_NEUTRAL = {"is", "exact", "norm", "at", "k", "judge", "test", "final", "mean"}
_AS_NUMBER = dict.fromkeys(["true", "yes", "pass", "passed", "correct"], 1.0)
_AS_NUMBER |= dict.fromkeys(["false", "no", "fail", "failed", "incorrect", "wrong"], 0.0)
_NOT_RUN = {word for word, status in STATUSES.items() if status != "ok"} - {*_AS_NUMBER, "failure", "invalid"}
"""For an item, "failed" and the like mean a wrong answer."""


class ItemsOptions(PerRowOptions):
    """How to read a score for each test item."""

    score_column: Names = ()
    learners: Names = ()
    dataset_column: str | None = None
    filter: str | None = None
    higher_is_better: bool | None = None


@dataclass(frozen=True, eq=False)
class ItemFile:
    part: TablePart
    items: pd.DataFrame
    """For each row of the part: its "dataset", "id" and "row" in the table."""
    scores: pd.DataFrame
    """Its "dataset", "learner", "seed", "fold", "id", "score" and "metric", which a wide table lacks."""
    id: str
    unused: Sequence[str]


def direction_of(name: str) -> bool | None:
    """Whether higher is better, if a score's name says so. "toxicity_score" does not."""
    if metric := known_metric(name):
        return metric.higher_is_better
    words = {word for word in words_of(name) if not word.isdigit()} - _NEUTRAL
    return True if words and words <= _HIGHER else False if words and words <= _LOWER else None


def read_item_file(part: TablePart, dataset: str, options: ItemsOptions, is_alone: bool) -> ItemFile:
    """``part.name`` and ``dataset`` apply where no column gives the learner or the data set."""
    table, is_log = part.table, harness.is_log(part.table)
    part = harness.of_one_filter(part, options.filter) if is_log else part
    given = {
        key: table.column(name, option(key))
        for key in (
            "id",
            "learner_column",
            "dataset_column",
            "repeat_column",
            "seed_column",
            "fold_column",
            "group",
            "time",
        )
        if (name := getattr(options, key)) is not None
    }
    taken: set[str | None] = {*given.values(), *(find_column(table, name) for name in options.learners)}
    taken |= {find_column(table, name) for name in options.by}
    taken |= {name for name in table.kinds if is_log and harness.is_own_key(name)}
    names = {"learner": "", "dataset": "", "fold": "", "seed": SEED_NAMES}
    named = {role: (given[f"{role}_column"],) for role in names if f"{role}_column" in given}
    # HumanEval and others call the item task_id.
    roles = match_roles(
        table,
        names,
        named,
        taken,
        lambda role, name: fold(name) != "taskid" and (role != "seed" or may_hold_seeds(table, name)),
    )
    learner, benchmark, of_fold, seed = map(roles.first, names)
    taken |= {learner, benchmark, of_fold, seed}
    item = given.get("id") or ("doc_id" if is_log else _id_column(table, taken))
    naming = [name for name in (item, given.get("time")) if name]
    if not naming and (learner or seed or not is_alone):
        raise InputError(
            f"Name the column of {table.name} that says which item a row is with {option('id')}."
        )
    free = [name for name in table.kinds if name not in taken and name != item]
    free += [name for name in table.kinds if name not in free and name in options.learners]
    items = pd.DataFrame(
        {
            "dataset": part.filled(benchmark, "benchmark").to_numpy() if benchmark else dataset,
            "id": functools.reduce(
                lambda a, b: a + " at " + b, (part.filled(name, "item") for name in naming)
            ).to_numpy()
            if naming
            else part.rows.astype(str),
            "row": part.rows,
        },
        dtype=object,
    )
    score = _score_column(table, free, options, is_long=bool(learner) or not is_alone or is_log)
    keys = items[["dataset", "id"]].assign(
        seed=keys_of(table, seed).iloc[part.rows].to_numpy() if seed else "",
        fold=part.filled(of_fold, "fold").to_numpy() if of_fold else "",
    )
    if score:
        keys = keys.assign(learner=part.filled(learner, "model").to_numpy() if learner else part.name)
        metric, sign = harness.meaning_of(score) if is_log else (score, 1)
        used, scores = [score], keys.assign(score=sign * _scores(part, score), metric=metric)
    else:
        used = _learner_columns(table, free, options.learners)
        scores = pd.concat(keys.assign(learner=name, score=_scores(part, name), metric="") for name in used)
        # A learner with fewer seeds has empty cells under the others.
        filled = (
            scores["score"]
            .notna()
            .groupby([scores["learner"].to_numpy(), scores["seed"].to_numpy()])
            .transform("any")
        )
        scores = scores[
            filled.to_numpy() | ~filled.groupby(scores["learner"].to_numpy()).transform("any").to_numpy()
        ]
    unused = [name for name in free if name not in used]
    if "repeat_column" not in given:
        _refuse_unexplained_repeats(part, keys, unused)
    return ItemFile(part, items, scores, " and ".join(naming), unused)


def _id_column(table: Table, taken: set[str | None]) -> str | None:
    free = [name for name in table.kinds if name not in taken]
    ids = [name for name in free if is_named_as_id(name)]
    # sample_id and run_id may number an item's samples, so any other id comes first.
    others = [name for name in ids if not _SAMPLE_NAMES.intersection(words_of(name))]
    return only_one(table, others or [name for name in free if fold(name) in _ITEM_NAMES] or ids, "id")


def _holds_scores(table: Table, name: str) -> bool:
    if holds_numbers(table, name):
        return bool(table.frame[name].notna().any())
    return {label.casefold() for label in texts(table, name).unique()} <= {"", *_AS_NUMBER}


def _scores(part: TablePart, name: str) -> FloatArray:
    """NaN where there is no score, or where a status column says that the item did not run."""
    table = part.table
    if not holds_numbers(table, name) and _holds_scores(table, name):
        scores = part.texts(name).str.casefold().map(_AS_NUMBER).to_numpy(np.float64)
    else:
        scores = table.numbers(name)[part.rows]
    if (status := find_column(table, "status")) and status != name:
        not_run = [word for word in part.texts(status).unique() if fold(word) in _NOT_RUN]
        scores = np.where(part.texts(status).isin(not_run), np.nan, scores)
    return np.where(np.isfinite(scores), scores, np.nan)


def _score_column(table: Table, free: Sequence[str], options: ItemsOptions, is_long: bool) -> str | None:
    """None for a wide table, which has a column for each learner."""
    if options.score_column:
        present = (name for name in options.score_column if find_column(table, name))
        return table.column(next(present, options.score_column[0]), option("score_column"))
    numeric = [name for name in free if not is_named_as_id(name) and _holds_scores(table, name)]
    named = [name for name in numeric if direction_of(name) is not None]
    if not is_long:
        if options.learners or not named:
            return None
        others = [name for name in numeric if name not in named and not _is_an_id(table, name)]
        if not all(map(may_be_no_learner, others)):
            raise InputError(
                f'{table.name} can be read in two ways. If "{named[0]}" has the scores, give '
                f"{option('score_column', named[0])}, and {option('learner_column')} if a column names the "
                f"models. If {quoted(others)} are models, list them with {option('learners')}."
            )
    found = only_one(table, named or numeric, "score_column")
    if found is None:
        raise InputError(
            f"{table.name} has no column with one number for each item. Name it with "
            f"{option('score_column')}. A metric of the whole corpus, such as BLEU, cannot be compared item "
            "by item."
        )
    return found


def _is_an_id(table: Table, name: str) -> bool:
    is_counter = id_reason(name, table.frame[name], table.kinds[name]) is not None
    return is_named_as_id(name) or fold(name) in _SAMPLE_NAMES or is_counter


def _learner_columns(table: Table, free: Sequence[str], wanted: Sequence[str]) -> list[str]:
    if wanted:
        return list(dict.fromkeys(table.column(name, option("learners")) for name in wanted))
    found = [name for name in free if _holds_scores(table, name) and not _is_an_id(table, name)]
    if not found:
        raise InputError(
            f"{table.name} has no scores. Name them with {option('score_column')} or {option('learners')}."
        )
    whole = TablePart("", table, np.arange(len(table)))
    shares = [name for name in found if not (np.abs(_scores(whole, name) - 0.5) > 0.5).any()]
    # In a wide table, gpt_correct is a model's scores.
    likely = [name for name in shares or found if not may_be_no_learner(re.sub("(?i)correct$", "", name))]
    if 0 < len(likely) < len(found):
        others = quoted(name for name in found if name not in likely)
        question = (
            f"By their names or their range, {others} may be no models. List the models with "
            f"{option('learners')}."
        )
        ask_once(table, [(question, option("learners", likely))])
    return found


def _refuse_unexplained_repeats(part: TablePart, keys: pd.DataFrame, unused: Sequence[str]) -> None:
    """Rows of one item are averaged as samples, unless a column shows that they may be something else."""
    if not unused or not keys.duplicated().any():
        return
    item = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    sizes = np.bincount(item)
    for name in unused:
        if _SAMPLE_NAMES.intersection(words_of(name)) or direction_of(name) is not None:
            continue
        cells = pd.Series(pd.factorize(part.texts(name))[0])
        values_by_item = cells.groupby(item).nunique().to_numpy()[sizes > 1]
        if cells.nunique() > 1 and (values_by_item > 1).all() and cells.nunique() <= 2 * sizes.max():
            raise InputError(
                f'{part.table.name} has each item once for each value of "{name}". Say what that column is: '
                f"{option('learner_column', name)} compares its values, {option('dataset_column', name)} "
                f"keeps them apart, and {option('repeat_column', name)} averages them."
            )
