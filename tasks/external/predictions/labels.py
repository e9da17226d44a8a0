"""Match predicted labels to the true classes, and give a user's metric the labels as the user has them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from bakeoff.tasks.external.cells import numbers_first
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.messages import quoted
from bakeoff.tasks.model.rows import Prediction, Target
from bakeoff.tasks.tables.cells.cells import spelling_free

_YES = {"1", "true", "yes", "t", "y", "positive", "pos"}
_NO = {"0", "-1", "false", "no", "f", "n", "negative", "neg"}


class Classes:
    """The true classes in sorted order, and after them any labels that only predictors use."""

    def __init__(self, truth: Sequence[str], predicted: Iterable[set[str]]) -> None:
        """``truth`` has each true label once, the commonest first; ``predicted`` each predictor's labels."""
        spellings: dict[str, list[str]] = {}
        for label in truth:
            spellings.setdefault(spelling_free(label), []).append(label)
        used = list(predicted)
        # Where predictors tell "a" from "A" as the truth does, they are two classes, as in reading letters.
        apart = [
            labels
            for key, labels in spellings.items()
            if len(labels) > 1 and key.upper() != key and any(set(labels) <= each for each in used)
        ]
        names = [
            name for labels in spellings.values() for name in (labels if labels in apart else labels[:1])
        ]
        self.names = sorted(names, key=numbers_first)
        self.true_count = len(names)
        self.respelled: dict[str, str] = {}
        self.warnings = [
            f"{quoted(labels)} are kept as different classes. If they are one, spell it one way."
            for labels in apart[:1]
        ]
        self._exact = {name: at for at, name in enumerate(self.names)}
        self._loose = {spelling_free(name): at for name, at in self._exact.items()}
        yes = [at for key, at in self._loose.items() if key in _YES]
        no = [at for key, at in self._loose.items() if key in _NO]
        self.yes = yes[0] if len(yes) == len(no) == 1 and len(names) == 2 else None
        """The position of the "yes" class, where the two classes are a yes and a no."""

    def find(self, label: str, among: Iterable[str] = ()) -> int | None:
        """The position of the class that a label means. ``among`` are the labels of its column."""
        if label in self._exact:
            return self._exact[label]
        key = spelling_free(label)
        found = self._loose.get(key)
        if found is None and self.yes is not None and key in _YES | _NO:
            # Beside 0 and 1, a -1 is a third answer and not another word for 0.
            meaning = _YES if key in _YES else _NO
            rivals = {spelling_free(other) for other in among} & meaning
            found = None if "-1" in rivals and len(rivals) > 1 else self.yes if key in _YES else 1 - self.yes
        if found is not None:
            self.respelled[label] = self.names[found]
        return found

    def add(self, label: str) -> int:
        """The position of a label that no true class matches."""
        if spelling_free(label) not in self._loose:
            self._exact[label] = self._loose[spelling_free(label)] = len(self.names)
            self.names.append(label)
        return self._loose[spelling_free(label)]

    def is_true(self, label: str) -> bool:
        found = self.find(label)
        return found is not None and found < self.true_count


def with_labels(metric: Metric, texts: pd.Series, values: pd.Series) -> Metric:
    """``texts`` is the truth as text, indexed by position in ``values``."""
    first_rows = texts.drop_duplicates()
    labels: Mapping[str, Any] = dict(zip(first_rows, values.iloc[first_rows.index].tolist(), strict=True))
    are_words = any(isinstance(label, str) for label in labels.values())

    def own_label(name: Any) -> Any:
        if name in labels or are_words:
            return labels.get(name, name)
        number = pd.to_numeric(name, errors="coerce")
        return name if pd.isna(number) else number

    def score(target: Target, prediction: Prediction) -> float:
        return metric.score(replace(target, classes=tuple(map(own_label, target.classes))), prediction)

    return replace(metric, score=score)
