"""Gather the columns that belong to one predictor: its labels, its score and its class probabilities."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.predictions.labels import Classes
from bakeoff.tasks.tables.cells.text import words_of
from bakeoff.tasks.tables.table import Table

_PROBABILITY_WORDS = {"p", "prob", "probs", "proba", "probability", "probabilities"}
_SCORE_WORDS = _PROBABILITY_WORDS | {"score", "confidence", "conf"}
_PREDICTION_WORDS = {"pred", "preds", "predict", "prediction", "predictions", "predicted", "hat", "yhat"}
_LABEL_WORDS = _PREDICTION_WORDS | {"y", "label", "class", "response"}


@dataclass(frozen=True)
class OutputColumns:
    """Where one predictor's output is."""

    own: str | None = None
    """The column of its labels, numbers or scores."""
    by_class: Mapping[str, str] = field(default_factory=dict)
    """Its columns of probabilities, by class."""
    score: str | None = None
    """A column of scores beside the labels in ``own``."""

    def all(self) -> list[str]:
        return [name for name in (self.own, self.score, *self.by_class.values()) if name is not None]

    @property
    def score_is_confidence(self) -> bool:
        """Whether ``score`` is the probability of the predicted label, as PyCaret's prediction_score is."""
        words = words_of(self.score or "")
        return words == ["prediction", "score"] or words[-1:] in (["confidence"], ["conf"])


def gather(
    table: Table, names: Sequence[str], classes: Classes, apart: Collection[str]
) -> dict[str, OutputColumns]:
    """These columns by predictor. The user named those in ``apart`` as predictors of their own."""
    found = _by_colon(table, names, classes)
    lone = [name for name, columns in found.items() if not columns.by_class]
    numeric = [name for name in lone if name not in apart and holds_numbers(table, name)]

    def label_column(like: str) -> str | None:
        same = [name for name in lone if name in found and _owner(name) == _owner(like)]
        same = [
            name
            for name in same
            if found[name] == OutputColumns(name) and _holds_labels(table, name, classes)
        ]
        return same[0] if len(same) == 1 else None

    for prefix, by_class in _by_prefix(table, numeric, classes).items():
        for name in by_class.values():
            del found[name]
        labels = label_column(prefix)
        alone = next(iter(by_class.values())) if len(by_class) == 1 else prefix or "probabilities"
        found[labels or (f"{alone} (probabilities)" if alone in found else alone)] = OutputColumns(
            labels, by_class
        )
    for name in numeric:
        is_score = name in found and _SCORE_WORDS.intersection(words_of(name)[-1:])
        if is_score and (labels := label_column(name)) and labels != name:
            found[labels] = replace(found[labels], score=name)
            del found[name]
    return found


def is_named_as_output(name: str) -> bool:
    return bool((_PREDICTION_WORDS | _PROBABILITY_WORDS).intersection(words_of(name)) - {"p"})


def _owner(name: str) -> list[str]:
    """What is left of a name without words such as "pred": forest_pred and forest_proba have one owner."""
    return [word for word in words_of(name) if word not in _SCORE_WORDS | _LABEL_WORDS]


def _holds_labels(table: Table, name: str, classes: Classes) -> bool:
    shares = texts(table, name).value_counts(normalize=True).head(classes.true_count)
    return bool(sum(share for label, share in shares.items() if classes.is_true(str(label))) > 0.9)


def _by_colon(table: Table, names: Sequence[str], classes: Classes) -> dict[str, OutputColumns]:
    """``name:class`` columns are gathered where one of them names a true class."""
    parts = {name: [part.strip() for part in name.rsplit(":", 1)] for name in names if ":" in name}
    # A class may have a colon of its own.
    for name in parts:
        owner, label = (part.strip() for part in name.split(":", 1))
        parts[name] = [owner, label] if classes.is_true(label) else parts[name]
    owners = {owner for owner, label in parts.values() if classes.is_true(label)}
    parts = {
        name: found for name, found in parts.items() if found[0] in owners and holds_numbers(table, name)
    }
    return {
        owner: OutputColumns(
            owner if owner in names and owner not in parts else None,
            {label: name for name, (prefix, label) in parts.items() if prefix == owner},
        )
        for owner in dict.fromkeys(parts[name][0] if name in parts else name for name in names)
    }


def _by_prefix(table: Table, names: Sequence[str], classes: Classes) -> dict[str, dict[str, str]]:
    """Columns such as prob_cat and prob_dog, or cat and dog, by prefix and class.

    pred_0 and pred_1 could be two models, so those must be called probabilities or add up to 1.
    """
    families: dict[str, dict[str, str]] = {}
    for name in names:
        cuts = [
            ("", name),
            *((name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[_. ]", name)),
        ]
        cuts += re.findall(r"^(p|prob|proba)(\d+)$", name)
        if cut := next((cut for cut in cuts if classes.is_true(cut[1])), None):
            families.setdefault(cut[0], {})[cut[1]] = name

    def are_probabilities(prefix: str, columns: Collection[str]) -> bool:
        if len(columns) > 1:
            totals = sum(table.numbers(name) for name in columns)
            if np.mean(np.isclose(totals, 1, atol=0.05) | np.isclose(totals, 100, atol=5)) > 0.5:
                return True
        has_others = any(name.startswith(prefix) and name not in columns for name in names)
        names_words = not any(label.isdigit() for label in families[prefix])
        words = _PROBABILITY_WORDS | (_PREDICTION_WORDS if names_words else set())
        return bool(words.intersection(words_of(prefix))) and not has_others

    return {prefix: each for prefix, each in families.items() if are_probabilities(prefix, each.values())}
