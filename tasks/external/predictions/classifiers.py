"""Columns of labels, probabilities or decision scores, read as predictions of classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.parts import TablePart
from bakeoff.tasks.external.predictions.labels import Classes
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.metrics import METRICS, Metric
from bakeoff.tasks.model.messages import InputError, option, quoted, suggest
from bakeoff.tasks.model.rows import Prediction, Target
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.limits import MAX_CLASSES

MAX_TYPO_SHARE = 0.02
_ROUNDING = 1e-6


class ClassReader:
    """Reads the truth and each predictor's output as classes, and notes what it decides."""

    def __init__(
        self,
        truth: TablePart,
        column: str,
        outputs: Mapping[str, tuple[TablePart, OutputColumns]],
        positive: str | None,
    ) -> None:
        self._true_part, self._true_column, self._outputs = truth, column, outputs
        self.notes: list[str] = []
        worded = [
            set(part.texts(columns.own).unique())
            for part, columns in outputs.values()
            if columns.own and part.table.kinds[columns.own] != "number"
        ]
        true_cells = truth.texts(column)
        commonest_first = true_cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        self.classes = Classes(commonest_first.index.tolist(), worded)
        self.warnings = self.classes.warnings
        self._truth = self._codes(truth, true_cells, column)
        self._named = None if positive is None else self._named_positive(positive)
        counts = np.bincount(self._truth)
        rarer = int(counts[1] <= counts[0]) if len(counts) == 2 else None
        self._positive = rarer if self._named is None else self._named

    def read(self, metrics: Sequence[Metric]) -> tuple[Target, dict[str, Prediction]]:
        needs_scores = any(metric.needs != "values" for metric in metrics)
        labels: dict[str, IntArray] = {}
        scored: dict[str, FloatArray] = {}
        for name, (part, columns) in self._outputs.items():
            if columns.own and not columns.by_class and not columns.score:
                if self._is_score(part, columns.own, needs_scores):
                    scored[name] = part.table.numbers(columns.own)[part.rows]
                    continue
            elif columns.score and needs_scores and not columns.score_is_confidence and self._is_binary:
                scored[name] = part.table.numbers(columns.score)[part.rows]
            if columns.own:
                cells = texts(part.table, columns.own, keep_na=True).iloc[part.rows]
                labels[name] = self._codes(part, cells, columns.own)
            for label in columns.by_class:
                self._position(label)
        scored_class = self._scored_class(scored) if scored else 0
        predictions = {}
        for name, (part, columns) in self._outputs.items():
            if columns.by_class:
                chances = self._by_class(part, name, columns.by_class)
                found = Prediction(chances.argmax(axis=1), chances)
            elif name in scored:
                found = self._of_one_class(part, name, scored[name], scored_class, metrics)
            elif columns.score and needs_scores and self._is_binary:
                confidence = part.table.numbers(columns.score)[part.rows]
                of_second = np.where(labels[name] == 1, confidence, 1 - confidence)
                found = self._of_one_class(part, name, of_second, 1, metrics)
            else:
                found = Prediction(labels[name])
            predictions[name] = replace(found, values=labels.get(name, found.values))
        if respelled := list(self.classes.respelled.items())[:3]:
            examples = ", ".join(f'"{label}" as "{name}"' for label, name in respelled)
            self.notes.append(f"Labels that differ only in spelling are read as one class: {examples}.")
        return Target(self._truth, tuple(self.classes.names), self._positive), predictions

    @property
    def _is_binary(self) -> bool:
        return self.classes.true_count == 2

    def _named_positive(self, label: str) -> int:
        found = self.classes.find(label.strip())
        if found is None:
            raise InputError(
                f'{option("positive")}: there is no class "{label}". {suggest(label, self.classes.names)}'
            )
        if self.classes.true_count != 2:
            raise InputError(
                f"{option('positive')} is for two classes, and there are {self.classes.true_count}. Leave it "
                "out."
            )
        return found

    def _position(self, label: str, among: Sequence[str] = ()) -> int:
        found = self.classes.find(label, among)
        return self.classes.add(label) if found is None else found

    def _codes(self, part: TablePart, cells: pd.Series, column: str) -> IntArray:
        codes, distinct = pd.factorize(cells, sort=True)
        labels, known = distinct.tolist(), self.classes.true_count
        few = labels if len(labels) <= 10 else []
        if len(labels) > known + MAX_CLASSES:
            raise InputError(
                f'{part.table.name}: "{column}" has {len(labels):,} labels for {known:,} classes. Leave it '
                f"out with {option('predictors')}, or give {option('task', 'regression')}."
            )
        positions = np.array([self._position(label, few) for label in labels], dtype=np.int64)
        strange = positions[codes] >= known
        if strange.any():
            unknown = quoted(label for label, at in zip(labels, positions, strict=True) if at >= known)
            found = (
                f'"{column}" has labels that the truth never has, on {strange.sum():,} of {len(cells):,} rows'
            )
            first = f"{unknown}; first on {part.table.place(int(part.rows[strange.argmax()]))}"
            # If a class is never predicted and an unknown label is common, the coding differs.
            renamed = len(labels) <= known and strange.sum() >= max(3, 0.5 * len(cells) / known)
            if (known > 1 and (strange.mean() > 0.5 or renamed)) or strange.all():
                raise InputError(
                    f"{part.table.name}: {found} ({first}). The classes are "
                    f"{quoted(self.classes.names[:known])}. Write the labels as those, leave the column out "
                    f"with {option('predictors')}, or give {option('task', 'regression')}."
                )
            self.warnings.append(f"{found} ({first}). They count as wrong.")
        return np.asarray(positions[codes])

    def _is_score(self, part: TablePart, column: str, needs_scores: bool) -> bool:
        """Whether a single column holds a probability or a decision score for one of two classes."""
        if not holds_numbers(part.table, column):
            return False
        labels = part.table.labels(column).iloc[part.rows]
        if not self._is_binary:
            if labels.dtype.kind == "f" and labels.between(0, 1).all():
                self._explain_class_count(column)
            return False
        if labels.nunique() <= 2 and all(self.classes.is_true(as_text(label)) for label in labels.unique()):
            return needs_scores and bool(labels.isin([0, 1]).all())
        # A word among labels is a wrong answer. Among scores it is a typing mistake, and is refused.
        if labels.dtype.kind not in "iuf" and labels.isin(self.classes.names).mean() > 0.5:
            return False
        return needs_scores or bool((part.table.numbers(column)[part.rows] % 1 != 0).any())

    def _explain_class_count(self, column: str) -> None:
        """One column of probabilities needs two classes. Say so where the truth is the likely cause."""
        truth, names, counts = self._true_part, self.classes.names, np.bincount(self._truth)
        if len(counts) == 1:
            raise InputError(
                f'{truth.table.name}: "{self._true_column}" has only one class, "{names[0]}", so the '
                f'probabilities in "{column}" cannot be judged. Give rows of both classes.'
            )
        common = np.argsort(-counts)[:2]
        odd = np.flatnonzero(~np.isin(self._truth, common))
        if len(odd) <= max(1, MAX_TYPO_SHARE * len(self._truth)):
            raise InputError(
                f'{truth.place(int(odd[0]))}: "{self._true_column}" is "{names[self._truth[odd[0]]]}", but '
                f'nearly all rows have {quoted(names[at] for at in common)}, and "{column}" has '
                "probabilities for two classes. Correct the cell, or give a column NAME:CLASS for each class."
            )

    def _scored_class(self, scored: Mapping[str, FloatArray]) -> int:
        """The class that single columns of scores are for. It is refused if they point the other way."""
        stated = self.classes.yes if self._named is None else self._named
        chosen = self._positive if stated is None else stated
        assert chosen is not None
        file = self._true_part.table.name
        name, target = self.classes.names[chosen], Target(self._truth, (0, 1), chosen)
        leads = {
            column: METRICS["auc"].score(target, Prediction(self._truth, margins=np.c_[values, values])) - 0.5
            for column, values in scored.items()
        }
        strongest = max(leads, key=lambda column: abs(leads[column]))
        # Three standard errors of the AUC of random scores.
        chance = 3 * np.sqrt((len(target) + 1) / (12 * target.class_counts().prod()))
        if stated is not None and leads[strongest] < -chance and max(leads.values()) < chance:
            raise InputError(
                f'{file}: the numbers in "{strongest}" are lower for the class "{name}", so they '
                "seem to be for the other class. Call each column NAME:CLASS, with the class that it is for. "
                "In Python, pass both columns of predict_proba."
            )
        if stated is None and leads[strongest] < 0:
            raise InputError(
                f'{file} does not say which of {quoted(self.classes.names)} the numbers in "{strongest}" are '
                f"for. Name that class with {option('positive')}, or call the column NAME:CLASS."
            )
        self.notes.append(
            f'The numbers in {quoted(scored)} are for the class "{name}". {option("positive")} changes that.'
        )
        if backwards := [column for column, lead in leads.items() if lead < -0.25]:
            self.warnings.append(
                f'The numbers in {quoted(backwards)} are mostly lower for "{name}". If they are for the '
                "other class, call the column NAME:CLASS."
            )
        return chosen

    def _of_one_class(
        self, part: TablePart, column: str, values: FloatArray, chosen: int, metrics: Sequence[Metric]
    ) -> Prediction:
        both = np.zeros((len(values), len(self.classes.names)))
        if values.min() >= -_ROUNDING and values.max() <= 1 + _ROUNDING:
            both[:, chosen], both[:, 1 - chosen] = values.clip(0, 1), 1 - values.clip(0, 1)
            return Prediction(both.argmax(axis=1), both)
        outside = (values < 0) | (values > 1)
        only_ranked = bool(metrics) and all(metric.needs == "ranking" for metric in metrics)
        if not only_ranked and not (0.05 < (values < 0).mean() < 1 and np.abs(values).max() > 1):
            raise InputError(
                f"{part.table.name}, {part.table.place(int(part.rows[outside.argmax()]))}: "
                f'{values[outside.argmax()]:g} in "{column}" is neither a class nor a probability. Give '
                f"{option('metric', 'auc')} for scores that only rank, or leave the column out with "
                f"{option('predictors')}."
            )
        self.notes.append(f'"{column}" is read as decision scores, which name the class above 0.')
        both[:, chosen], both[:, 1 - chosen] = values, -values
        return Prediction(both[:, :2].argmax(axis=1), margins=both)

    def _by_class(self, part: TablePart, name: str, columns: Mapping[str, str]) -> FloatArray:
        chances = np.zeros((len(part.rows), len(self.classes.names)))
        given = [self._position(label) for label in columns]
        if len(set(given)) < len(given):
            raise InputError(f'{part.table.name}: "{name}" has two columns for one class. Keep one of them.')
        chances[:, given] = np.column_stack(
            [part.table.numbers(column)[part.rows] for column in columns.values()]
        )
        true_classes = self.classes.names[: self.classes.true_count]
        if len(true_classes) == 2 and given in ([0], [1]):
            chances[:, 1 - given[0]] = 1 - chances[:, given[0]]
        elif lacking := [label for at, label in enumerate(true_classes) if at not in given]:
            found = f'"{name}" has no column for the class {quoted(lacking)}'
            if max(given) >= len(true_classes) or not np.allclose(np.median(chances.sum(axis=1)), 1, 0, 0.02):
                raise InputError(
                    f"{part.table.name}: {found}, only for {quoted(columns)}. Give a column NAME:CLASS for "
                    "each class, spelled as in the truth."
                )
            self.warnings.append(f"{found}, so its probability is 0.")
        totals = chances.sum(axis=1)
        whole = 100 if np.median(totals) > 50 else 1
        # Each may have been rounded to two decimals.
        tolerance = np.clip(0.005 * len(given), 0.02, 0.2) + _ROUNDING
        wrong = np.abs(totals / whole - 1) > tolerance
        wrong |= chances.min(axis=1) < -_ROUNDING
        if wrong.any():
            raise InputError(
                f"{part.table.name}, {part.table.place(int(part.rows[wrong.argmax()]))}: the chances of "
                f'"{name}" must lie from 0 to 1 and add up to 1, and are '
                f"{', '.join(f'{chance:g}' for chance in chances[wrong.argmax(), given[:10]])}. Fix the row."
            )
        return np.asarray(chances.clip(0) / totals[:, None])
