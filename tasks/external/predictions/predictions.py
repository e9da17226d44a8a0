"""Held-out or out-of-fold predictions that were made elsewhere, read as evidence with rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.external.cells import fingerprint, stem
from bakeoff.tasks.external.parts import TableEvidence, TablePart, set_aside
from bakeoff.tasks.external.predictions.classifiers import ClassReader
from bakeoff.tasks.external.predictions.columns import AN_ID, gap_in, group_among, repeated_ids, task_of
from bakeoff.tasks.external.predictions.folds import PredictionFolds, folds_of, refuse_copies_without_id
from bakeoff.tasks.external.predictions.join import Joined, join
from bakeoff.tasks.external.predictions.labels import with_labels
from bakeoff.tasks.external.predictions.layout import PredictionLayout, PredictionsOptions, layout_of
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.load.role_columns import read_weights
from bakeoff.tasks.metrics import Metric, check_metrics, default_metric, find_metrics, metric_notes
from bakeoff.tasks.metrics.pools import pools_of, refuse_one_tested_class
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Rows, Score, scores_table
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import counted, quoted
from bakeoff.tasks.model.sample import Prediction, Sample, Target
from bakeoff.tasks.split.schemes import scheme_named
from bakeoff.tasks.tables.table import Table

__all__ = ["PredictionsOptions", "read_predictions"]


def read_predictions(
    tables: Table | Mapping[str, Table],
    options: PredictionsOptions,
    own_metrics: Mapping[str, Metric] | None = None,
    given_truth: pd.Series | None = None,
) -> TableEvidence:
    """``tables`` is one table, or several by their paths. ``given_truth`` is a Python caller's y_true."""
    tables = {tables.name: tables} if isinstance(tables, Table) else tables
    layout = layout_of(tables, options)
    joined, truth = join(layout.sources), str(layout.sources[0].truth)
    if not all("id" in source.keys for source in layout.sources):
        refuse_copies_without_id(joined.keys, joined.truth, truth)
    joined, weights = (joined, None) if options.weight is None else _weighted(joined, options.weight)
    folds, table = folds_of(joined.keys), joined.truth.table
    notes = list(dict.fromkeys(note for each in tables.values() for note in each.notes))
    warnings = list(joined.warnings)
    metrics = find_metrics(options.metric, own_metrics or {}, positive_is_named=options.positive is not None)
    labels = table.labels(truth) if given_truth is None else given_truth
    own = {
        metric.name: with_labels(metric, joined.truth.texts(truth), labels)
        for metric in metrics
        if metric.is_own or metric.name in (own_metrics or {})
    }
    metrics = [own.get(metric.name, metric) for metric in metrics]

    true_labels = joined.truth.texts(truth).unique().tolist()
    gaps = {name: gap for name, output in joined.outputs.items() if (gap := gap_in(*output, true_labels))}
    whole = {name: output for name, output in joined.outputs.items() if name not in gaps}
    task = options.task or next((metric.task for metric in metrics if metric.task), None)
    if task is None:
        outputs = list(joined.outputs.values())
        task = "classification" if options.positive else task_of(joined.truth, truth, outputs)
        if table.kinds[truth] == "number":
            notes.append(
                f'"{truth}" holds numbers, and the task is read as {task}. {option("task")} changes that.'
            )
    if task == "classification":
        reader = ClassReader(joined.truth, truth, whole, options.positive)
        target, predictions = reader.read(metrics)
        notes, warnings = notes + reader.notes, warnings + reader.warnings
    else:
        target, predictions = _numbers(joined.truth, truth, whole)
    target = replace(target, weights=weights)
    metrics = metrics or [default_metric(target)]
    check_metrics(metrics, target, min(len(fold.cases) for fold in folds.folds))
    for metric in metrics:
        refuse_one_tested_class(metric, target)
    notes += metric_notes(metrics, target)

    group = options.group or _group_column(layout, joined, notes, warnings)
    sample = _sample(joined, folds, target, group)
    if sample.groups is not None and _splits_groups(folds, sample.groups):
        warnings.append(
            f'Rows that share a value of "{group}" are in different folds, so each model was trained on the '
            "groups that it was tested on. The scores may be too good for new groups."
        )
    names = [name for source in layout.sources for name in source.predictors]
    dataset, causes = stem(table) if len(tables) == 1 else "predictions", {**joined.missing, **gaps}
    blanks = _blank_scores(dataset, sample, folds, _ids(layout, joined, folds))

    def predicted(name: str, split: int) -> Prediction:
        return predictions[name].take(folds.folds[split].cases)

    def column(dataset: str, name: str, flag: str) -> pd.Series:
        part, own = joined.holder(name, flag)
        return part.table.frame[own].iloc[part.rows[folds.first_cases]].reset_index(drop=True)

    def tested(split: int) -> IntArray:
        return folds.row_of[folds.folds[split].cases]

    repeats = {blank.split: blank.repeat for blank in blanks}
    pools = {metric.name: pools_of(metric, sample.target, repeats, tested) for metric in metrics}
    scores = [
        _scored(
            table,
            replace(blank, decides=metric is metrics[0]),
            metric,
            target.take(fold.cases),
            name,
            None if name in causes else predicted(name, blank.split),
            causes.get(name),
            is_pooled=blank.split in pools[metric.name],
        )
        for name in names
        for blank, fold in zip(blanks, folds.folds, strict=True)
        for metric in metrics
    ]
    return TableEvidence(
        scores_table(scores),
        {dataset: Rows(sample, tested, predicted)},
        own,
        {dataset: tuple(notes)},
        tuple(warnings),
        reading=_reading(layout, folds, metrics[0], group, options.weight),
        column=column,
    )


def _reading(
    layout: PredictionLayout, folds: PredictionFolds, metric: Metric, group: str | None, weight: str | None
) -> str:
    first, rows = layout.sources[0], counted(len(folds.first_cases), "row")
    names = [name for source in layout.sources for name in source.predictors]
    repeats = folds.folds[-1].repeat + 1
    splits = (
        "held out"
        if scheme_named(folds.scheme).judges_predictors
        else f"out of fold, in {len(folds.folds)} folds"
    )
    splits += f" from {repeats} repeats" if repeats > 1 else ""
    facts = [f"{counted(len(names), 'predictor')} ({quoted(names)}) on {rows}, {splits}"]
    facts.append(f'truth "{first.truth}"' + ("" if first.predictors else f" from {first.part.table.name}"))
    roles = {**first.keys, "group": group, "weight": weight}
    facts += [f'{role} "{name}"' for role, name in roles.items() if name]
    if len(layout.sources) > 1 and not all("id" in source.keys for source in layout.sources):
        facts.append("rows matched by their order")
    aside = {name: why for name, why in layout.aside.items() if name != group}
    return f"Read {'; '.join(facts)}; metric {metric.name}.{set_aside(aside)}"


def _numbers(
    truth: TablePart, column: str, outputs: Mapping[str, tuple[TablePart, OutputColumns]]
) -> tuple[Target, dict[str, Prediction]]:
    predictions = {}
    for name, (part, columns) in outputs.items():
        if columns.by_class or columns.own is None:
            raise InputError(
                f'{part.table.name}: "{name}" gives probabilities of classes. Pick a {option("metric")} '
                "for classes."
            )
        predictions[name] = Prediction(part.table.numbers(columns.own)[part.rows])
    values = truth.table.numbers(column)[truth.rows]
    if not np.isfinite(values).all():
        place = truth.place(int(np.isfinite(values).argmin()))
        raise InputError(f'{place}: "{column}" is not a finite number. Fix or remove the row.')
    return Target(values), predictions


def _weighted(joined: Joined, name: str) -> tuple[Joined, FloatArray]:
    """The cases whose weight is above 0, and their weights."""
    part, column = joined.holder(name, option("weight"))
    weights = read_weights(part.table, column, part.rows)
    if zeros := int((weights == 0).sum()):
        left_out = f'Rows with a "{column}" of 0 are left out: {zeros:,} of {len(weights):,}.'
        joined = replace(joined.take(np.flatnonzero(weights)), warnings=[*joined.warnings, left_out])
    return joined, weights[weights > 0]


def _group_column(
    layout: PredictionLayout, joined: Joined, notes: list[str], warnings: list[str]
) -> str | None:
    """The id that several rows share, if there is one. What was decided is added to the two lists."""
    rows = replace(joined.truth, rows=joined.truth.rows[~joined.keys["id"].duplicated()])
    repeated = repeated_ids(rows, layout.aside)
    if group := group_among(rows, str(layout.sources[0].truth), repeated):
        notes.append(
            f'Values of "{group}" repeat, so rows that share one are a group. {option("group")} changes that.'
        )
        return group
    warnings += [
        (
            f'Values of "{name}" repeat. Rows that share one may not be independent, which makes the '
            f"intervals too narrow: give {option('group', name)}."
        )
        for name in repeated
    ]
    return None


def _sample(joined: Joined, folds: PredictionFolds, target: Target, group: str | None) -> Sample:
    """``target`` has a value for each case, and the sample one for each row."""
    first, labels = folds.first_cases, None
    if (differs := target.values != target.values[first][folds.row_of]).any():
        at = int(differs.argmax())
        raise InputError(
            f'{joined.truth.place(at)}: the id "{joined.keys["id"][at]}" has another truth in an earlier '
            f"fold. Give {option('id')} a column with each row's number in the original data."
        )
    if group is not None:
        part, column = joined.holder(group, option("group"))
        labels = part.filled(column, "group")
    elif scheme_named(folds.scheme).judges_predictors and not joined.keys["id"].is_unique:
        labels = joined.keys["id"]  # Repeats on one held-out row are one piece of evidence.
    groups = None if labels is None else pd.factorize(labels.iloc[first], sort=True)[0].astype(np.int64)
    return Sample(target.take(first), groups)


def _splits_groups(folds: PredictionFolds, groups: IntArray) -> bool:
    tested = groups[folds.row_of[folds.folds[0].cases]]
    return bool(np.isin(groups, tested).sum() > len(tested))


def _ids(layout: PredictionLayout, joined: Joined, folds: PredictionFolds) -> list[list[str]]:
    """The id columns, which tell the gate whether two runs have the same rows."""
    row_id = layout.sources[0].keys.get("id")
    names = (name for name in joined.truth.table.kinds if name == row_id or layout.aside.get(name) == AN_ID)
    return [joined.truth.texts(name).iloc[folds.first_cases].tolist() for name in names]


def _blank_scores(
    dataset: str, sample: Sample, folds: PredictionFolds, ids: Sequence[list[str]]
) -> list[Score]:
    """For each split, what all its scores have in common."""
    target, counts = sample.target, sample.target.class_counts() if sample.target.classes else None
    # Labels that only a predictor uses are no part of the data.
    classes = None if counts is None else target.classes[: np.count_nonzero(counts)]
    groups = None if sample.groups is None else sample.groups.tobytes()
    weights = [] if target.weights is None else [target.weights.tobytes()]
    key = fingerprint(classes, target.values.tobytes(), groups, ids, *weights)
    is_held_out = scheme_named(folds.scheme).judges_predictors
    return [
        Score(
            dataset=dataset,
            learner="",
            scheme=folds.scheme,
            split=split,
            repeat=fold.repeat,
            fold=fold.number,
            n_train=None if is_held_out else len(target) - len(fold.cases),
            n_test=len(fold.cases),
            metric="",
            higher_is_better=False,
            score=None,
            n_splits=len(folds.folds),
            n_rows=len(target),
            n_groups=None if sample.groups is None else int(sample.groups.max()) + 1,
            n_rarest=None if counts is None else int(counts[counts > 0].min()),
            data_key=key,
            split_key=(key if is_held_out else fingerprint(key, folds.row_of[fold.cases].tobytes()))[:16],
        )
        for split, fold in enumerate(folds.folds)
    ]


def _scored(
    table: Table,
    blank: Score,
    metric: Metric,
    target: Target,
    name: str,
    prediction: Prediction | None,
    gap: str | None,
    is_pooled: bool,
) -> Score:
    if metric.task not in (None, target.task):
        raise InputError(
            f"{metric.name} is a metric for {metric.task}, and this is {target.task}. Change "
            f"{option('metric')} or {option('task')}."
        )
    of_learner = replace(blank, learner=name, metric=metric.name, higher_is_better=metric.higher_is_better)
    if prediction is None:
        return replace(of_learner, status="error", error=gap)
    if not metric.can_score(prediction):
        raise InputError(
            f'{table.name}: {metric.name} needs probabilities, and "{name}" gives none. Give columns '
            f'"{name}:CLASS", leave it out with {option("predictors")}, or pick a {option("metric")} such '
            "as error."
        )
    if is_pooled:
        return of_learner  # It gets its score from the rows of its repeat.
    with np.errstate(over="ignore", invalid="ignore"):
        score = metric.score(target, prediction)
    if math.isfinite(score):
        return replace(of_learner, score=score)
    if len(np.unique(target.values)) == 1:
        where = "" if scheme_named(blank.scheme).judges_predictors else " of a fold"
        raise InputError(
            f"{table.name}: {metric.name} is undefined where every row{where} has the same truth. Pick "
            f"another {option('metric')}."
        )
    return replace(of_learner, status="error", error=f"{metric.name} {metric.why_undefined}")
