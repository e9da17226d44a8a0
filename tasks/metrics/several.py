"""A built-in metric for several targets."""

import functools
from dataclasses import replace

from bakeoff.stats_core.metrics import several
from bakeoff.stats_core.metrics.formula import Formula, Mean
from bakeoff.tasks.metrics.builtin import FRACTIONS, METRICS, are_labels
from bakeoff.tasks.metrics.names import builtin_metric
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model.metric import Metric, from_formula, negated
from bakeoff.tasks.model.rows import Target


def for_targets(metric: Metric, target: Target) -> Metric:
    """The metric itself for one target, or if it is the user's own. Else it scores all targets together."""
    if not target.several or metric.of_one is not None or metric.is_own or metric.score is unknown_score:
        return metric
    if metric.name.startswith("neg_"):
        return replace(
            negated(for_targets(builtin_metric(metric.name.removeprefix("neg_")), target)), of_one=metric
        )
    stem, _, average = metric.name.rpartition("_")
    if metric.name == "error":
        return _by_formula(metric, Mean(several.is_any_wrong), metric)
    if metric.name == "accuracy":
        return _by_formula(metric, Mean(lambda *rows: 1 - several.is_any_wrong(*rows)), metric)
    if stem not in FRACTIONS or not are_labels(target):
        return _mean(metric, METRICS["error"] if metric.name == "hamming_loss" else metric)
    if average == "macro":
        return _mean(metric, METRICS[stem])
    if average == "samples":
        return _by_formula(
            metric, Mean(functools.partial(several.of_each_row, FRACTIONS[stem])), METRICS[stem]
        )
    return _by_formula(metric, several.LabelAverage(FRACTIONS[stem], average == "micro"), METRICS[stem])


def _by_formula(metric: Metric, formula: Formula, of_one: Metric) -> Metric:
    made = from_formula(metric.name, formula, higher_is_better=metric.higher_is_better)
    functions = {name: getattr(made, name) for name in ("score", "per_row", "by_row", "weighted")}
    return replace(metric, **functions, compares_classes=False, of_one=of_one)


def _mean(metric: Metric, of_one: Metric) -> Metric:
    def check(target: Target, test_rows: int) -> str | None:
        every = (target.one(at)[1] for at in range(len(target.several)))
        return next(filter(None, (of_one.check and of_one.check(one, test_rows) for one in every)), None)

    return replace(
        metric,
        score=functools.partial(several.mean_score, of_one.score),
        per_row=None,
        by_row=of_one.by_row and functools.partial(several.mean_by_row, of_one.by_row),
        weighted=of_one.weighted and functools.partial(several.mean_weighted, of_one.weighted),
        is_zero_one=False,
        compares_classes=False,
        check=check,
        of_one=of_one,
    )
