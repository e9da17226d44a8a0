"""Make a learner's own cross-validation respect the groups and the time order of its training rows."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.preprocessing import TargetEncoder

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.learners.search import DEFAULT_FOLDS
from bakeoff.tasks.learners.wrappers import parts_of
from bakeoff.tasks.model.messages import FitWarning
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.split.inner import InnerFolds, RowOrder

MIN_SHARE_OF_COPIES = 0.05
"""Fewer copies of rows than this hardly affect tuning, so they alone do not change a learner's folds."""

# These need a prediction for every row, which training on the past alone cannot give.
_PREDICT_EVERY_ROW = (CalibratedClassifierCV, StackingClassifier, StackingRegressor, TargetEncoder)
_K_FOLDS = (model_selection.KFold, model_selection.StratifiedKFold)
_REPEATED = (model_selection.RepeatedKFold, model_selection.RepeatedStratifiedKFold)
_SHUFFLED = (model_selection.ShuffleSplit, model_selection.StratifiedShuffleSplit)


def rows_are_dependent(rows: Rows) -> bool:
    if rows.groups is not None or rows.times is not None:
        return True
    repeats = rows.repeats
    return repeats is not None and len(np.unique(repeats)) <= (1 - MIN_SHARE_OF_COPIES) * len(repeats)


def set_inner_splitters(estimator: Any, rows: Rows) -> None:
    """Replace the ``cv`` of the estimator, and of all that is nested in it, with an ``InnerSplitter``."""
    layouts = {len(rows): RowOrder.of(rows)}
    # One object may be nested in several places.
    parts = {id(part): part for part in parts_of(estimator) if _cross_validates(part)}
    for part in parts.values():
        part.cv = InnerSplitter(
            given=part.cv,
            layouts=layouts,
            has_classes=bool(rows.target.classes),
            tests_every_row=isinstance(part, _PREDICT_EVERY_ROW),
            has_nested=sum(map(_cross_validates, parts_of(part))) > 1,
        )
        # RidgeCV can keep these only from its own leave-one-out.
        if getattr(part, "store_cv_results", False):
            part.store_cv_results = False


def _cross_validates(part: Any) -> bool:
    if not hasattr(part, "fit") or not hasattr(part, "cv"):
        return False
    if hasattr(part.cv, "get_n_splits"):
        return True
    # Code other than scikit-learn's may use its cv as a number, and so cannot be given a splitter.
    rules = getattr(part, "_parameter_constraints", {}).get("cv", ())
    return "cv_object" in rules and (part.cv is None or isinstance(part.cv, Integral))


@dataclass(frozen=True, eq=False, repr=False)
class InnerSplitter:
    """A splitter that knows the groups and times of the rows, so that ``fit`` need not pass them on.

    scikit-learn's metadata routing does not reach every splitter (stacking is one that it misses). Instead,
    a splitter recognises its rows by their number: they are all the training rows, or those of a fold that
    an enclosing splitter made and recorded in ``layouts``.
    """

    given: Any
    """The ``cv`` that the learner had."""
    layouts: dict[int, RowOrder]
    """By number of rows. All the splitters of one learner share it."""
    has_classes: bool
    tests_every_row: bool
    has_nested: bool

    def __deepcopy__(self, memo: Any) -> "InnerSplitter":
        """Clones of the learner must share ``layouts`` too."""
        return self

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(np.empty(max(self.layouts)) if X is None else X, y)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[IntArray, IntArray]]:
        layout = self.layouts.get(X.shape[0] if hasattr(X, "shape") else len(X))
        folds = [] if layout is None else self._folds(layout, X, y)
        if layout is None or not folds:
            warnings.warn(
                "The learner's own cross-validation could not follow the groups or the time order, because "
                "the learner resamples its rows, or has too few groups or times. It used its own folds.",
                FitWarning,
                stacklevel=2,
            )
            folds = list(model_selection.check_cv(self.given, y, classifier=self.has_classes).split(X, y))
        elif self.has_nested:
            folds = [(self._recorded(layout, train), test) for train, test in folds]
        return iter(folds)

    def _folds(self, layout: RowOrder, X: Any, y: Any) -> InnerFolds:
        given, count = self.given, _number_of_folds(self.given)
        if count is None:
            return list(given.split(X, y, layout.groups if takes_groups(given) else None))
        labels = np.asarray(y) if self.has_classes and np.ndim(y) == 1 else None
        if layout.times is not None:
            folds = layout.block_folds(count) if self.tests_every_row else layout.forward_folds(count)
            usable = [fold for fold in folds if labels is None or len(np.unique(labels[fold[0]])) > 1]
            if usable and (len(usable) == len(folds) or not self.tests_every_row):
                return usable
        if type(given) in _SHUFFLED:
            sizes = {"test_size": given.test_size, "train_size": given.train_size}
            shares = {key: n / len(layout) if isinstance(n, Integral) else n for key, n in sizes.items()}
            splitter = model_selection.GroupShuffleSplit(count, random_state=given.random_state, **shares)
            return list(splitter.split(X, y, layout.groups))
        return layout.group_folds(count, labels)

    def _recorded(self, layout: RowOrder, train: IntArray) -> IntArray:
        """The training rows, less a few if another fold has as many rows but other groups or times."""
        of_training = layout.take(train)
        while not self.layouts.setdefault(len(train), of_training).equals(of_training):
            train = train[1:]
            of_training = layout.take(train)
        return train


def _number_of_folds(cv: Any) -> int | None:
    """Of a ``cv`` that takes the rows to be independent. None for any other, which is used as it is."""
    if cv is None or type(cv) is model_selection.LeaveOneOut:
        return DEFAULT_FOLDS
    if isinstance(cv, Integral):
        return int(cv)
    if type(cv) in _REPEATED:
        return int(cv.cvargs["n_splits"])
    return int(cv.n_splits) if type(cv) in _K_FOLDS + _SHUFFLED else None


def takes_groups(splitter: Any) -> bool:
    """scikit-learn's other splitters warn when they are given groups."""
    is_scikit_learns = type(splitter).__module__.startswith("sklearn.")
    return not is_scikit_learns or "groups" in splitter.get_metadata_routing().split.requests
