"""The metrics that take parameters. The values are part of the name, which is all that a stored run keeps."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.metrics import losses
from bakeoff.stats_core.metrics.formula import Mean
from bakeoff.stats_core.metrics.ranking import PrecisionAtK
from bakeoff.stats_core.outcomes import Prediction, Target
from bakeoff.tasks.metrics.builtin import CLASS_LOSS, LOSS, SHARE, deviance, two_classes
from bakeoff.tasks.metrics.text import metric_text
from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.metric import Metric, from_formula

Params = Mapping[str, Any]

_COST_EXAMPLE = "cost:false_positive=1:false_negative=5"


@dataclass(frozen=True)
class _OneParameter:
    build: Callable[[str, Any], Metric]
    key: str
    default: float | None
    example: float
    rule: str
    allows: Callable[[float], bool]

    def __call__(self, use: str, params: Params) -> Metric:
        example = metric_text(use, {self.key: self.example})
        for key in params.keys() - {self.key}:
            raise InputError(f'{use} has no parameter "{key}". Set {self.key}, as in {example}.')
        value = _number(params.get(self.key, self.default))
        if value is None or not self.allows(value):
            raise InputError(f"{use} needs a {self.key} that is {self.rule}, as in {example}.")
        return self.build(metric_text(use, {self.key: value}), value)


def _number(value: Any) -> float | None:
    """A finite number, or None. 5.0 becomes 5, so that both give the same name."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        return None
    return int(value) if value == int(value) else value


def _pinball(name: str, quantile: float) -> Metric:
    return from_formula(name, Mean(functools.partial(losses.pinball_loss, quantile=quantile)), **LOSS)


def _top_k_accuracy(name: str, k: int) -> Metric:
    def check(target: Target, test_rows: int) -> str | None:
        if k < len(target.classes):
            return None
        return f"is always 1 with {len(target.classes)} classes. Use a smaller k, or accuracy."

    formula = Mean(functools.partial(losses.is_in_top, k=k))
    return from_formula(name, formula, **SHARE, needs="ranking", check=check, is_zero_one=True)


def _precision_at_k(name: str, k: float) -> Metric:
    def check(target: Target, test_rows: int) -> str | None:
        if k < test_rows:
            return two_classes(target, test_rows)
        return (
            f"needs more than {k:,} test rows, but a test set has {test_rows:,}. Use a smaller k, or a share "
            "of the rows, as in precision_at_k:k=0.1."
        )

    at_k = PrecisionAtK(k)
    return Metric(
        name,
        score=at_k.score,
        by_row=at_k.by_row,
        **SHARE,
        needs="ranking",
        uses_positive=True,
        compares_classes=True,
        check=check,
    )


def _cost(use: str, params: Params) -> Metric:
    if not params:
        raise InputError(f"cost needs the cost of each kind of mistake, as in {_COST_EXAMPLE}.")
    costs = {}
    for kind, given in params.items():
        if kind not in ("false_positive", "false_negative") and "_as_" not in kind:
            raise InputError(
                f'cost has no parameter "{kind}". Use false_positive and false_negative, or '
                "TRUE_as_PREDICTED with the names of two classes."
            )
        if (cost := _number(given)) is None or cost < 0:
            raise InputError(f"cost needs a {kind} that is a number of 0 or more, as in {_COST_EXAMPLE}.")
        costs[kind] = cost

    def loss(target: Target, prediction: Prediction) -> FloatArray:
        each = losses.is_wrong(target, prediction)
        mistakes = _mistakes(target.classes, target.positive)
        for kind, cost in costs.items():
            true, predicted = mistakes[kind]
            each[np.logical_and(target.values == true, prediction.values == predicted)] = cost
        return each

    def check(target: Target, test_rows: int) -> str | None:
        mistakes = _mistakes(target.classes, target.positive)
        for kind in costs.keys() - mistakes.keys():
            return f'names "{kind}", which is no mistake between two classes here. {suggest(kind, mistakes)}'
        if len({mistakes[kind] for kind in costs}) < len(costs):
            return "gives one kind of mistake two costs. Leave one out."
        return None

    metric = from_formula(metric_text(use, costs), Mean(loss), **CLASS_LOSS, has_units=True, check=check)
    uses_positive = bool(costs.keys() & {"false_positive", "false_negative"})
    return replace(metric, high=max(1, *costs.values()), uses_positive=uses_positive)


@functools.lru_cache(4)
def _mistakes_by_name(labels: tuple[str, ...], positive: int | None) -> dict[str, tuple[int, int]]:
    numbered = list(enumerate(labels))
    kinds = {f"{a}_as_{b}": (true, predicted) for true, a in numbered for predicted, b in numbered if a != b}
    if positive is None:
        return kinds
    return {"false_positive": (1 - positive, positive), "false_negative": (positive, 1 - positive)} | kinds


def _mistakes(classes: tuple[Any, ...], positive: int | None) -> dict[str, tuple[int, int]]:
    """Each kind of mistake by name, with the positions of its true and its predicted class."""
    return _mistakes_by_name(tuple(map(str, classes)), positive)


WITH_PARAMETERS: dict[str, Callable[[str, Params], Metric]] = {
    "cost": _cost,
    "pinball": _OneParameter(_pinball, "quantile", 0.5, 0.9, "between 0 and 1", lambda value: 0 < value < 1),
    "tweedie_deviance": _OneParameter(deviance, "power", 1.5, 1.5, "1 or more", lambda value: value >= 1),
    "precision_at_k": _OneParameter(
        _precision_at_k,
        "k",
        None,
        100,
        "a number of rows, or a share between 0 and 1",
        lambda value: 0 < value < 1 or (value >= 1 and isinstance(value, int)),
    ),
    "top_k_accuracy": _OneParameter(
        _top_k_accuracy,
        "k",
        2,
        3,
        "a whole number above 0",
        lambda value: value > 0 and isinstance(value, int),
    ),
}
