"""scikit-learn's other scorers. It computes them, and is imported only when one is used."""

import functools
import math
import warnings
from typing import Any

import numpy as np

from bakeoff.stats_core.outcomes import Prediction, Target
from bakeoff.tasks.metrics.builtin import CLASS_LOSS, LOSS, SHARE, Fields, two_classes
from bakeoff.tasks.model.metric import Metric


def _call(function: str, target: Target, truth: Any, predicted: Any, **keywords: Any) -> Any:
    from sklearn import metrics

    if target.weights is not None:
        keywords["sample_weight"] = target.weights
    with warnings.catch_warnings(action="ignore"):  # A score without a value is reported by the caller.
        return getattr(metrics, function)(truth, predicted, **keywords)


def _of_values(function: str, target: Target, prediction: Prediction) -> float:
    return float(_call(function, target, target.values, prediction.values))


def _likelihood_ratio(which: int, target: Target, prediction: Prediction) -> float:
    truth, predicted = target.values == target.positive, prediction.values == target.positive
    return float(_call("class_likelihood_ratios", target, truth, predicted, labels=[False, True])[which])


def _auc(multi_class: str, average: str, target: Target, prediction: Prediction) -> float:
    chances = prediction.probabilities
    assert chances is not None
    if np.ptp(target.values) == 0:
        return math.nan
    if target.positive is not None:
        return float(_call("roc_auc_score", target, target.values == 1, chances[:, 1]))
    how = {"multi_class": multi_class, "average": average, "labels": np.arange(len(target.classes))}
    return float(_call("roc_auc_score", target, target.values, chances / chances.sum(axis=1)[:, None], **how))


def _plain(name: str, **fields: Any) -> Metric:
    return Metric(name, score=functools.partial(_of_values, name), **fields)


_CLUSTERING: Fields = SHARE | {"takes_weights": False}
_AUC: Fields = SHARE | {"needs": "probabilities", "compares_classes": True}
_RATIO: Fields = CLASS_LOSS | {"uses_positive": True, "check": two_classes}
_HIGHER_RATIO: Fields = _RATIO | {"higher_is_better": True}

SCORERS = {
    metric.name: metric
    for metric in (
        _plain("median_absolute_error", **LOSS),
        _plain("max_error", **LOSS, takes_weights=False),
        Metric("roc_auc_ovr_weighted", score=functools.partial(_auc, "ovr", "weighted"), **_AUC),
        Metric("roc_auc_ovo", score=functools.partial(_auc, "ovo", "macro"), **_AUC, takes_weights=False),
        Metric(
            "roc_auc_ovo_weighted",
            score=functools.partial(_auc, "ovo", "weighted"),
            **_AUC,
            takes_weights=False,
        ),
        Metric(
            "positive_likelihood_ratio",
            score=functools.partial(_likelihood_ratio, 0),
            **_HIGHER_RATIO,
        ),
        Metric("negative_likelihood_ratio", score=functools.partial(_likelihood_ratio, 1), **_RATIO),
        _plain("adjusted_mutual_info_score", **_CLUSTERING | {"low": -math.inf}),
        _plain("adjusted_rand_score", **_CLUSTERING | {"low": -0.5}),
        _plain("mutual_info_score", **_CLUSTERING | {"high": math.inf}),
        *(
            _plain(f"{name}_score", **_CLUSTERING)
            for name in (
                "completeness",
                "fowlkes_mallows",
                "homogeneity",
                "normalized_mutual_info",
                "rand",
                "v_measure",
            )
        ),
    )
}
