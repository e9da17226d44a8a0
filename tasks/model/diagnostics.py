"""The parts of a report that show why and where learners differ. None of them describes a single row."""

from pydantic import BaseModel

MAX_DATASETS_IN_FULL = 6
"""With more, a data set gets no diagnostics, and only its main plots."""


class Curve(BaseModel, frozen=True):
    """One learner's line in a plot. Each point stands for a bin of rows."""

    learner: str
    x: tuple[float, ...]
    y: tuple[float, ...]


class Confusion(BaseModel, frozen=True):
    learner: str
    shares: tuple[tuple[float, ...], ...]
    """True classes by predicted ones, as shares of the true class. A last column may hold all others."""


class RoundGap(BaseModel, frozen=True):
    """A difference and its interval, had the run stopped after so many rounds."""

    rounds: int
    difference: float
    interval: tuple[float, float]


class Narrowing(BaseModel, frozen=True):
    """a minus b as the rounds of the adaptive scheme came in."""

    a: str
    b: str
    steps: tuple[RoundGap, ...]


class Constant(BaseModel, frozen=True):
    """The best prediction that is the same for all rows."""

    score: float
    label: str | None
    """Its class, where the metric scores classes."""


class BetterThreshold(BaseModel, frozen=True):
    threshold: float
    gain: float
    """In the metric's units. It was measured on other rows than those that chose the threshold."""


class Diagnostics(BaseModel, frozen=True):
    """The leading learners' predictions, summed up. What does not apply is empty."""

    leaders: tuple[str, ...]
    """The best first. A baseline comes second, so that the first two are the pair that matters most."""
    rows: int
    """How many rows the curves and matrices are made from. Each counts once, with its weight."""
    positive: str | None = None
    positive_share: float | None = None
    roc: tuple[Curve, ...] = ()
    """x is the false positive rate, and y the true positive rate."""
    precision_recall: tuple[Curve, ...] = ()
    """x is the recall, and y the precision."""
    calibration: tuple[Curve, ...] = ()
    """x is the probability of the positive (or else the likeliest) class, and y how often it was true."""
    classes: tuple[str, ...] = ()
    """Those of the confusion matrices."""
    confusion: tuple[Confusion, ...] = ()
    error_by_target: tuple[Curve, ...] = ()
    """x is the percentile of the target, and y the mean absolute error."""
    narrowing: Narrowing | None = None
    constant: Constant | None = None
    """Only where the first leader is not shown to beat it."""
    threshold: BetterThreshold | None = None
    """Only where it would gain the first leader more than its gap to the second."""


class WinsAndGain(BaseModel, frozen=True):
    """One learner across data sets. The intervals come from a bootstrap over data sets."""

    learner: str
    win_rate: float
    """The share of its rivals that it beats, averaged over data sets. A tie counts as half."""
    win_rate_interval: tuple[float, float] | None = None
    gain: float | None = None
    """How much better than the reference it is, as a share of the reference's score, averaged likewise."""
    gain_interval: tuple[float, float] | None = None
    gain_datasets: int = 0
    """The data sets in ``gain``: those where both have a score, and the reference's is not 0."""
