"""The report's tables as finished text, for any format to lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.digits import ABSENT
from bakeoff.tasks.model.report import (
    Comparison,
    DatasetResult,
    Estimate,
    Figures,
    MetricResult,
    Report,
)
from bakeoff.tasks.report import wording
from bakeoff.tasks.report.answers import leading_pairs, ranked
from bakeoff.tasks.report.labels import short

_INTERVAL_NAMES = {"wald": "Wald", "wilson": "Wilson", "exact": "Exact", "bootstrap": "Bootstrap"}


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    numeric: bool = True


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def least_width(self) -> int:
        """Roughly how many characters wide it must be, if text may wrap and numbers may not."""
        return sum(2 + (max(map(len, c.cells), default=0) if c.numeric else 12) for c in self.columns)


def filled_table(title: str, columns: Sequence[Column], note: str = "") -> Table:
    """A table without the columns that have nothing to show."""
    return Table(title, [c for c in columns if any(cell != ABSENT for cell in c.cells)], note)


def score_cell(estimate: Estimate, places: int) -> str:
    if estimate.mean is None:
        return "incomplete"
    return digits.number(estimate.mean, digits.own_places(estimate, places))


def estimates(result: MetricResult, alpha: float, noun: str = "learner") -> Table:
    order, places = ranked(result), digits.score_places(result.estimates)
    whole = [(e if e.mean is not None else None, digits.own_places(e, places)) for e in order]
    uneven = len({e.splits for e, _ in whole if e}) > 1
    unfinished = [
        f"{e.learner} finished {e.splits} of {e.splits + e.failed} fits, with a mean of "
        f"{digits.number(e.mean_finished, places)} on those alone."
        for e in order
        if e.mean is None and e.mean_finished is not None
    ]
    columns = [
        Column(noun.capitalize(), [e.learner for e in order], numeric=False),
        Column(f"Test {result.metric}", [score_cell(e, places) for e in order]),
        Column(wording.level(alpha), [digits.span(e.interval if e else None, own) for e, own in whole]),
        Column("Training", [digits.number(e.train_mean if e else None, own) for e, own in whole]),
        Column("Fit seconds", [digits.seconds(e.fit_seconds) for e in order]),
        Column("Splits", [str(e.splits) if e and uneven else ABSENT for e, _ in whole]),
    ]
    title = f"Scores: {result.metric}, {wording.direction(result.higher_is_better)}"
    return filled_table(title, columns, " ".join(unfinished))


def intervals(result: MetricResult, alpha: float) -> Table:
    """On held-out rows, each kind of interval side by side."""
    order, places = [e for e in ranked(result) if e.intervals], digits.score_places(result.estimates)
    kinds = dict.fromkeys(kind for estimate in order for kind in estimate.intervals)
    columns = [
        Column(_INTERVAL_NAMES.get(kind, kind), [digits.span(e.intervals.get(kind), places) for e in order])
        for kind in kinds
    ]
    note = (
        "Wald's is too narrow on few rows or near 0 and 1; exact is Clopper-Pearson."
        if "wald" in kinds
        else ""
    )
    names = Column("Predictor", [e.learner for e in order], numeric=False)
    return filled_table(f"{wording.level(alpha)}s for {result.metric}, by method", [names, *columns], note)


def _difference_columns(pairs: Sequence[Comparison], alpha: float) -> list[Column]:
    textbook = [pair.tests.get("t_uncorrected") for pair in pairs]
    varied = len({pair.splits for pair in pairs}) > 1 or any(p.verdict == "incomplete" for p in pairs)
    return [
        Column("Difference", [digits.number(p.difference, digits.gap_places(p)) for p in pairs]),
        Column(wording.level(alpha), [digits.span(p.interval, digits.gap_places(p)) for p in pairs]),
        Column("Adjusted p" if len(pairs) > 1 else "p", [digits.p_value(p.p_adjusted, alpha) for p in pairs]),
        Column("Uncorrected p", [digits.p_value(test.p_value if test else None, alpha) for test in textbook]),
        Column("Splits", [str(pair.splits) if varied else ABSENT for pair in pairs]),
    ]


def pair_columns(pairs: Sequence[wording.Pair]) -> list[Column]:
    return [
        Column("Pair", [f"{pair.a} vs {pair.b}" for pair in pairs], numeric=False),
        Column("Verdict", [wording.pair_label(pair) for pair in pairs], numeric=False),
    ]


def comparisons(result: MetricResult, alpha: float) -> Table:
    pairs = result.comparisons
    notes = [f"A difference is the first one's {result.metric} minus the second's."]
    if result.margin:
        notes.append(f"Below the margin of {digits.rough(result.margin, 3)} it does not matter.")
    if len(pairs) > 1:
        notes.append(f"The intervals hold for all {len(pairs)} pairs at once.")
    if any("t_uncorrected" in pair.tests for pair in pairs):
        notes.append("The uncorrected p is the textbook t-test's, and decides nothing.")
    columns = [*pair_columns(pairs), *_difference_columns(pairs, alpha)]
    return filled_table(f"Verdicts on {result.metric}", columns, " ".join(notes))


def tests(pairs: Sequence[wording.Pair], alpha: float, scheme: str = "") -> Table:
    """Every test of every pair, whether or not it decided."""
    found = [(pair, key, figures) for pair in pairs for key, figures in pair.tests.items()]
    names = [
        wording.name_of_test(key, scheme) + (" (decides)" if key == p.method else "") for p, key, _ in found
    ]
    columns = [
        Column("Pair", [f"{p.a} vs {p.b}" if len(pairs) > 1 else ABSENT for p, _, _ in found], numeric=False),
        Column("Test", names, numeric=False),
        Column("Result", [_figures(figures, pair) for pair, _, figures in found], numeric=False),
        Column("Two-sided p", [digits.p_value(f.p_value, alpha) for _, _, f in found]),
        Column("p, less", [digits.p_value(f.p_less, alpha) for _, _, f in found]),
        Column("p, greater", [digits.p_value(f.p_greater, alpha) for _, _, f in found]),
    ]
    first = pairs[0].a if len(pairs) == 1 else "the first of the pair"
    note = f"Wins are those of {first}. These p-values are not adjusted for the number of pairs."
    if any(figures.p_less is not None for _, _, figures in found):
        note += " The one-sided ones ask whether the difference is less, or greater, than zero."
    if any("bayes" in pair.tests for pair in pairs):
        note += " The Bayesian probabilities count a gap within the margin as equivalent, and decide nothing."
    return filled_table("All tests", columns, note)


def _figures(test: Figures, pair: wording.Pair) -> str:
    freedom = " and ".join(f"{df:g}" for df in (test.df, test.df_denominator) if df is not None)
    counts = {"won": test.wins, "lost": test.losses, "tied": test.ties}
    ranks = {"R+": test.r_plus, "R-": test.r_minus}
    chances = {
        f"{pair.a} better": test.a_better,
        "equivalent": test.equivalent,
        f"{pair.b} better": test.b_better,
    }
    parts = [
        "" if test.statistic is None else f"statistic {digits.number(test.statistic, 2)}",
        freedom and f"df {freedom}",
        *(f"{name} {count:,}" for name, count in counts.items() if count is not None),
        *(f"{name} {total:g}" for name, total in ranks.items() if total is not None),
        *(f"{name} {digits.chance(chance)}" for name, chance in chances.items() if chance is not None),
    ]
    return ", ".join(filter(None, parts)) or ABSENT


def advice(result: DatasetResult) -> Table:
    found = [(pair, pair.advice) for pair in result.comparisons if pair.advice]
    helps = [f"help, up to {a.splits_needed}" if a.splits_needed else "help" for _, a in found]
    splits = [text if a.more_splits_help else "no help" for text, (_, a) in zip(helps, found, strict=True)]
    columns = [
        Column("Pair", [f"{pair.a} vs {pair.b}" for pair, _ in found], numeric=False),
        Column("Gap this design finds", [digits.rough(a.detectable_gap) for _, a in found]),
        Column("Gap to find", [digits.rough(a.gap) for _, a in found]),
        Column("Rows it takes", [digits.rough(a.rows_needed) for _, a in found]),
        Column("Groups it takes", [digits.rough(a.groups_needed) for _, a in found]),
        Column("More splits", splits if wording.subject_noun(result) == "learner" else [ABSENT] * len(found)),
    ]
    return filled_table("What would settle the inconclusive pairs", columns, "Rough estimates, at 80% power.")


def with_verdicts(table: Table, result: DatasetResult, baseline: str | None) -> Table:
    """The table of estimates, with each learner's verdict against the baseline or the best."""
    order = [estimate.learner for estimate in ranked(result)]
    focus, pairs = leading_pairs(order, result.comparisons, baseline)
    if len(pairs) < 2:
        return table
    words = {"a_better": "worse", "b_better": "better"}
    cells = {
        wording.rival_of(pair, focus): words.get(wording.seen_from(pair, focus), pair.verdict)
        + (", negligibly" if pair.negligible else "")
        for pair in pairs
    }
    verdicts = Column(f"vs {short(focus, 18)}", [cells.get(name, "") for name in order], numeric=False)
    return Table(table.title, [*table.columns, verdicts], table.note)


def gate(report: Report) -> Table:
    checks = report.gate.checks if report.gate else ()
    places = [digits.places_for([check.interval], [check.difference]) for check in checks]
    columns = [
        Column("Check", [f"{c.learner} vs {c.baseline} on {c.dataset}" for c in checks], numeric=False),
        Column("Outcome", [check.outcome for check in checks], numeric=False),
        Column("Difference", [digits.number(c.difference, n) for c, n in zip(checks, places, strict=True)]),
        Column("Interval", [digits.span(c.interval, n) for c, n in zip(checks, places, strict=True)]),
        Column("Adjusted p", [digits.p_value(check.p_adjusted, report.alpha) for check in checks]),
    ]
    note = f"All checks share alpha {report.alpha:g}, so a check can be more cautious than its verdict."
    return filled_table("The gate's checks", columns, note if len(checks) > 1 else "")


def against_run(report: Report) -> Table:
    found = [(earlier, pair) for earlier in report.against_run for pair in earlier.comparisons]
    pairs = [pair for _, pair in found]
    verdicts = [wording.verdict_label(p.verdict, "this run", "the earlier run", p.negligible) for p in pairs]
    columns = [
        Column("Learner", [f"{pair.a} on {earlier.dataset}" for earlier, pair in found], numeric=False),
        Column("Verdict", verdicts, numeric=False),
        *_difference_columns(pairs, report.alpha),
    ]
    return filled_table(
        "Against the earlier run", columns, "A difference is this run's score minus the earlier one's."
    )
