"""The report: what ``report.json`` holds, and all that a renderer may read."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

from bakeoff.tasks.model.diagnostics import Diagnostics, WinsAndGain
from bakeoff.tasks.model.messages import NoteKind

FORMAT = 1

Verdict = Literal["a_better", "b_better", "equivalent", "tied", "inconclusive", "incomplete"]
Interval = tuple[float, float]


class ReportPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Figures(ReportPart):
    """One test's result. The JSON holds only the fields that the test set."""

    statistic: float | None = None
    df: float | None = None
    df_denominator: float | None = None
    standard_error: float | None = None
    p_value: float | None = None
    p_less: float | None = None
    p_greater: float | None = None
    smallest_p: float | None = None
    """For the sign test on splits: the p-value of winning on every split."""
    wins: int | None = None
    losses: int | None = None
    ties: int | None = None
    r_plus: float | None = None
    r_minus: float | None = None
    a_better: float | None = None
    equivalent: float | None = None
    b_better: float | None = None

    @model_serializer(mode="wrap")
    def _only_what_was_set(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if name in self.model_fields_set}


class Design(ReportPart):
    scheme: str
    splits: int
    n_train: int | None = None
    n_test: int | None = None
    test_share: float | None = None
    folds: int | None = None
    repeats: int | None = None
    groups: int | None = None
    periods: int | None = None
    """The distinct timestamps, for rows in time order."""
    stop_early: bool = False
    max_splits: int | None = None
    """The limit on ``splits``, which a run that stops early does not reach."""
    seeds: int | None = None
    """The most seeds that a learner has, if any has several. ``splits`` are then those of one seed."""


class Failure(ReportPart):
    """The fits of one learner that failed in one way."""

    status: str
    cause: str
    count: int


class Sweep(ReportPart):
    learner: str
    parameter: str
    value: str


class Chosen(ReportPart):
    """Parameters that a tuned learner chose, and in how many fits."""

    params: dict[str, str]
    fits: int


class Estimate(ReportPart):
    learner: str
    mean: float | None
    """Null where a fit failed."""
    mean_finished: float | None = None
    interval: Interval | None = None
    intervals: dict[str, Interval] = {}
    """On held-out rows: ``wald``, ``wilson`` and ``exact``; ``z`` and ``t``; or ``bootstrap``."""
    train_mean: float | None = None
    fit_seconds: float | None = None
    splits: int = 0
    """How many fits finished."""
    seeds: int | None = None
    """Under how many seeds, where the design has seeds."""
    failed: int = 0
    failures: tuple[Failure, ...] = ()
    scores: tuple[float | None, ...] = ()
    """By split; null where there is none."""
    sweep: Sweep | None = None
    chosen: tuple[Chosen, ...] = ()
    """For a tuned learner, commonest first."""
    threshold: float | None = None
    """The mean over its fits, if it has one."""


class Advice(ReportPart):
    """What would settle an inconclusive pair. All of it is an estimate."""

    detectable_gap: float | None
    """The smallest true gap that this design finds with 80% power."""
    more_splits_help: bool
    splits_needed: int | None = None
    rows_needed: int | None = None
    """Roughly the rows that would find a gap of ``gap`` with 80% power."""
    groups_needed: int | None = None
    periods_needed: int | None = None
    """For rows in time order: the timestamps that it would take."""
    seeds_needed: int | None = None
    """With ``rows_needed`` too, it takes both."""
    gap: float | None = None


class Comparison(ReportPart):
    a: str
    b: str
    difference: float | None
    interval: Interval | None
    p_value: float | None
    p_adjusted: float | None
    splits: int
    negligible: bool = False
    verdict: Verdict
    method: str
    """The key in ``tests`` of the test that decided; ``none`` where no test could."""
    tests: dict[str, Figures] = {}
    textbook_winner: bool = False
    """Whether the uncorrected t-test would have named a winner where the deciding test does not."""
    advice: Advice | None = None


class Choice(ReportPart):
    learner: str
    could_be_best: tuple[str, ...]
    """Best first. The true best is among them with a chance of 1 - alpha or more."""
    most_lost: float | None
    """How much better than ``learner`` the true best can be, at that confidence. Null where it is
    unknown, or would reach past a perfect score."""
    beats_baseline: bool | None = None
    """Whether ``learner`` is shown to be better than the baseline. Null with no baseline."""

    def against(self, baseline: str | None, pairs: "Sequence[Comparison | OverallComparison]") -> "Choice":
        is_better = None if baseline is None else beats(self.learner, baseline, pairs)
        return self.model_copy(update={"beats_baseline": is_better})

    @classmethod
    def of_verdicts(cls, order: Sequence[str], pairs: "Sequence[Comparison | OverallComparison]") -> "Choice":
        """The learners that no other beats. ``order`` has the best first."""
        beaten = {
            p.b if p.verdict == "a_better" else p.a for p in pairs if p.verdict in ("a_better", "b_better")
        }
        kept = [name for name in order if name not in beaten] or order
        return cls(learner=kept[0], could_be_best=tuple(kept), most_lost=None)


def beats(learner: str, rival: str | None, pairs: "Sequence[Comparison | OverallComparison]") -> bool:
    wins = {(learner, rival, "a_better"), (rival, learner, "b_better")}
    return any((pair.a, pair.b, pair.verdict) in wins for pair in pairs)


def leaders(ranked: Iterable[str], baseline: str | None) -> list[str]:
    """Best first, but a baseline comes second, so that the first two are the pair that matters most."""
    order = list(ranked)
    if baseline in order[1:]:
        order.insert(1, order.pop(order.index(baseline)))
    return order


class MetricResult(ReportPart):
    """Estimates and comparisons on one metric."""

    metric: str
    higher_is_better: bool
    margin: float | None
    estimates: tuple[Estimate, ...]
    comparisons: tuple[Comparison, ...]
    choice: Choice | None = None
    """Among the learners whose fits all finished."""

    @property
    def ranked(self) -> list[Estimate]:
        """Best first. Learners with a failed fit come last."""
        sign = -1 if self.higher_is_better else 1
        return sorted(self.estimates, key=lambda each: (each.mean is None, sign * (each.mean or 0)))

    @property
    def means(self) -> dict[str, float]:
        """Of the learners whose fits all finished, best first."""
        return {each.learner: each.mean for each in self.ranked if each.mean is not None}


class Segment(MetricResult):
    """The rows with one value of a column. Its verdicts hold together with those of all other segments."""

    column: str
    value: str
    rows: int


class TargetResult(MetricResult):
    """One of several targets. It shares alpha with the others, and with the segments."""

    name: str
    rows: int


class CurvePoint(MetricResult):
    """The two leaders, trained on so many rows. The intervals of the gap hold at all sizes together."""

    n_train: int


class Trend(ReportPart):
    """What more training rows did. Its two claims share alpha."""

    leader: str
    rival: str
    start: int
    """The training rows from which the change is measured, up to the full size."""
    change: float
    """Of the leader's lead, so that it is above 0 where the lead grew."""
    interval: Interval | None
    gap: Literal["growing", "shrinking", "steady", "unclear"]
    """It is steady where the change is shown to be within the margin."""
    more_rows_help: bool | None
    """Whether the last doubling helped the leader. Null where that is not shown either way."""


class DatasetResult(MetricResult):
    """One data set, on the metric that decides."""

    name: str
    rows: int | None
    design: Design
    other_metrics: tuple[MetricResult, ...] = ()
    segments: tuple[Segment, ...] = ()
    targets: tuple[TargetResult, ...] = ()
    curve: tuple[CurvePoint, ...] = ()
    """Smallest first."""
    trend: Trend | None = None
    cautions: tuple[str, ...] = ()
    """Limits on the verdicts, to be shown beside them. They are among the report's ``warnings`` too."""
    notes: tuple[str, ...] = ()
    diagnostics: Diagnostics | None = None


class Friedman(ReportPart):
    chi2: float
    chi2_uncorrected: float
    df: int
    p_value: float
    iman_davenport: Figures | None = None


class OverallComparison(ReportPart):
    a: str
    b: str
    p_value: float
    p_adjusted: float
    verdict: Verdict
    method: str
    tests: dict[str, Figures]
    tally: dict[Verdict, int] = {}
    """The pair's verdicts on the single data sets, counted."""


class Overall(ReportPart):
    datasets: int
    mean_ranks: dict[str, float]
    critical_difference: float | None
    friedman: Friedman | None
    comparisons: tuple[OverallComparison, ...]
    wins_and_gains: tuple[WinsAndGain, ...] = ()
    """Best mean rank first."""
    gain_over: str | None = None
    """The reference of the gains: the baseline, or else the learner with the best mean rank."""
    notes: tuple[str, ...] = ()
    choice: Choice | None = None
    """Among the learners that finished on some data set, if two or more did."""

    @property
    def by_mean_rank(self) -> list[str]:
        return sorted(self.mean_ranks, key=self.mean_ranks.__getitem__)

    def with_choice(self, results: Sequence[MetricResult], baseline: str | None) -> "Overall":
        finished = [name for name in self.by_mean_rank if any(name in result.means for result in results)]
        choice = Choice.of_verdicts(finished, self.comparisons) if len(finished) > 1 else None
        return self.model_copy(update={"choice": choice and choice.against(baseline, self.comparisons)})


class Reference(ReportPart):
    """One learner's scores on one data set in an earlier run, under the names that they had there."""

    run: str
    dataset: str
    learner: str


class GateCheck(ReportPart):
    """One learner against its baseline on one data set, at the gate's family-wise level."""

    dataset: str
    learner: str
    baseline: str
    """A learner, or the earlier run."""
    outcome: Literal["passed", "failed", "incomplete", "unpaired"]
    """``unpaired``: nothing could be compared, with or without pairing."""
    reason: str
    difference: float | None = None
    interval: Interval | None = None
    p_adjusted: float | None = None
    verdict: Verdict | None = None
    """The learner is ``a``, and its baseline is ``b``."""
    paired: bool | None = None
    """Whether both were scored on the same rows. Null where no test was made."""
    smallest_found: float | None = None
    """For an unpaired check: the smallest regression that would have failed it."""
    references: tuple[Reference, ...] = ()
    """The earlier scores, where the baseline is a run."""
    segment: str | None = None
    """Such as ``region = north``, where the check is within a segment."""


class Gate(ReportPart):
    passed: bool
    rule: Literal["fail_if_worse", "fail_unless_as_good"]
    reason: str
    failures: tuple[GateCheck, ...] = ()
    checks: tuple[GateCheck, ...] = ()


class AgainstRun(ReportPart):
    """Each learner (``a``) against its earlier self (``b``) on one data set."""

    dataset: str
    run: str
    comparisons: tuple[Comparison, ...] = ()
    unpaired: str | None = None
    """Why some or all of the learners could not be compared."""


class FitTotals(ReportPart):
    total: int = 0
    computed: int = 0
    reused: int = 0
    failed: int = 0
    """Those among ``total`` that did not finish, skipped ones included."""
    skipped: int = 0
    saved: int = 0
    """Planned fits that stopping early made needless. They are not in ``total``."""


class Provenance(ReportPart):
    """What it takes to repeat a run. Credentials are hidden."""

    started: str = ""
    """ISO 8601, in UTC."""
    command: str = ""
    """``run``, ``scores`` or ``predictions``."""
    seed: int | None = None
    config: dict[str, Any] = {}
    data: dict[str, str] = {}
    """Fingerprints by data set."""
    learners: dict[str, str] = {}
    """Fingerprints of parameters and code, by learner."""
    versions: dict[str, str] = {}


class ReportData(ReportPart):
    format: int = FORMAT
    name: str
    run: str = ""
    reading: str = ""
    """For results made elsewhere: what was read, and what was set aside."""
    alpha: float
    baseline: str | None = None
    datasets: tuple[DatasetResult, ...]
    overall: Overall | None = None
    fits: FitTotals = FitTotals()
    gate: Gate | None = None
    against_run: tuple[AgainstRun, ...] = ()
    warnings: tuple[str, ...] = ()
    warning_kinds: dict[str, NoteKind] = {}
    """Of the warnings that are shown in a place of their own."""
    files: dict[str, str] = {}
    provenance: Provenance = Provenance()


class FailedRun(ReportPart):
    """One that ended without a report."""

    format: int = FORMAT
    ended: str
    cause: str
    """With cells and secrets hidden."""
