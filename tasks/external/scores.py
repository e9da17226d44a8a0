"""Scores made elsewhere, read into the scores table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import fingerprint, stem
from bakeoff.tasks.external.cv_results import cv_entries, is_cv_results
from bakeoff.tasks.external.score_metrics import measured, usual_name, with_deciding_metric
from bakeoff.tasks.external.score_options import ScoresOptions
from bakeoff.tasks.external.score_shapes import entries_of
from bakeoff.tasks.external.score_splits import Splits, refuse_repeats, split_labels, split_numbers, splits_of
from bakeoff.tasks.external.stored_scores import as_scores_table, is_stored, stored_entries
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.evidence import Evidence

__all__ = ["ScoresOptions", "read_scores"]

MAX_LEARNERS = 200
MAX_SCORES = 5_000_000
_FAILED = {"failed": "error", "fail": "error", "failure": "error", "crashed": "crash"} | {
    status: status for status in ("error", "timeout", "crash", "skipped")
}


def read_scores(table: Table, options: ScoresOptions) -> Evidence:
    """The evidence in a long or wide table of scores, in ``cv_results_``, or in our ``scores.parquet``."""
    if options.independent and options.test_size:
        raise InputError(
            "--test-size is for splits that overlap, --independent for those that do not. Give one."
        )
    if is_stored(table):
        return _stored(table, options)
    entries = cv_entries(table, options) if is_cv_results(table) else entries_of(table, options)
    frame = _of_learners(table, entries.frame, options.learners)
    frame = frame.assign(score=frame["score"].where(np.isfinite(frame["score"])))
    if "status" in frame:
        failed = frame["status"].str.casefold().map(_FAILED)
        frame = frame.assign(status=failed, score=frame["score"].where(failed.isna()))
    if frame["score"].isna().all():
        raise InputError(f"{table.name} holds no scores: every cell for one is empty. Check the file.")
    # With no name of its own the data set is called after the file, yet it is paired with an earlier run's.
    data_key = None if "dataset" in frame else fingerprint("unnamed")
    frame = frame if "dataset" in frame else frame.assign(dataset=stem(table))
    found = measured(table, replace(entries, frame=frame), options)
    labels = split_labels(table, found.frame, entries.row_is_split, options)
    frame = found.frame.assign(number=split_numbers(found.frame, labels))
    by_split = frame.sort_values(["number", "row"]).drop_duplicates(["dataset", "number"])
    splits = {
        str(name): splits_of(table, part, labels, options) for name, part in by_split.groupby("dataset")
    }
    if len(by_split) == 1:
        raise InputError(
            f"{table.name} has one score for each learner, which allows no test. Give a score for each split "
            "or each data set, or use `bakeoff predictions` on the predictions."
        )
    notes = (*table.notes, *entries.notes, *found.notes)
    return Evidence(
        as_scores_table(_every_fit(table, frame, splits).assign(data_key=data_key)),
        notes={name: notes + each.notes for name, each in splits.items()},
        warnings=tuple(
            dict.fromkeys([*found.warnings, *(w for each in splits.values() for w in each.warnings)])
        ),
    )


def _stored(table: Table, options: ScoresOptions) -> Evidence:
    frame = _of_learners(table, stored_entries(table), options.learners)
    warnings: list[str] = []
    refuse_repeats(table, frame, ["split"])
    if options.metric or "decides" not in frame:
        frame, warnings = with_deciding_metric(table, frame, options.metric and usual_name(options.metric))
    if options.test_size or options.independent or options.higher_is_better is not None:
        warnings.append(
            f"{table.name} records its own splits and directions, so flags for those are not used."
        )
    return Evidence(as_scores_table(frame), warnings=tuple(warnings))


def _of_learners(table: Table, frame: pd.DataFrame, wanted: tuple[str, ...]) -> pd.DataFrame:
    """The entries of the wanted learners, with each one's ``place`` in the order given."""
    learners = frame["learner"].unique().tolist()
    if wanted:
        by_folded = {name.casefold(): name for name in learners}
        for name in wanted:
            if name.strip().casefold() not in by_folded:
                raise InputError(
                    f'{table.name} has no learner "{name}" for --learners. {suggest(name, learners)}'
                )
        learners = [name if name in learners else by_folded[name.strip().casefold()] for name in wanted]
    if not learners:
        raise InputError(f"{table.name} has no rows of scores. Check the file.")
    if len(learners) > MAX_LEARNERS:
        raise InputError(
            f"{table.name} has {len(learners):,} learners, and at most {MAX_LEARNERS} can be compared. "
            "Pick some with --learners, or keep fewer in the table."
        )
    frame = frame.assign(place=frame["learner"].map({name: at for at, name in enumerate(learners)}))
    frame = frame[frame["place"].notna()]
    return frame.sort_values("place", kind="stable") if wanted else frame


def _every_fit(table: Table, frame: pd.DataFrame, splits: dict[str, Splits]) -> pd.DataFrame:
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
            f"{MAX_SCORES:,} scores. Check that the learners share their splits, "
            "or pick some with --learners."
        )
    keys = ["dataset", "metric", "learner", "number"]
    measures = [name for name in ("row", "score", "train_score", "fit_seconds", "status") if name in frame]
    fits = (
        metrics[["dataset", "metric", "higher_is_better", "decides"]]
        .merge(learners, how="cross")
        .merge(designs, on="dataset", how="left")
        .merge(frame[keys + measures], on=keys, how="left")
    )
    finished = fits["score"].notna()
    status = fits["status"].fillna("error") if "status" in fits else "error"
    cause = pd.Series(np.where(fits["row"].isna(), "no row in the scores", "no score"))
    return fits.assign(
        split=fits["number"], status=np.where(finished, "ok", status), error=cause.mask(finished)
    )
