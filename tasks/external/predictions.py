"""Predictions of held-out rows that were made elsewhere, read as the evidence of a holdout."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.arrays import frame_of
from bakeoff.tasks.external.cells import fingerprint, refuse_empty, stem, texts
from bakeoff.tasks.external.classifiers import ClassReader, Columns
from bakeoff.tasks.external.prediction_columns import (
    AN_ID,
    gap_in,
    group_among,
    predictors_of,
    repeated_ids,
    task_of,
)
from bakeoff.tasks.external.prediction_options import PredictionsOptions
from bakeoff.tasks.load.table import Table, table_from_frame
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Evidence, Rows, Score, scores_table
from bakeoff.tasks.model.metrics import Metric, default_metric, find_metric
from bakeoff.tasks.model.sample import Prediction, Sample, Target
from bakeoff.tasks.model.schemes import (
    HOLDOUT,
)

__all__ = ["PredictionsOptions", "predictions_from_memory", "read_predictions"]

_OWN: Mapping[str, Metric] = {}


def predictions_from_memory(
    y_true: Any,
    predictions: Any,
    options: PredictionsOptions,
    *,
    groups: Any = None,
    own_metrics: Mapping[str, Metric] = _OWN,
) -> Evidence:
    """``predictions`` holds labels, numbers or probabilities by name. Rows are matched by position."""
    frame, truth, group, predictors = frame_of(y_true, predictions, groups)
    update = {"truth": truth, "group": group, "predictors": options.predictors or predictors}
    table = table_from_frame(frame, "predictions")
    first_rows = texts(table, truth).drop_duplicates()
    labels = dict(zip(first_rows, frame[truth].iloc[first_rows.index].tolist(), strict=True))
    metrics = {name: _with_labels(metric, labels) for name, metric in own_metrics.items()}
    return read_predictions(table, options.model_copy(update=update), metrics)


def _with_labels(metric: Metric, labels: Mapping[str, Any]) -> Metric:
    """Classes are matched as text, but a user's metric must get the labels that the user gave."""
    are_words = any(isinstance(label, str) for label in labels.values())

    def own_label(name: Any) -> Any:
        if name in labels or are_words:
            return labels.get(name, name)
        number = pd.to_numeric(name, errors="coerce")
        return name if pd.isna(number) else number

    def score(target: Target, prediction: Prediction) -> float:
        return metric.score(replace(target, classes=tuple(map(own_label, target.classes))), prediction)

    return replace(metric, score=score)


def read_predictions(
    table: Table, options: PredictionsOptions, own_metrics: Mapping[str, Metric] = _OWN
) -> Evidence:
    """Every column but the truth, the group and ids is one predictor's output on the same rows."""
    if options.truth is None:
        raise InputError(f"Name the column of {table.name} that holds the true outcomes with --truth.")
    truth = table.column(options.truth, "--truth")
    group = None if options.group is None else table.column(options.group, "--group")
    rows = np.flatnonzero(table.labels(truth).notna())
    if not len(rows):
        raise InputError(f'{table.name}: column "{truth}" is empty. Name the true outcomes with --truth.')
    predictors, aside = predictors_of(table, truth, group, options.predictors)
    metrics = [own_metrics.get(name) or find_metric(name) for name in dict.fromkeys(options.metric)]
    notes = list(table.notes)
    repeated = repeated_ids(table, aside) if group is None else []
    if found := group_among(table, rows, truth, repeated):
        group, repeated = found, []
        notes.append(f'Values of "{group}" repeat, so rows that share one are a group. --group changes that.')
    warnings = [
        f'Values of "{name}" repeat. Rows that share one may not be independent, which makes the intervals '
        f'too narrow: give --group "{name}".'
        for name in repeated
    ]
    if aside:
        notes.append("Set aside: " + ", ".join(f'"{name}" ({why})' for name, why in aside.items()) + ".")
    if unknown := len(table.frame) - len(rows):
        warnings.append(f'Rows with no "{truth}" are left out: {unknown:,} of {len(table.frame):,}.')

    task = options.task or next((metric.task for metric in metrics if metric.task), None)
    if task is None:
        task = "classification" if options.positive else task_of(table, rows, truth, predictors)
        if table.kinds[truth] == "number":
            notes.append(f'"{truth}" holds numbers, and the task is read as {task}. --task changes that.')
    gaps = {name: gap for name, columns in predictors.items() if (gap := gap_in(table, rows, truth, columns))}
    whole = {name: columns for name, columns in predictors.items() if name not in gaps}
    if task == "classification":
        reader = ClassReader(table, rows, truth, whole, options.positive)
        target, predictions = reader.read(metrics)
        notes, warnings = notes + reader.notes, warnings + reader.warnings
    else:
        target, predictions = _numbers(table, rows, truth, whole)
    metrics = metrics or [default_metric(target)]
    if target.positive is not None and any(metric.name == "f1" for metric in metrics):
        notes.append(f'The positive class is "{target.classes[target.positive]}". --positive changes that.')

    sample = Sample(target, None if group is None else _groups(table, rows, group))
    ids = [texts(table, name)[rows].tolist() for name, why in aside.items() if why == AN_ID]
    blank = _blank_score(stem(table), sample, ids)
    scores = [
        replace(
            _scored(table, blank, metric, target, name, predictions.get(name), gaps.get(name)),
            decides=at == 0,
        )
        for name in predictors
        for at, metric in enumerate(metrics)
    ]
    evidence = Rows(sample, lambda split: np.arange(len(rows)), lambda name, split: predictions[name])
    return Evidence(
        scores_table(scores),
        {blank.dataset: evidence},
        own_metrics,
        {blank.dataset: tuple(notes)},
        tuple(warnings),
    )


def _numbers(
    table: Table, rows: IntArray, truth: str, predictors: Mapping[str, Columns]
) -> tuple[Target, dict[str, Prediction]]:
    if name := next((name for name, columns in predictors.items() if columns.by_class), None):
        raise InputError(
            f'{table.name}: "{name}" gives probabilities of classes. Pick a --metric for classes.'
        )
    values = table.numbers(truth)[rows]
    if not np.isfinite(values).all():
        place = table.place(int(rows[np.isfinite(values).argmin()]))
        raise InputError(f'{table.name}, {place}: "{truth}" is not a finite number. Mend or remove the row.')
    return Target(values), {name: Prediction(table.numbers(name)[rows]) for name in predictors}


def _groups(table: Table, rows: IntArray, column: str) -> IntArray:
    cells = texts(table, column)[rows]
    refuse_empty(table, column, cells, "group")
    return np.asarray(pd.factorize(cells, sort=True)[0], dtype=np.int64)


def _blank_score(dataset: str, sample: Sample, ids: list[list[str]]) -> Score:
    target, counts = sample.target, sample.target.class_counts() if sample.target.classes else None
    # Labels that only a predictor uses are no part of the data.
    classes = None if counts is None else target.classes[: np.count_nonzero(counts)]
    groups = None if sample.groups is None else sample.groups.tobytes()
    key = fingerprint(classes, target.values.tobytes(), groups, ids)
    return Score(
        dataset=dataset,
        learner="",
        scheme=HOLDOUT.name,
        split=0,
        n_test=len(target),
        metric="",
        higher_is_better=False,
        score=None,
        n_splits=1,
        n_rows=len(target),
        n_groups=None if sample.groups is None else int(sample.groups.max()) + 1,
        n_rarest=None if counts is None else int(counts[counts > 0].min()),
        data_key=key,
        split_key=key[:16],
    )


def _scored(
    table: Table,
    blank: Score,
    metric: Metric,
    target: Target,
    name: str,
    prediction: Prediction | None,
    gap: str | None,
) -> Score:
    if metric.task not in (None, target.task):
        raise InputError(
            f"{metric.name} is a metric for {metric.task}, and this is {target.task}. "
            "Change --metric or --task."
        )
    own = replace(blank, learner=name, metric=metric.name, higher_is_better=metric.higher_is_better)
    if prediction is None:
        return replace(own, status="error", error=gap)
    if not metric.can_score(prediction):
        raise InputError(
            f'{table.name}: {metric.name} needs probabilities, and "{name}" gives none. Give columns '
            f'"{name}:CLASS", leave it out with --predictors, or pick a --metric such as error.'
        )
    with np.errstate(over="ignore", invalid="ignore"):
        score = metric.score(target, prediction)
    if math.isfinite(score):
        return replace(own, score=score)
    if len(np.unique(target.values)) == 1:
        raise InputError(
            f"{table.name}: {metric.name} is undefined where every row has the same truth. "
            "Pick another --metric."
        )
    return replace(own, status="error", error=f"{metric.name} is not finite")
