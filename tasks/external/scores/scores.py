"""Scores made elsewhere, read into the scores table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import fingerprint, keys_of, stem
from bakeoff.tasks.external.parts import check_count, whole_files
from bakeoff.tasks.external.roles import match_roles
from bakeoff.tasks.external.scores.columns import SPLIT_ROLES
from bakeoff.tasks.external.scores.entries import (
    MIN_ITEMS,
    Entries,
    entries_of,
    items_error,
    reading_line,
    set_aside,
)
from bakeoff.tasks.external.scores.metrics import measured, with_deciding_metric
from bakeoff.tasks.external.scores.names import ROLE_NAMES, usual_name
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.scores.splits import (
    ScoreSplits,
    as_seeds,
    averaged,
    refuse_repeats,
    seeds_of,
    split_labels,
    split_numbers,
    splits_of,
)
from bakeoff.tasks.external.scores.stored import as_scores_table, is_stored, stored_entries
from bakeoff.tasks.external.tools.cv_results import cv_entries, is_cv_results
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option, quoted, suggest
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table, table_from_grid

__all__ = ["ScoresOptions", "read_score_files", "read_scores"]

MAX_SCORES = 5_000_000
MAX_USUAL_DATASETS = 200


def read_scores(table: Table, options: ScoresOptions) -> Evidence:
    """The evidence in a long or wide table of scores, in ``cv_results_``, or in our ``scores.parquet``."""
    if options.independent and options.test_size:
        raise InputError(
            f"{option('test_size')} is for splits that overlap, {option('independent', True)} for those that "
            "do not. Give one."
        )
    if is_stored(table):
        return _stored(table, options)
    entries = cv_entries(table, options) if is_cv_results(table) else entries_of(table, options)
    frame = _of_learners(table, entries.frame, options.learners)
    status = frame["status"].fillna("ok") if "status" in frame else pd.Series("ok", frame.index)
    frame = frame.assign(
        status=status.mask(status == "ok", "error"),
        score=frame["score"].where(np.isfinite(frame["score"]) & (status == "ok")),
    )
    if frame["score"].isna().all():
        raise InputError(f"{table.name} holds no scores: all are empty or marked as failed. Check the file.")
    # An unnamed data set is named after the file. Its key lets it match an earlier run of another file.
    data_key = None if "dataset" in frame else fingerprint("unnamed")
    frame = frame if "dataset" in frame else frame.assign(dataset=stem(table))
    found = measured(table, replace(entries, frame=frame), options)
    all_labels = split_labels(table, found.frame, entries.roles, options)
    has_seeds = (
        options.same_rows and len(all_labels) == 1 == frame["dataset"].nunique() and "fold" not in all_labels
    )
    if has_seeds:
        frame, labels = as_seeds(found.frame, all_labels[0]), all_labels
    else:
        frame, labels = averaged(found.frame, all_labels, options.same_rows)
        frame = frame.assign(number=split_numbers(frame, labels))
    _check_comparable(table, frame, labels, entries, options)
    by_split = frame.sort_values(["number", "row"]).drop_duplicates(["dataset", "number"])
    splits = {
        str(name): seeds_of(part) if has_seeds else splits_of(table, part, labels, options)
        for name, part in by_split.groupby("dataset")
    }
    fits = _every_fit(table, frame, splits).assign(data_key=data_key)
    scores = as_scores_table(
        fits[fits["seed"].notna()].assign(n_splits=1) if has_seeds else fits.assign(seed=None)
    )
    notes = (*table.notes, *found.notes)
    return Evidence(
        scores,
        notes={name: notes + each.notes for name, each in splits.items()},
        warnings=tuple(
            dict.fromkeys([*found.warnings, *(w for each in splits.values() for w in each.warnings)])
        ),
        reading=reading_line(
            scores,
            entries.tool.name,
            [label for label in all_labels if label not in labels],
            set_aside(table, entries, found.frame),
        ),
    )


def _check_comparable(
    table: Table, frame: pd.DataFrame, labels: list[str], entries: Entries, options: ScoresOptions
) -> None:
    units = frame.groupby(["dataset", "number"])["learner"].nunique()
    if len(units) == 1:
        raise InputError(
            f"{table.name} has one score for each learner on one set of test rows, which allows no test. "
            "Give a score for each split or each data set, or use `bakeoff predictions` on the predictions."
        )
    if units.max() == 1 < frame["learner"].nunique():
        named_by = [name for role in ("dataset", *labels) for name in entries.roles.get(role, ())]
        raise InputError(
            f"No two learners in {table.name} have the same value in {quoted(named_by)}, so no scores can be "
            "paired. Give each split the same name for every learner. For seeds on one test set, give "
            f"{option('same_rows', True)}."
        )
    if not labels and "dataset" in entries.roles and not options.dataset_column:
        (column,) = entries.roles["dataset"]
        right_or_wrong = len(units) >= MIN_ITEMS and frame["score"].dropna().isin([0, 1]).all()
        if right_or_wrong or (len(units) > MAX_USUAL_DATASETS and "dataset" not in fold(column)):
            raise items_error(table, len(units), column)


def _stored(table: Table, options: ScoresOptions) -> Evidence:
    frame = _of_learners(table, stored_entries(table), options.learners)
    warnings: list[str] = []
    refuse_repeats(table, frame, ["split"], {})
    if options.metric or "decides" not in frame:
        frame, warnings = with_deciding_metric(table, frame, options.metric and usual_name(options.metric))
    if options.test_size or options.independent or options.same_rows or options.higher_is_better is not None:
        warnings.append(
            f"{table.name} records its own splits and directions, so flags for those are not used."
        )
    scores = as_scores_table(frame)
    return Evidence(scores, warnings=tuple(warnings), reading=reading_line(scores, "bakeoff", [], []))


def _of_learners(table: Table, frame: pd.DataFrame, wanted: tuple[str, ...]) -> pd.DataFrame:
    """The entries of the wanted learners, with each one's ``place`` in the order given."""
    learners = frame["learner"].unique().tolist()
    if wanted:
        by_folded = {name.casefold(): name for name in learners}
        for name in wanted:
            if name.strip().casefold() not in by_folded:
                raise InputError(
                    f'{table.name} has no learner "{name}" for {option("learners")}. '
                    f"{suggest(name, learners)}"
                )
        learners = [name if name in learners else by_folded[name.strip().casefold()] for name in wanted]
    if not learners:
        raise InputError(f"{table.name} has no rows of scores. Check the file.")
    check_count(table, len(learners), f"Pick some with {option('learners')}, or keep fewer in the table.")
    frame = frame.assign(place=frame["learner"].map({name: at for at, name in enumerate(learners)}))
    frame = frame[frame["place"].notna()]
    return frame.sort_values("place", kind="stable") if wanted else frame


def _every_fit(table: Table, frame: pd.DataFrame, splits: dict[str, ScoreSplits]) -> pd.DataFrame:
    """A row for each learner on each split of each data set, so that an absent score is a failed fit."""
    designs = pd.concat(
        pd.DataFrame({"dataset": name, "number": range(each.columns["n_splits"]), **each.columns})
        for name, each in splits.items()
    )
    learners = frame.sort_values("place")[["learner"]].drop_duplicates()
    metrics = frame.drop_duplicates(["dataset", "metric"]).sort_values("row", kind="stable")
    if len(designs) * len(learners) > MAX_SCORES:
        raise InputError(
            f"{table.name} has {len(learners)} learners on {len(designs):,} splits, which is more than "
            f"{MAX_SCORES:,} scores. Check that the learners share their splits, or pick some with "
            f"{option('learners')}."
        )
    keys = ["dataset", "metric", "learner", "number"]
    measures = [
        name
        for name in ("row", "score", "train_score", "fit_seconds", "status", "zero_auc", "seed")
        if name in frame
    ]
    fits = (
        metrics[["dataset", "metric", "higher_is_better", "decides"]]
        .merge(learners, how="cross")
        .merge(designs, on="dataset", how="left")
        .merge(frame[keys + measures], on=keys, how="left")
    )
    finished = fits["score"].notna()
    status = fits["status"].fillna("error")
    cause = fits["row"].isna().map({True: "no row in the scores", False: "no score"})
    cause = cause.mask(fits["zero_auc"].eq(True), "an auc of exactly 0 on every split, which means no score")
    return fits.assign(
        split=fits["number"], status=np.where(finished, "ok", status), error=cause.mask(finished)
    )


def read_score_files(tables: Mapping[str, Table], options: ScoresOptions) -> Evidence:
    """``tables`` are by their paths. Of several, each has the scores of one learner."""
    if len(tables) == 1:
        return read_scores(next(iter(tables.values())), options)
    files = whole_files(tables)
    frames = {
        file.name: pd.DataFrame({name: keys_of(file.table, name, keep_na=True) for name in file.table.kinds})
        for file in files
    }
    stacked = pd.concat(frames, names=["file", "position"]).reset_index()
    by_name, origins = {file.name: file for file in files}, stacked[["file", "position"]].to_numpy()
    # Where nothing else names the splits, their order in each file does.
    has_splits = {"dataset", *SPLIT_ROLES} & set(match_roles(files[0].table, ROLE_NAMES, {}).columns)
    stacked = (
        stacked.drop(columns="position") if has_splits else stacked.rename(columns={"position": "split"})
    )
    cells = [column.astype(TEXT) for _, column in stacked.items()]
    grid = Grid(list(stacked.columns), cells, lambda row: by_name[origins[row, 0]].place(origins[row, 1]))
    table = table_from_grid("scores", grid, Hints(), keep_text=True)
    return read_scores(
        table, options.model_copy(update={"learner_column": ("file", *options.learner_column)})
    )
