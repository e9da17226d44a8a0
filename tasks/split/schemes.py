"""The resampling schemes. One entry gives a scheme's name, its wording and its splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bakeoff.tasks.model.report import Design

SplitterName = Literal["random", "folds", "disjoint", "time_blocks", "holdout"]
"""A key of ``SPLITTERS`` in ``tasks/split``."""


@dataclass(frozen=True)
class Wording:
    """What a report calls a test: in a table, and in the paragraph on the method."""

    name: str
    description: str


CORRECTED_T = Wording(
    "corrected t-test",
    "the corrected resampled t-test (Nadeau and Bengio 2003), whose standard error, "
    "s * sqrt(1/k + n_test/n_train) over k splits, allows for the rows that splits share",
)
PAIRED_T = Wording("paired t-test", "the paired t-test")


@dataclass(frozen=True, kw_only=True)
class Scheme:
    name: str
    description: str
    """For the paragraph on the method. It may use ``{splits}`` and ``{folds}``."""
    t_test: Wording = CORRECTED_T
    splitter: SplitterName | None = None
    """None for a scheme that only results made elsewhere can have."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the user may change."""
    defaults_with_groups: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the user may not change."""
    keeps_time_order: bool = False
    can_stop_early: bool = False
    runs_in_rounds: bool = False
    """Whether the size of the data, and not the user, sets how many repeats there may be."""
    shares_rows: bool = True
    """Whether a row can be in more than one split."""
    has_blocks_in_time: bool = False
    judges_predictors: bool = False
    """One test set can only judge the predictors that were trained, and not their algorithms."""
    allows_tests: bool = True
    """With one score for each learner, a data set only counts in the comparison across data sets."""
    has_item_scores: bool = False


ADAPTIVE = Scheme(
    name="adaptive",
    description="three-fold cross-validation",
    splitter="folds",
    fixed={"folds": 3, "repeats": 10},
    can_stop_early=True,
    runs_in_rounds=True,
)
SUBSAMPLE = Scheme(
    name="subsample",
    description="{splits} random splits into training and test rows",
    splitter="random",
    defaults={"splits": 30, "test_size": 0.4},
    # Groups are few, and at 40% the corrected t-test names too many false winners among them.
    defaults_with_groups={"test_size": 0.5},
    can_stop_early=True,
)
KFOLD = Scheme(
    name="kfold",
    description="{folds}-fold cross-validation",
    splitter="folds",
    defaults={"folds": 10, "repeats": 1},
    can_stop_early=True,
)
FIVE_BY_TWO = Scheme(
    name="5x2",
    description="five repeats of two-fold cross-validation",
    splitter="folds",
    fixed={"folds": 2, "repeats": 5},
)
DISJOINT = Scheme(
    name="disjoint",
    description="{splits} pairs of training and test sets that share no row",
    shares_rows=False,
    t_test=PAIRED_T,
    splitter="disjoint",
    defaults={"splits": 10, "test_size": 0.4},
)
TIME = Scheme(
    name="time",
    description="{splits} blocks in time order, each tested after training on earlier rows",
    has_blocks_in_time=True,
    t_test=Wording(
        "t-test on time blocks", "a paired t-test on the k blocks, with the standard error s * sqrt(2/k)"
    ),
    splitter="time_blocks",
    defaults={"splits": 10, "test_size": 0.5},
    keeps_time_order=True,
)
HOLDOUT = Scheme(
    name="holdout",
    description="one set of held-out rows",
    judges_predictors=True,
    t_test=Wording("paired t-test on losses", "the paired t-test on the losses of single rows"),
    splitter="holdout",
    defaults={"test_size": 0.4},
    keeps_time_order=True,
)
ITEMS = Scheme(
    name="items",
    description="one set of test items",
    judges_predictors=True,
    t_test=Wording("paired t-test on items", "the paired t-test on the scores of single items"),
    has_item_scores=True,
)
SUMMARY = Scheme(
    name="summary", description="one score for each learner", allows_tests=False, t_test=PAIRED_T
)

SCHEMES = {
    scheme.name: scheme
    for scheme in (ADAPTIVE, SUBSAMPLE, KFOLD, FIVE_BY_TWO, DISJOINT, TIME, HOLDOUT, ITEMS, SUMMARY)
}


def scheme_named(name: str) -> Scheme:
    """For wording a stored report, which a later release with more schemes may have written."""
    return SCHEMES.get(name) or Scheme(name=name, description="{splits} splits")


def scheme_of(design: Design) -> Scheme:
    return scheme_named(design.scheme)


def scheme_of_results(
    holds: Literal["scores", "predictions", "items"],
    splits: int = 1,
    folds: int = 1,
    *,
    share_rows: bool = True,
    in_time_order: bool = False,
) -> Scheme:
    """The scheme behind results that were made elsewhere, from their splits and the folds of a repeat."""
    if in_time_order:
        return TIME
    if splits == 1:
        return {"scores": SUMMARY, "predictions": HOLDOUT, "items": ITEMS}[holds]
    if not share_rows:
        return DISJOINT
    if holds == "scores" and (folds, splits) == (2, 10):
        return FIVE_BY_TWO
    return KFOLD if folds > 1 else SUBSAMPLE


def cross_validation(folds: int) -> dict[str, Any]:
    """The options that scikit-learn's ``cv=folds`` stands for."""
    return {"scheme": KFOLD.name, "folds": folds}
