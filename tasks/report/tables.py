"""The report's tables as finished text, for any format to lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.tasks.report import digits, wording
from bakeoff.tasks.report.answers import by_mean_rank, leading_pairs, ranked
from bakeoff.tasks.report.digits import ABSENT, counted
from bakeoff.tasks.report.model import (
    Comparison,
    DatasetResult,
    Estimate,
    Figures,
    MetricResult,
    Overall,
    Report,
    Verdict,
)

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


def filled_table(title: str, columns: Sequence[Column], note: str = "") -> Table:
    """A table without the columns that have nothing to show."""
    return Table(title, [c for c in columns if any(cell != ABSENT for cell in c.cells)], note)


def score_cell(estimate: Estimate, places: int) -> str:
    return "incomplete" if estimate.mean is None else digits.number(estimate.mean, places)


def estimates(result: MetricResult, alpha: float, noun: str = "learner") -> Table:
    order, places = ranked(result), digits.score_places(result.estimates)
    whole = [e if e.mean is not None else None for e in order]
    uneven = len({e.splits for e in whole if e}) > 1
    finished = [
        f"{digits.number(e.mean_finished, places)} ({e.splits} of {e.splits + e.failed})"
        if e.mean is None and e.mean_finished is not None
        else ABSENT
        for e in order
    ]
    columns = [
        Column(noun.capitalize(), [e.learner for e in order], numeric=False),
        Column(f"Test {result.metric}", [score_cell(e, places) for e in order]),
        Column(wording.level(alpha), [digits.span(e and e.interval, places) for e in whole]),
        Column("Training", [digits.number(e and e.train_mean, places) for e in whole]),
        Column("Fit seconds", [digits.rough(e.fit_seconds) for e in order]),
        Column("Splits", [str(e.splits) if e and uneven else ABSENT for e in whole]),
        Column("Finished fits only", finished),
    ]
    return filled_table(f"Scores: {result.metric}, {wording.direction(result.higher_is_better)}", columns)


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
        Column("Uncorrected p", [digits.p_value(test and test.p_value, alpha) for test in textbook]),
        Column("Splits", [str(pair.splits) if varied else ABSENT for pair in pairs]),
    ]


def _pair_columns(pairs: Sequence[wording.Pair]) -> list[Column]:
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
    columns = [*_pair_columns(pairs), *_difference_columns(pairs, alpha)]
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
    helps = [f"about {a.splits_needed}" if a.splits_needed else "may help" for _, a in found]
    splits = [text if a.more_splits_help else "no help" for text, (_, a) in zip(helps, found, strict=True)]
    columns = [
        Column("Pair", [f"{pair.a} vs {pair.b}" for pair, _ in found], numeric=False),
        Column("Gap this design finds", [digits.rough(a.detectable_gap) for _, a in found]),
        Column("Gap to find", [digits.rough(a.gap) for _, a in found]),
        Column("Rows it takes", [digits.rough(a.rows_needed) for _, a in found]),
        Column("Groups it takes", [digits.rough(a.groups_needed) for _, a in found]),
        Column("More splits", splits if wording.contestant(result) == "learner" else [ABSENT] * len(found)),
    ]
    return filled_table("What would settle the inconclusive pairs", columns, "Rough estimates, at 80% power.")


def ranks(overall: Overall, alpha: float) -> Table:
    order = by_mean_rank(overall)

    def rivals(learner: str, verdict: Verdict) -> str:
        own = [pair for pair in overall.comparisons if learner in (pair.a, pair.b)]
        return (
            f"{sum(wording.seen_from(p, learner) == verdict for p in own)} of {len(own)}" if own else ABSENT
        )

    columns = [
        Column("Learner", order, numeric=False),
        Column("Mean rank", [digits.number(overall.mean_ranks[name], 2) for name in order]),
        Column("Better than", [rivals(name, "a_better") for name in order]),
        Column("Worse than", [rivals(name, "b_better") for name in order]),
    ]
    notes = []
    if friedman := overall.friedman:
        notes.append(
            f"Friedman's chi-squared is {friedman.chi2:.2f} on {friedman.df} df, p "
            f"{digits.p_value(friedman.p_value, alpha)} ({friedman.chi2_uncorrected:.2f} uncorrected for ties)."
        )
        if (f_test := friedman.iman_davenport) and f_test.statistic is not None:
            notes.append(
                f"Iman-Davenport F is {f_test.statistic:.2f}, p {digits.p_value(f_test.p_value, alpha)}."
            )
    if overall.critical_difference is not None:
        notes.append(f"Nemenyi's critical difference, {overall.critical_difference:.2f}, decides nothing.")
    return filled_table(
        f"Ranks over {counted(overall.datasets, 'data set')}: 1 is best", columns, " ".join(notes)
    )


def overall_comparisons(overall: Overall, alpha: float) -> Table:
    pairs = overall.comparisons
    signs = [pair.tests.get("sign") for pair in pairs]
    tallies = [
        ", ".join(
            f"{n} {wording.verdict_label(v, 'first', 'second').replace(' is', '')}" for v, n in tally if n
        )
        for tally in (pair.tally.items() for pair in pairs)
    ]
    columns = [
        *_pair_columns(pairs),
        Column("Won-lost-tied", [f"{s.wins}-{s.losses}-{s.ties or 0}" if s else ABSENT for s in signs]),
        Column("Adjusted p", [digits.p_value(pair.p_adjusted, alpha) for pair in pairs]),
        Column("Verdicts on single data sets", [tally or ABSENT for tally in tallies], numeric=False),
    ]
    note = "Won-lost-tied counts the data sets by the first learner's mean score, however small the gap."
    return filled_table("Verdicts across data sets", columns, note)


def scores_by_dataset(report: Report) -> Table:
    """A row for each data set and a column for each learner."""
    learners = dict.fromkeys(e.learner for result in report.datasets for e in result.estimates)
    cells = []
    for result in report.datasets:
        places = digits.score_places(result.estimates)
        cells.append({estimate.learner: score_cell(estimate, places) for estimate in result.estimates})
    metrics = [f"{r.metric}, {wording.direction(r.higher_is_better)}" for r in report.datasets]
    mixed = len(set(metrics)) > 1
    columns = [
        Column("Data set", [result.name for result in report.datasets], numeric=False),
        Column("Metric", [r.metric if mixed else ABSENT for r in report.datasets], numeric=False),
        *(Column(name, [row.get(name, ABSENT) for row in cells]) for name in learners),
    ]
    return filled_table(f"Scores by data set: {'; '.join(dict.fromkeys(metrics))}", columns)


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
    verdicts = Column(f"vs {focus}", [cells.get(name, "") for name in order], numeric=False)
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
