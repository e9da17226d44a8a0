"""Columns of labels, probabilities or decision scores, read as predictions of classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.labels import Classes
from bakeoff.tasks.load.cells import as_text
from bakeoff.tasks.load.limits import MAX_CLASSES
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.metrics import METRICS, Metric
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.model.sample import Prediction, Target

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Columns:
    """Where one predictor's output is."""

    own: str | None = None
    """The column that bears its name."""
    by_class: Mapping[str, str] = field(default_factory=dict)
    """Its ``name:class`` columns, by class."""

    def all(self) -> list[str]:
        return [*([] if self.own is None else [self.own]), *self.by_class.values()]


class ClassReader:
    """Reads predictors of one truth column on the table's ``rows``, noting what it decides."""

    def __init__(
        self,
        table: Table,
        rows: IntArray,
        truth: str,
        predictors: Mapping[str, Columns],
        positive: str | None,
    ) -> None:
        self.table, self.rows, self.predictors = table, rows, predictors
        self.notes: list[str] = []
        own = [each.own for each in predictors.values() if each.own]
        worded = [set(texts(table, name).unique()) for name in own if table.kinds[name] != "number"]
        true_cells = texts(table, truth)[rows]
        commonest_first = true_cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        self.classes = Classes(commonest_first.index.tolist(), worded)
        self.warnings = self.classes.warnings
        self._truth = self._codes(true_cells, truth)
        self._named = None if positive is None else self._named_positive(positive)
        counts = np.bincount(self._truth)
        rarer = int(counts[1] <= counts[0]) if len(counts) == 2 else None
        self._positive = rarer if self._named is None else self._named

    def read(self, metrics: Sequence[Metric]) -> tuple[Target, dict[str, Prediction]]:
        own = [name for name, columns in self.predictors.items() if columns.own]
        scored = {
            name: self.table.numbers(name)[self.rows]
            for name in own
            if not self.predictors[name].by_class and self._is_score(name, metrics)
        }
        scored_class = self._scored_class(scored) if scored else 0
        labels = {
            name: self._codes(texts(self.table, name, keep_na=True)[self.rows], name)
            for name in own
            if name not in scored
        }
        for columns in self.predictors.values():
            for label in columns.by_class:
                self._position(label)
        predictions = {}
        for name, columns in self.predictors.items():
            if columns.by_class:
                chances = self._by_class(name, columns.by_class)
                predictions[name] = Prediction(labels.get(name, chances.argmax(axis=1)), chances)
            elif name in scored:
                predictions[name] = self._of_one_class(name, scored[name], scored_class, metrics)
            else:
                predictions[name] = Prediction(labels[name])
        if respelled := list(self.classes.respelled.items())[:3]:
            examples = ", ".join(f'"{label}" as "{name}"' for label, name in respelled)
            self.notes.append(f"Labels that differ only in spelling are read as one class: {examples}.")
        return Target(self._truth, tuple(self.classes.names), self._positive), predictions

    def _named_positive(self, label: str) -> int:
        found = self.classes.find(label.strip())
        if found is None:
            raise InputError(f'--positive: there is no class "{label}". {suggest(label, self.classes.names)}')
        if self.classes.true_count != 2:
            raise InputError(
                f"--positive is for two classes, and there are {self.classes.true_count}. Leave it out."
            )
        return found

    def _position(self, label: str, among: Sequence[str] = ()) -> int:
        found = self.classes.find(label, among)
        return self.classes.add(label) if found is None else found

    def _codes(self, cells: pd.Series, column: str) -> IntArray:
        codes, distinct = pd.factorize(cells, sort=True)
        labels, known = distinct.tolist(), self.classes.true_count
        few = labels if len(labels) <= 10 else []
        if len(labels) > known + MAX_CLASSES:
            raise InputError(
                f'{self.table.name}: "{column}" has {len(labels):,} labels for {known:,} classes. '
                "Leave it out with --predictors, or give --task regression."
            )
        positions = np.array([self._position(label, few) for label in labels], dtype=np.int64)
        strange = positions[codes] >= known
        if strange.any():
            unknown = quoted(label for label, at in zip(labels, positions, strict=True) if at >= known)
            found = (
                f'"{column}" has labels that the truth never has, on {strange.sum():,} of {len(cells):,} rows'
            )
            first = f"{unknown}; first on {self.table.place(int(self.rows[strange.argmax()]))}"
            # A class that is never named, beside a common label that is no class, is another coding.
            renamed = len(labels) <= known and strange.sum() >= max(3, 0.5 * len(cells) / known)
            if (known > 1 and (strange.mean() > 0.5 or renamed)) or strange.all():
                raise InputError(
                    f"{self.table.name}: {found} ({first}). The classes are "
                    f"{quoted(self.classes.names[:known])}. Write the labels as those, leave the column out "
                    "with --predictors, or give --task regression."
                )
            self.warnings.append(f"{found} ({first}). They count as wrong.")
        return np.asarray(positions[codes])

    def _is_score(self, column: str, metrics: Sequence[Metric]) -> bool:
        """Whether a lone column holds a probability or a decision score for one of two classes."""
        if self.classes.true_count != 2 or not holds_numbers(self.table, column):
            return False
        labels = self.table.labels(column).iloc[self.rows]
        ranks = any(metric.needs != "values" for metric in metrics)
        if labels.nunique() <= 2 and all(self.classes.is_true(as_text(label)) for label in labels.unique()):
            return ranks and bool(labels.isin([0, 1]).all())
        # A word among the labels is another answer; among scores it is a slip, and refused as one.
        if labels.dtype.kind not in "iuf" and labels.isin(self.classes.names).mean() > 0.5:
            return False
        return ranks or bool((self.table.numbers(column)[self.rows] % 1 != 0).any())

    def _scored_class(self, scored: Mapping[str, FloatArray]) -> int:
        """The class that lone columns of scores speak of. A guess that the scores belie is refused."""
        stated = self.classes.yes if self._named is None else self._named
        chosen = self._positive if stated is None else stated
        assert chosen is not None
        name, target = self.classes.names[chosen], Target(self._truth, (0, 1), chosen)
        leads = {
            column: METRICS["auc"].score(target, Prediction(self._truth, margins=np.c_[values, values])) - 0.5
            for column, values in scored.items()
        }
        telling = max(leads, key=lambda column: abs(leads[column]))
        # Three standard errors of the AUC of scores that know nothing.
        chance = 3 * np.sqrt((len(target) + 1) / (12 * target.class_counts().prod()))
        if stated is not None and leads[telling] < -chance and max(leads.values()) < chance:
            raise InputError(
                f'{self.table.name}: the numbers in "{telling}" are lower for the class "{name}", so they '
                "seem to be for the other class. Call each column NAME:CLASS, with the class that it is for. "
                "In Python, pass both columns of predict_proba."
            )
        if stated is None and leads[telling] < 0:
            raise InputError(
                f"{self.table.name} does not say which of {quoted(self.classes.names)} the numbers in "
                f'"{telling}" speak for. Name that class with --positive, or call the column NAME:CLASS.'
            )
        self.notes.append(
            f'The numbers in {quoted(scored)} speak for the class "{name}". --positive changes that.'
        )
        if backwards := [column for column, lead in leads.items() if lead < -0.25]:
            self.warnings.append(
                f'The numbers in {quoted(backwards)} are mostly lower for "{name}". If they speak for the '
                "other class, call the column NAME:CLASS."
            )
        return chosen

    def _of_one_class(
        self, column: str, values: FloatArray, chosen: int, metrics: Sequence[Metric]
    ) -> Prediction:
        both = np.zeros((len(values), len(self.classes.names)))
        if values.min() >= -_ROUNDING and values.max() <= 1 + _ROUNDING:
            both[:, chosen], both[:, 1 - chosen] = values.clip(0, 1), 1 - values.clip(0, 1)
            return Prediction(both.argmax(axis=1), both)
        outside = (values < 0) | (values > 1)
        only_ranked = bool(metrics) and all(metric.needs == "ranking" for metric in metrics)
        if not only_ranked and not (0.05 < (values < 0).mean() < 1 and np.abs(values).max() > 1):
            raise InputError(
                f"{self.table.name}, {self.table.place(int(self.rows[outside.argmax()]))}: "
                f'{values[outside.argmax()]:g} in "{column}" is neither a class nor a probability. '
                "Give --metric auc for scores that only rank, or leave the column out with --predictors."
            )
        self.notes.append(f'"{column}" is read as decision scores, which name the class above 0.')
        both[:, chosen], both[:, 1 - chosen] = values, -values
        return Prediction(both[:, :2].argmax(axis=1), margins=both)

    def _by_class(self, name: str, columns: Mapping[str, str]) -> FloatArray:
        chances = np.zeros((len(self.rows), len(self.classes.names)))
        given = [self._position(label) for label in columns]
        if len(set(given)) < len(given):
            raise InputError(f'{self.table.name}: "{name}" has two columns for one class. Keep one of them.')
        chances[:, given] = np.column_stack([self.table.numbers(own)[self.rows] for own in columns.values()])
        true_classes = self.classes.names[: self.classes.true_count]
        if len(true_classes) == 2 and given in ([0], [1]):
            chances[:, 1 - given[0]] = 1 - chances[:, given[0]]
        elif lacking := [label for at, label in enumerate(true_classes) if at not in given]:
            found = f'"{name}" has no column for the class {quoted(lacking)}'
            if max(given) >= len(true_classes) or not np.allclose(np.median(chances.sum(axis=1)), 1, 0, 0.02):
                raise InputError(
                    f"{self.table.name}: {found}, only for {quoted(columns)}. Give a column NAME:CLASS for "
                    "each class, spelled as in the truth."
                )
            self.warnings.append(f"{found}, and so gives it no chance.")
        totals = chances.sum(axis=1)
        whole = 100 if np.median(totals) > 50 else 1
        # Each may have been rounded to two decimals.
        tolerance = np.clip(0.005 * len(given), 0.02, 0.2) + _ROUNDING
        wrong = np.abs(totals / whole - 1) > tolerance
        wrong |= chances.min(axis=1) < -_ROUNDING
        if wrong.any():
            raise InputError(
                f"{self.table.name}, {self.table.place(int(self.rows[wrong.argmax()]))}: the chances of "
                f'"{name}" must lie from 0 to 1 and add up to 1, and are '
                f"{', '.join(f'{chance:g}' for chance in chances[wrong.argmax(), given[:10]])}. Mend the row."
            )
        return np.asarray(chances.clip(0) / totals[:, None])
