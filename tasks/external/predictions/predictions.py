"""Held-out or out-of-fold predictions that were made elsewhere, read as evidence with rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.external.cases import Cases, cases_of, evidence_of_cases
from bakeoff.tasks.external.cells import fingerprint, stem
from bakeoff.tasks.external.parts import set_aside
from bakeoff.tasks.external.predictions.classifiers import ClassReader
from bakeoff.tasks.external.predictions.columns import AN_ID, gap_in, read_numbers, task_of
from bakeoff.tasks.external.predictions.join import Joined, join
from bakeoff.tasks.external.predictions.labels import with_labels
from bakeoff.tasks.external.predictions.layout import PredictionLayout, PredictionsOptions, layout_of
from bakeoff.tasks.external.predictions.targets import SeveralTargets
from bakeoff.tasks.external.time_order import dates_of, in_time_order
from bakeoff.tasks.load.keys import row_keys
from bakeoff.tasks.load.role_columns import read_for_metric, read_weights
from bakeoff.tasks.load.segments import with_segments
from bakeoff.tasks.metrics import Metric, check_metrics, default_metric, find_metrics, metric_notes
from bakeoff.tasks.metrics.find import columns_for
from bakeoff.tasks.metrics.scoring import can_pool, refuse_one_tested_class, score_or_nan
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, counted, option, quoted
from bakeoff.tasks.model.rows import Prediction, Rows, Target, truth_codes
from bakeoff.tasks.tables.table import Table

__all__ = ["PredictionsOptions", "read_predictions"]


def read_predictions(
    tables: Table | Mapping[str, Table],
    options: PredictionsOptions,
    own_metrics: Mapping[str, Metric] | None = None,
    given_truth: pd.Series | None = None,
) -> Evidence:
    """``tables`` is one table, or several by their paths. ``given_truth`` is a Python caller's y_true."""
    tables = {tables.name: tables} if isinstance(tables, Table) else tables
    metrics = find_metrics(options.metric, own_metrics or {}, positive_is_named=options.positive is not None)
    several = SeveralTargets(tables, options) if isinstance(options.truth, tuple) else None
    tables, options = (several.tables, several.options) if several else (tables, options)
    # Like those of segments, the columns that a metric asks for hold no predictions.
    layout = layout_of(tables, options.model_copy(update={"by": (*options.by, *columns_for(metrics))}))
    joined, truth = join(layout.sources), str(layout.sources[0].truth)
    joined, weights = (joined, None) if options.weight is None else _weighted(joined, options.weight)
    cases, table = cases_of(joined.keys, "predictions"), joined.truth.table
    notes = list(dict.fromkeys(note for each in tables.values() for note in each.notes))
    warnings = list(joined.warnings)

    labels = table.labels(truth) if given_truth is None else given_truth
    own = {
        metric.name: metric if several else with_labels(metric, joined.truth.texts(truth), labels)
        for metric in metrics
        if metric.is_own or metric.name in (own_metrics or {})
    }
    metrics = [own.get(metric.name, metric) for metric in metrics]
    if several:
        target, predictions, gaps = several.read(joined, metrics)
    else:
        target, predictions, gaps = _one_target(joined, truth, metrics, options, notes, warnings)
    holders = {name: joined.holder(name, "the metric's columns")[0] for name in columns_for(metrics)}
    columns = {name: read_for_metric(part.table, name, part.rows) for name, part in holders.items()}
    target = replace(target, weights=weights, columns=columns)
    metrics = [for_targets(metric, target) for metric in metrics or [default_metric(target)]]
    check_metrics(metrics, target, min(len(fold.cases) for fold in cases.folds))
    for metric in metrics:
        _check_metric(table, metric, target, cases, predictions)

    rows = _rows(joined, cases, target, options)
    ids = _ids(layout, joined, cases)
    rows = replace(rows, keys=row_keys({"id": ids}))
    if rows.groups is not None and np.isin(rows.groups, rows.groups[cases.tested(0)]).sum() > len(
        cases.tested(0)
    ):
        warnings.append(
            f'Rows that share a value of "{options.group}" are in different folds, so each model was trained '
            "on the groups that it was tested on. The scores may be too good for new groups."
        )
    results: dict[str, Prediction | str] = {**predictions, **joined.missing, **gaps}
    in_order = {
        learner: {seed: results[name] for seed, name in names.items()}
        for learner, names in layout.learners.items()
    }
    dataset = stem(table) if len(tables) == 1 else "predictions"
    evidence = evidence_of_cases(dataset, cases, rows, in_order, metrics, _data_key(rows, ids))
    part, time = joined.holder(options.time, option("time")) if options.time else (joined.truth, None)
    dates = dates_of(
        replace(part, rows=part.rows[cases.first_cases]),
        time,
        [] if options.independent_rows else layout.aside,
    )
    evidence = in_time_order(evidence, cases, metrics[0], dates, is_given=time is not None)
    return replace(
        evidence,
        own_metrics=own,
        notes={dataset: (*notes, *metric_notes(metrics, target), *evidence.notes[dataset])},
        warnings=tuple(warnings),
        reading=_reading(layout, cases, metrics[0], options, evidence.outputs[dataset].rows),
    )


def _one_target(
    joined: Joined,
    truth: str,
    metrics: Sequence[Metric],
    options: PredictionsOptions,
    notes: list[str],
    warnings: list[str],
) -> tuple[Target, dict[str, Prediction], dict[str, str]]:
    """The truth, the predictions, and why any model has none. It adds to the notes and the warnings."""
    true_labels = joined.truth.texts(truth).unique().tolist()
    gaps = {name: gap for name, output in joined.outputs.items() if (gap := gap_in(*output, true_labels))}
    whole = {name: output for name, output in joined.outputs.items() if name not in gaps}
    task = options.task or next((metric.task for metric in metrics if metric.task), None)
    if task is None:
        outputs = list(joined.outputs.values())
        task = "classification" if options.positive else task_of(joined.truth, truth, outputs)
        if joined.truth.table.kinds[truth] == "number":
            notes.append(
                f'"{truth}" holds numbers, and the task is read as {task}. {option("task")} changes that.'
            )
    if task == "regression":
        return *read_numbers(joined.truth, truth, whole), gaps
    reader = ClassReader(joined.truth, truth, whole, options.positive)
    target, predictions = reader.read(metrics)
    notes += reader.notes
    warnings += reader.warnings
    return target, predictions, gaps


def _reading(
    layout: PredictionLayout, cases: Cases, metric: Metric, options: PredictionsOptions, read: Rows
) -> str:
    first, rows = layout.sources[0], counted(len(cases.first_cases), "row")
    names = list(layout.learners)
    facts = [f"{counted(len(names), 'predictor')} ({quoted(names)}) on {rows}, {cases}"]
    truths = [named.name for named in read.target.several] or [str(first.truth)]
    facts.append(f"truth {quoted(truths)}" + ("" if first.predictors else f" from {first.part.table.name}"))
    roles = {**first.keys, "seed": first.seed, "group": options.group, "weight": options.weight}
    facts += [f'{role} "{name}"' for role, name in roles.items() if name]
    if len(layout.sources) > 1 and not all("id" in source.keys for source in layout.sources):
        facts.append("rows matched by their order")
    kinds = first.part.table.kinds
    aside = {
        name: why for name, why in layout.aside.items() if read.times is None or kinds.get(name) != "date"
    }
    return f"Read {'; '.join(facts)}; metric {metric.name}.{set_aside(aside)}"


def _weighted(joined: Joined, name: str) -> tuple[Joined, FloatArray]:
    """The cases whose weight is above 0, and their weights."""
    part, column = joined.holder(name, option("weight"))
    weights = read_weights(part.table, column, part.rows)
    if zeros := int((weights == 0).sum()):
        left_out = f'Rows with a "{column}" of 0 are left out: {zeros:,} of {len(weights):,}.'
        joined = replace(joined.take(np.flatnonzero(weights)), warnings=[*joined.warnings, left_out])
    return joined, weights[weights > 0]


def _rows(joined: Joined, cases: Cases, target: Target, options: PredictionsOptions) -> Rows:
    """``target`` has a value for each case."""
    first, labels = cases.first_cases, None
    codes = truth_codes(target)
    if (differs := codes != codes[first][cases.row_of]).any():
        at = int(differs.argmax())
        raise InputError(
            f'{joined.truth.place(at)}: the id "{joined.keys["id"][at]}" has another truth in an earlier '
            f"fold. Give {option('id')} a column with each row's number in the original data."
        )
    if options.group is not None:
        part, column = joined.holder(options.group, option("group"))
        labels = part.filled(column, "group")
    elif cases.scheme.judges_predictors and not joined.keys["id"].is_unique:
        labels = joined.keys["id"]  # Repeats on one held-out row are one piece of evidence.
    groups = None if labels is None else pd.factorize(labels.iloc[first], sort=True)[0].astype(np.int64)
    holders = {name: joined.holder(name, option("by")) for name in options.by}
    by = (
        part.table.frame[column].iloc[part.rows[first]].rename(name)
        for name, (part, column) in holders.items()
    )
    return with_segments(Rows(target.take(first), groups), by)


def _ids(layout: PredictionLayout, joined: Joined, cases: Cases) -> list[pd.Series]:
    row_id = layout.sources[0].keys.get("id")
    names = (name for name in joined.truth.table.kinds if name == row_id or layout.aside.get(name) == AN_ID)
    return [joined.truth.texts(name).iloc[cases.first_cases] for name in names]


def _data_key(rows: Rows, ids: Sequence[pd.Series]) -> str:
    """It tells the gate whether two runs have the same rows."""
    target = rows.target
    # Labels that only a predictor uses are no part of the data.
    classes = target.classes[: np.count_nonzero(target.class_counts())] if target.classes else None
    groups = None if rows.groups is None else rows.groups.tobytes()
    weights = [] if target.weights is None else [target.weights.tobytes()]
    return fingerprint(classes, target.values.tobytes(), groups, [cells.tolist() for cells in ids], *weights)


def _check_metric(
    table: Table, metric: Metric, target: Target, cases: Cases, predictions: Mapping[str, Prediction]
) -> None:
    refuse_one_tested_class(metric, target)
    if metric.task not in (None, target.task):
        raise InputError(
            f"{metric.name} is a metric for {metric.task}, and this is {target.task}. Change "
            f"{option('metric')} or {option('task')}."
        )
    is_held_out = cases.scheme.judges_predictors
    alone = [fold.cases for fold in cases.folds if is_held_out or not can_pool(metric, target)]
    constant = [tested for tested in alone if not np.ptp(truth_codes(target.take(tested)))]
    for name, prediction in predictions.items():
        if not metric.can_score(prediction):
            raise InputError(
                f'{table.name}: {metric.name} needs probabilities, and "{name}" gives none. Give columns '
                f'"{name}:CLASS", leave it out with {option("predictors")}, or pick a {option("metric")} '
                "such as error."
            )
        if any(
            not math.isfinite(score_or_nan(metric, target.take(at), prediction.take(at))) for at in constant
        ):
            raise InputError(
                f"{table.name}: {metric.name} is undefined where every row{' of a fold' * (not is_held_out)} "
                f"has the same truth. Pick another {option('metric')}."
            )
