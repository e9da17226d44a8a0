"""All that the analysis reads: the fits and, where there are any, the rows and the fits' outputs on them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Literal

import pandas as pd
import pyarrow as pa

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Prediction, Rows

Status = Literal["ok", "error", "timeout", "crash", "skipped"]


@dataclass(frozen=True, kw_only=True)
class Score:
    """One row of the scores table: a data set, a learner, a split and a metric."""

    dataset: str
    learner: str
    scheme: str
    split: int
    repeat: int = 0
    fold: int = 0
    seed: str | None = None
    """Where learners were fitted under several seeds. Each seed has the same splits, under new numbers."""
    n_train: int | None = None
    n_test: int | None = None
    metric: str
    higher_is_better: bool
    score: float | None
    train_score: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    status: Status = "ok"
    error: str | None = None
    decides: bool = True
    """Whether this metric gives the data set's verdicts."""
    test_share: float | None = None
    """n_test / (n_train + n_test), for outside scores that do not give the two counts."""
    n_splits: int | None = None
    """How many splits were planned."""
    n_rows: int | None = None
    n_groups: int | None = None
    n_rarest: int | None = None
    """The rows of the rarest class."""
    stop_early: bool = False
    """Whether the run could stop fitting a learner whose verdicts were settled."""
    timing: str | None = None
    """The conditions that the fit was timed under. Run times are only tested where these agree."""
    data_key: str | None = None
    """The data set's fingerprint."""
    split_key: str | None = None
    """A hash of the split's rows."""
    sweep: str | None = None
    """The learner that this one is a value of, in a sweep."""
    sweep_parameter: str | None = None
    sweep_value: str | None = None
    chosen: str | None = None
    """For a tuned learner: a JSON object of the parameters that this fit chose, each value as text."""
    threshold: float | None = None


_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_ARROW_TYPES: dict[object, pa.DataType] = {
    str: _TEXT,
    str | None: _TEXT,
    Status: _TEXT,
    int: _WHOLE,
    int | None: _WHOLE,
    float | None: _REAL,
    bool: _FLAG,
}
SCORES_SCHEMA = pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in Score.__annotations__.items()])


def scores_table(scores: Iterable[Score]) -> pd.DataFrame:
    """The scores as a table, in the order given, which is the order of data sets, learners and metrics."""
    table: pd.DataFrame = pa.Table.from_pylist([vars(score) for score in scores], SCORES_SCHEMA).to_pandas()
    return table


def complete_scores(table: pa.Table) -> pd.DataFrame:
    """The scores table from one that an older or a newer release wrote.

    A column that it lacks gets its default, and one that this release does not know is left out.
    """
    defaults = {field.name: field.default for field in fields(Score) if field.default is not MISSING}
    columns = [
        table[name] if name in table.column_names else pa.repeat(pa.scalar(defaults[name], kind), len(table))
        for name, kind in zip(SCORES_SCHEMA.names, SCORES_SCHEMA.types, strict=True)
    ]
    scores: pd.DataFrame = pa.table(columns, schema=SCORES_SCHEMA).to_pandas()
    return scores


@dataclass(frozen=True, eq=False)
class Outputs:
    """One data set's per-row predictions, read a split at a time so that memory does not grow with splits."""

    rows: Rows
    tested: Callable[[int], IntArray]
    """A split's test rows, as positions in ``rows``."""
    predicted: Callable[[str, int], Prediction]
    """A learner's prediction for those rows, in their order. Only fits that finished have one."""
    are_scores: bool = False
    """Whether each prediction is the score of an item. There is then no truth."""
    own_values: dict[tuple[str, str, int], FloatArray] = field(default_factory=dict)
    """By metric, learner and split: each test row's part in the score of a user's own metric. The analysis
    fills this in and the run stores it, so that a later analysis does not need the metric's code.
    Other figures that need the code have names such as "resamples of profit"."""


@dataclass(frozen=True, eq=False)
class Evidence:
    fits: pd.DataFrame
    """A line for each fit and metric, as ``scores_table`` makes it."""
    outputs: Mapping[str, Outputs] = field(default_factory=dict)
    """By data set. Scores made elsewhere have none."""
    own_metrics: Mapping[str, Metric] = field(default_factory=dict)
    """The user's own metrics by name, while their code is at hand."""
    notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By data set: what was decided for the user on the way here."""
    warnings: tuple[str, ...] = ()
    run: str = ""
    seed: int | None = None
    """That of a stored run's splits."""
    reading: str = ""
    """For results made elsewhere: one line that says what was read, and what was set aside."""
    smaller: Mapping[int, "Evidence"] = field(default_factory=dict)
    """For the curve: the leaders' fits on a part of each training set, by what that was divided by."""
