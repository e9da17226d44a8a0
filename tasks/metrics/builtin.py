"""The metrics that have a formula and no parameters."""

import functools
from dataclasses import replace
from typing import Any

from bakeoff.stats_core.metrics import labels, losses, ranking, skill
from bakeoff.stats_core.metrics.formula import Mean, RootMean
from bakeoff.stats_core.outcomes import Target
from bakeoff.tasks.model.metric import Metric, from_formula

MAX_CLASS_SHARE_FOR_ERROR = 0.9

Fields = dict[str, Any]

SHARE: Fields = {"task": "classification", "higher_is_better": True, "low": 0, "high": 1}
CLASS_LOSS: Fields = {"task": "classification", "higher_is_better": False, "low": 0}
LOSS: Fields = {"task": "regression", "higher_is_better": False, "low": 0, "has_units": True}
_SKILL: Fields = {"task": "regression", "higher_is_better": True, "high": 1}
_CLASS_SKILL: Fields = _SKILL | {"task": "classification", "needs": "probabilities"}
_BALANCED: Fields = SHARE | {"compares_classes": True}
_RANKING: Fields = _BALANCED | {"needs": "ranking"}


def two_classes(target: Target, test_rows: int) -> str | None:
    if target.positive is not None:
        return None
    return f"is for two classes, but the target has {len(target.classes)}. Use another, such as f1 or auc."


def _no_zero(target: Target, test_rows: int) -> str | None:
    if not (count := int((target.values == 0).sum())):
        return None
    return f"divides by the target, which is 0 in {count:,} of the rows. Use mae, or leave those rows out."


def _not_negative(target: Target, test_rows: int) -> str | None:
    if (least := target.values.min()) >= 0:
        return None
    return f"needs a target of 0 or more, but the least is {least:g}. Use another, such as rmse or mae."


def _positive(target: Target, test_rows: int) -> str | None:
    if (least := target.values.min()) > 0:
        return None
    return f"needs a target above 0, but the least is {least:g}. Use another, such as rmse or mae."


def deviance(name: str, power: float) -> Metric:
    return from_formula(
        name,
        Mean(functools.partial(losses.tweedie_deviance, power=power)),
        **LOSS | {"has_units": power != 2},
        check=_not_negative if power < 2 else _positive,
        why_undefined="needs predictions above 0. Use a learner with a log link, such as PoissonRegressor",
    )


_LOG_ERROR: Fields = LOSS | {
    "check": _not_negative,
    "why_undefined": "needs predictions above -1. Clip the predictions, or fit the logarithm of the target",
}
FRACTIONS = {
    "precision": labels.PRECISION,
    "recall": labels.RECALL,
    "f1": labels.F1,
    "jaccard": labels.JACCARD,
}
_AVERAGES: tuple[labels.Average, ...] = ("macro", "micro", "weighted")

METRICS = {
    metric.name: metric
    for metric in (
        from_formula("error", Mean(losses.is_wrong), **CLASS_LOSS, high=1, is_zero_one=True),
        from_formula("accuracy", Mean(losses.is_right), **SHARE, is_zero_one=True),
        from_formula("balanced_accuracy", labels.ClassAverage(labels.RECALL, "macro_of_true"), **_BALANCED),
        *(
            from_formula(name, labels.ClassAverage(fraction, "positive"), **SHARE, uses_positive=True)
            for name, fraction in FRACTIONS.items()
        ),
        from_formula("mcc", labels.Matthews(), **_BALANCED | {"low": -1}),
        from_formula("auc", ranking.Auc(), **_RANKING),
        from_formula("pr_auc", ranking.AveragePrecision(), **_RANKING, uses_positive=True),
        from_formula("log_loss", Mean(losses.log_loss), **CLASS_LOSS, needs="probabilities"),
        from_formula("brier", Mean(losses.brier_loss), **CLASS_LOSS, high=1, needs="probabilities"),
        from_formula("mse", Mean(losses.squared_error), **LOSS),
        from_formula("rmse", RootMean(losses.squared_error), **LOSS),
        from_formula("mae", Mean(losses.absolute_error), **LOSS),
        from_formula("r2", skill.Skill(losses.squared_error, skill.mean), **_SKILL),
        from_formula("mape", Mean(losses.relative_error), **LOSS | {"has_units": False}, check=_no_zero),
        from_formula("rmsle", RootMean(losses.squared_log_error), **_LOG_ERROR),
        from_formula("msle", Mean(losses.squared_log_error), **_LOG_ERROR),
        deviance("poisson_deviance", 1),
        deviance("gamma_deviance", 2),
        from_formula("kappa", labels.Kappa(), **_BALANCED | {"low": -1}),
        from_formula(
            "specificity",
            labels.ClassAverage(labels.RECALL, "negative"),
            **SHARE,
            uses_positive=True,
            check=two_classes,
        ),
        *(
            from_formula(
                f"{name}_{average}",
                labels.ClassAverage(fraction, average),
                **SHARE,
                compares_classes=average == "macro",
            )
            for name, fraction in FRACTIONS.items()
            for average in _AVERAGES
        ),
        from_formula("roc_auc_ovr", ranking.Auc(), **_RANKING),
        from_formula(
            "explained_variance", skill.Skill(losses.squared_error, skill.mean, without_bias=True), **_SKILL
        ),
        from_formula("d2_absolute_error_score", skill.Skill(losses.absolute_error, skill.median), **_SKILL),
        from_formula("d2_log_loss_score", skill.Skill(losses.log_loss, skill.class_shares), **_CLASS_SKILL),
        from_formula("d2_brier_score", skill.Skill(losses.brier_loss, skill.class_shares), **_CLASS_SKILL),
    )
}


def are_labels(target: Target) -> bool:
    """Whether there are several targets, each with two classes."""
    return bool(target.several) and all(named.positive is not None for named in target.several)


def _several_labels(target: Target, test_rows: int) -> str | None:
    return (
        None if are_labels(target) else "is for several targets with two classes each. Use a macro average."
    )


FOR_SEVERAL = {
    "hamming_loss": replace(METRICS["error"], name="hamming_loss"),
    **{
        f"{name}_samples": replace(METRICS[name], name=f"{name}_samples", check=_several_labels)
        for name in FRACTIONS
    },
}
"""``for_targets`` gives these their formulas."""


def default_metric(target: Target) -> Metric:
    """``mse`` or ``error``; ``balanced_accuracy`` where one class has nearly all the rows.

    Several targets get ``r2``, which has no units, or their mean error.
    """
    if target.task == "regression":
        return METRICS["r2" if target.several else "mse"]
    if target.class_counts().max() > MAX_CLASS_SHARE_FOR_ERROR * len(target):
        return METRICS["balanced_accuracy"]
    return FOR_SEVERAL["hamming_loss"] if target.several else METRICS["error"]
