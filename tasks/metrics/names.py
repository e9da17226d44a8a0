"""From a name, however it is spelled, to a metric that bakeoff knows."""

import math
import re

from bakeoff.tasks.metrics.builtin import FOR_SEVERAL, METRICS
from bakeoff.tasks.metrics.parameters import WITH_PARAMETERS
from bakeoff.tasks.metrics.scikit_learn import SCORERS
from bakeoff.tasks.metrics.text import parse_metric
from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.metric import Metric, negated

_COMPUTED = METRICS | FOR_SEVERAL | SCORERS
# Scores made elsewhere can have these names. bakeoff knows their direction, but cannot compute them.
_NAMED_ONLY = {
    "loss": Metric("loss", False, lambda target, prediction: math.nan, has_units=True),
    "rank": Metric("rank", False, lambda target, prediction: math.nan, low=0),
}

# Each spelling is in lower case, without punctuation.
_SPELLINGS = {name.replace("_", ""): name for name in (*_COMPUTED, *WITH_PARAMETERS, *_NAMED_ONLY)} | {
    "acc": "accuracy",
    "errorrate": "error",
    "balacc": "balanced_accuracy",
    "f1score": "f1",
    "rocauc": "auc",
    "auroc": "auc",
    "crossentropy": "log_loss",
    "brierscore": "brier",
    "meansquarederror": "mse",
    "rootmeansquarederror": "rmse",
    "meanabsoluteerror": "mae",
    "r2score": "r2",
    "rsquared": "r2",
    "sensitivity": "recall",
    "averageprecision": "pr_auc",
    "auprc": "pr_auc",
    "matthewscorrcoef": "mcc",
    "meanabsolutepercentageerror": "mape",
    "meansquaredlogerror": "msle",
    "rootmeansquaredlogerror": "rmsle",
    "meanpoissondeviance": "poisson_deviance",
    "meangammadeviance": "gamma_deviance",
    "meantweediedeviance": "tweedie_deviance",
    "pinballloss": "pinball",
    "meanpinballloss": "pinball",
}
# In a table of scores these are more likely to name a model, so they count only where a metric is asked for.
_SHORT_SPELLINGS = {"poisson": "poisson_deviance", "gamma": "gamma_deviance", "tweedie": "tweedie_deviance"}


def known_metric(name: str) -> Metric | None:
    """The metric that scores of this name are on. A metric with parameters is known only with their values.

    >>> known_metric("neg_mean_squared_error").name, known_metric("neg_mean_squared_error").high
    ('neg_mse', 0)
    >>> known_metric("pinball:quantile=0.9").higher_is_better, known_metric("cost")
    (False, None)
    """
    usual, is_negated = _usual_name(name.partition(":")[0], _SPELLINGS)
    if usual is None or (usual in WITH_PARAMETERS) != (":" in name):
        return None
    if usual in _NAMED_ONLY:
        return negated(_NAMED_ONLY[usual]) if is_negated else _NAMED_ONLY[usual]
    try:
        return builtin_metric(name)
    except InputError:
        return None


def builtin_metric(text: str) -> Metric:
    """The metric to score predictions with, from text such as ``auc`` or ``pinball:quantile=0.9``."""
    use, params = parse_metric(text)
    usual, is_negated = _usual_name(use, _SPELLINGS | _SHORT_SPELLINGS)
    if usual in WITH_PARAMETERS:
        metric = WITH_PARAMETERS[usual](usual, params)
    elif usual not in _COMPUTED:
        raise InputError(_unknown(use))
    elif params:
        raise InputError(f"{use} takes no parameters. Leave them out, or use a function of your own.")
    else:
        metric = _COMPUTED[usual]
    return negated(metric) if is_negated else metric


def _usual_name(name: str, spellings: dict[str, str]) -> tuple[str | None, bool]:
    """The name that reports use, and whether ``neg_`` came before it."""
    plain = re.sub(r"[\s_-]", "", name.casefold())
    if plain in spellings:
        return spellings[plain], False
    return spellings.get(plain.removeprefix("neg")), True


def _unknown(name: str) -> str:
    offered = suggest(name.removeprefix("neg_"), [*WITH_PARAMETERS, *_COMPUTED])
    return f'There is no metric "{name}". {offered} For a function of your own, write file.py:name.'
