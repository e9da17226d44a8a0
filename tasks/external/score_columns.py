"""What each column of a scores table is for, told from its name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bakeoff.tasks.external.score_options import ScoresOptions
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.text import fold, words_of
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics import known_metric

UNNAMED_METRIC = "score"

# In lower case with the punctuation taken out. Of two columns for one role, the earlier name here has it.
_NAMES = {
    "dataset": "dataset task data problem",
    "learner": "learner model classifier framework algorithm method estimator regressor algo clf pipeline "
    "system wflow",
    "repeat": "repeat repetition rep replicate replication",
    "fold": "fold cvfold kfold",
    "split": "split resample cvsplit",
    "seed": "seed randomseed randomstate run trial iteration iter round",
    "metric": "metric measure scoring scorer",
    "n_train": "ntrain trainsize trainrows numtrain",
    "n_test": "ntest testsize testrows numtest",
    "status": "status",
    "fit_seconds": "fitseconds fittime traintime trainingtime",
}
_ENDINGS = ("name", "", "id", "number", "no", "num", "index", "idx")
_SCORE_WORDS = {"score", "result", "value", "estimate", "performance"}
_HELD_OUT_WORDS = {"test", "val", "valid", "validation", "cv", "oof", "mean", "avg", "percent", "pct"}
_SUMMARY = re.compile(
    r"(mean|average|avg|median|std|stdev|stddev|sd|se|sem|min|max|total|sum|overall|standarddeviation)"
    r"(rank|ranks|score|accuracy)?|rank|wins"
)
_NO_SCORES = re.compile(
    r"id|index|n|size|rows|notes?|comments?|remarks?|date|time|timestamp|seconds|duration|runtime"
    r"|(score|predict)(time|seconds)|(n|num)?(samples|instances|features|attributes|classes|rows)"
)


@dataclass(frozen=True)
class Roles:
    columns: dict[str, str]
    """By role."""
    others: list[str]
    """The columns that may hold scores, or names that were not recognised."""


def roles_of(table: Table, options: ScoresOptions) -> Roles:
    chosen = {
        role: table.column(name, f"--{role}-column")
        for role in ("dataset", "learner", "split", "repeat", "fold", "score")
        if (name := getattr(options, f"{role}_column")) is not None
    }
    if len(set(chosen.values())) < len(chosen):
        raise InputError(f"One column of {table.name} is named by two --...-column flags. Give each its own.")
    free = {name: fold(name) for name in table.kinds if name not in {*chosen.values(), *options.learners}}
    # In a wide table, "model" may head the scores of a learner of that name.
    free = {name: "" if _are_scores(table, name, spelling) else spelling for name, spelling in free.items()}
    for role, names in _NAMES.items():
        spellings = [name + ending for name in names.split() for ending in _ENDINGS]
        found = sorted(
            (name for name in free if free[name] in spellings), key=lambda n: spellings.index(free[n])
        )
        if found:
            chosen.setdefault(role, found[0])
        free = {name: spelling for name, spelling in free.items() if name not in found}
    others = [name for name in table.kinds if name in free or name in options.learners]
    return Roles(chosen, others)


def _are_scores(table: Table, name: str, spelling: str) -> bool:
    cells = table.frame[name]
    if spelling not in _NAMES["learner"].split() or cells.dtype.kind != "f":
        return False
    return not any(metric_named(other) for other in table.kinds)


def metric_named(name: str) -> str | None:
    """The metric of held-out scores that a column's name stands for: ``score`` where it is unspecific.

    >>> [metric_named(name) for name in ("Test Accuracy (%)", "result", "train_auc", "forest")]
    ['accuracy', 'score', None, None]
    """
    held_out = [word for word in words_of(name) if word not in _HELD_OUT_WORDS]
    specific = [word for word in held_out if word not in _SCORE_WORDS]
    if held_out and not specific:
        return UNNAMED_METRIC
    for kept in (
        words_of(name),
        words_of(name)[1:] if held_out != words_of(name) else [],
        held_out,
        specific,
    ):
        if metric := known_metric("".join(kept)):
            return metric.name
    return None


def learner_and_metric(name: str) -> tuple[str, str] | None:
    """The two parts of a column name that holds both.

    >>> learner_and_metric("random_forest_balanced_accuracy")
    ('random_forest', 'balanced_accuracy')
    """
    for gap in re.finditer(r"(?<=\S)[\s_~:./-]+", name):
        if metric := known_metric(name[gap.end() :]):
            return name[: gap.start()], metric.name
    return None


def numbered_split(name: str) -> str | None:
    """``fold`` or ``split``, for a name such as ``Fold 3``."""
    found = re.fullmatch(r"(?:cv)?(fold|split|run|seed|trial|rep|repeat|resample|cv)\d+", fold(name))
    return found and ("fold" if found[1] == "fold" else "split")


def is_summary(name: str) -> bool:
    """Whether a row or column of this name is worked out from the others."""
    return bool(_SUMMARY.fullmatch(fold(name)))


def summaries_among(labels: Iterable[str]) -> list[str]:
    """
    >>> summaries_among(["iris", "Mean", "SE"]), summaries_among(["NO", "SE", "DK"])
    (['Mean', 'SE'], [])
    """
    found = [label for label in labels if is_summary(label)]
    return found if any(len(label) > 3 or fold(label) == "avg" for label in found) else []


def is_no_score(name: str) -> bool:
    return is_summary(name) or bool(_NO_SCORES.fullmatch(fold(name)))
