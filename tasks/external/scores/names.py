"""What the name of a column of results says: its role, its metric, or that it holds no scores."""

import re

from bakeoff.tasks.external.roles import PREFIX
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.tables.cells.text import fold, words_of

UNNAMED_METRIC = "score"


ROLE_NAMES = {
    "dataset": "data problem corpus",
    "learner": "framework regressor algo clf pipeline",
    "variant": "",
    "session": "",
    "repeat": "replicate replication",
    "fold": "",
    "split": "split resample cvsplit",
    "seed": "seed randomseed randomstate run trial iteration iter round",
    "metric": "metric measure scoring scorer",
    "item": "question item doc example sample instance query qid",
    "n_train": "ntrain trainsize trainrows numtrain",
    "n_test": "ntest testsize testrows numtest",
    "fit_seconds": "fitseconds fittime traintime trainingtime",
    "status": "status state",
    "success": "success succeeded ok finished completed",
    "errors": "failed crashed exception traceback errormessage errormsg exitcode returncode",
}
"""The roles in a table of scores, with more names for them."""
_METRIC_SPELLINGS = {
    "auc": "roc areaunderroc weightedavgareaunderroc",
    "accuracy": "percentcorrect",
    "error": "percentincorrect classifce",
    "balanced_accuracy": "classifbacc balaccuracy",
    "precision": "prec irprecision ppv classifppv",
    "recall": "sens irrecall classiftpr",
    "specificity": "spec classiftnr truenegativerate",
    "f1": "fmeas fmeasure",
    "mcc": "matthewscorrelation",
    "average_precision": "areaunderprc",
    "median_absolute_error": "regrmedae",
    "kappa": "kap kappastatistic",
    "log_loss": "mnlogloss",
    "brier": "classifbbrier brierclass",
    "r2": "rsq rsqtrad",
}
_METRIC_OF_SPELLING = {name: metric for metric, names in _METRIC_SPELLINGS.items() for name in names.split()}

TRAINING_WORDS = frozenset(["train", "training"])
HELD_OUT_WORDS = ("test", "testing", "validation", "valid", "val", "dev", "eval", "cv", "oof")
_AVERAGE_WORDS = {"mean", "avg", "percent", "pct"}
_SCORE_WORDS = {"score", "result", "value", "estimate", "performance"}
_SPREAD = r"std|stdev|stddev|stderr|sd|se|sem|ci|standarddeviation"
_SUMMARY = re.compile(
    rf"(mean|average|avg|median|min|max|total|sum|overall|{_SPREAD})(rank|ranks|score|accuracy|acc)?|rank|wins|apparent"
)
# These patterns see the words of a name with a space between them.
_NO_SCORES = re.compile(
    r"id|index|n|date|notes?|comments?|remarks?|diff|difference|delta|gap|p|p ?value|(unnamed|level) \d+"
    r"|(n|num|#) (?!gram|beats|hits).+|(n|num)?(samples|instances|features|attributes|classes|rows)"
    rf"|(.+ )?({_SPREAD}|size|time|timestamp|seconds|sec|duration|runtime|epochs?|steps?|status|state)"
    r"|((sample|row|class|fold|abs) )?(weights?|residuals?|resid)"
)


def metric_named(name: str) -> str | None:
    """The metric of held-out scores that a name stands for, or ``score`` if it names no specific one.

    >>> [metric_named(name) for name in ("Test Accuracy (%)", "classif.ce", "result", "train_auc", "forest")]
    ['accuracy', 'error', 'score', None, None]
    """
    words = [word for word in words_of(PREFIX.sub("", name)) if word not in HELD_OUT_WORDS]
    specific = [word for word in words if word not in _AVERAGE_WORDS | _SCORE_WORDS]
    if not specific and _SCORE_WORDS & set(words):
        return UNNAMED_METRIC
    if specific[:1] in (["macro"], ["micro"], ["weighted"]):
        specific = specific[1:] + specific[:1]
    for spelling in (fold(name), "".join(words), "".join(specific)):
        if metric := known_metric(_METRIC_OF_SPELLING.get(spelling, spelling)):
            return metric.name
    return None


def says_percent(name: str) -> bool:
    return "%" in name or not {"percent", "pct"}.isdisjoint(words_of(name))


def owner_and_metric(name: str) -> tuple[str, str] | None:
    """The two parts of a name that holds a learner or a data set, and a metric.

    >>> owner_and_metric("random_forest_balanced_accuracy"), owner_and_metric("AUC (rf)")
    (('random_forest', 'balanced_accuracy'), ('rf', 'auc'))
    """
    if "~" in name:
        owner, _, metric = name.rpartition("~")
        return owner, metric_named(metric) or metric
    cuts = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"(?<=\S)[\s_:./(-]+", name)]
    for owner, rest in [*cuts, *((after.rstrip(")"), before) for before, after in reversed(cuts))]:
        if owner and (found := metric_named(rest)):
            return owner, found
    return None


def is_numbered_split(name: str) -> bool:
    """Whether this is a name such as ``Fold 3`` or ``Fold03.Rep2``."""
    return bool(re.fullmatch(r"((cv)?(fold|split|run|seed|trial|rep|repeat|resample|cv)\d+)+", fold(name)))


def is_summary(name: str) -> bool:
    """Whether a row or column of this name is computed from the others."""
    return bool(_SUMMARY.fullmatch(fold(name)))


def is_no_score(name: str) -> bool:
    """Whether the name is that of a summary, a size, a time, a weight, a setting or a training score."""
    words = words_of(name)
    of_metric = metric_named(" ".join(word for word in words if word not in TRAINING_WORDS))
    return bool(
        is_summary(name)
        or _NO_SCORES.fullmatch(" ".join(words))
        or name.startswith(("params.", "tags."))
        or (TRAINING_WORDS & set(words) and (of_metric or owner_and_metric(name)))
    )


def usual_name(metric: str) -> str:
    return metric_named(metric) or metric
