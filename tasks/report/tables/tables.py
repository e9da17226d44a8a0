"""The report's tables as finished text, for any format to lay out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.digits import ABSENT
from bakeoff.tasks.model.report import (
    Comparison,
    DatasetResult,
    Figures,
    MetricResult,
    ReportData,
)
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.answers import pairs_worth_settling
from bakeoff.tasks.report.text.remarks import data_needed

Cell = TypeVar("Cell")

_INTERVAL_NAMES = {"wald": "Wald", "wilson": "Wilson", "exact": "Exact", "bootstrap": "Bootstrap"}


@dataclass(frozen=True)
class TextColumn:
    heading: str
    cells: Sequence[str]
    numeric: bool = True
    bold: frozenset[int] = frozenset()
    """The rows whose cell is in bold."""


@dataclass(frozen=True)
class TextTable:
    title: str
    columns: Sequence[TextColumn]
    note: str = ""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def styled_rows(self, plain: Callable[[str], Cell], bold: Callable[[str], Cell]) -> list[list[Cell]]:
        return [
            [
                (bold if at in column.bold else plain)(cell)
                for column, cell in zip(self.columns, row, strict=True)
            ]
            for at, row in enumerate(self.rows)
        ]

    @property
    def least_width(self) -> int:
        """Roughly how many characters wide it must be, if text may wrap and numbers may not."""
        return sum(2 + (max(map(len, c.cells), default=0) if c.numeric else 12) for c in self.columns)


def filled_table(title: str, columns: Sequence[TextColumn], note: str = "") -> TextTable:
    """A table without the columns that have nothing to show."""
    return TextTable(title, [c for c in columns if any(cell != ABSENT for cell in c.cells)], note)


def intervals(result: MetricResult, alpha: float) -> TextTable:
    """On held-out rows, each kind of interval side by side."""
    order, places = [e for e in result.ranked if e.intervals], digits.score_places(result.estimates)
    kinds = dict.fromkeys(kind for estimate in order for kind in estimate.intervals)
    columns = [
        TextColumn(
            _INTERVAL_NAMES.get(kind, kind), [digits.span(e.intervals.get(kind), places) for e in order]
        )
        for kind in kinds
    ]
    note = (
        "The Wald interval is too narrow on few rows, or near 0 and 1. Exact means Clopper-Pearson."
        if "wald" in kinds
        else ""
    )
    names = TextColumn("Predictor", [e.learner for e in order], numeric=False)
    return filled_table(f"{wording.level(alpha)}s for {result.metric}, by method", [names, *columns], note)


def _difference_columns(pairs: Sequence[Comparison], alpha: float) -> list[TextColumn]:
    textbook = [pair.tests.get("t_uncorrected") for pair in pairs]
    varied = len({pair.splits for pair in pairs}) > 1 or any(p.verdict == "incomplete" for p in pairs)
    return [
        TextColumn("Difference", [digits.number(p.difference, digits.gap_places(p)) for p in pairs]),
        TextColumn(wording.level(alpha), [digits.span(p.interval, digits.gap_places(p)) for p in pairs]),
        TextColumn(
            "Adjusted p" if len(pairs) > 1 else "p", [digits.p_value(p.p_adjusted, alpha) for p in pairs]
        ),
        TextColumn(
            "Uncorrected p", [digits.p_value(test.p_value if test else None, alpha) for test in textbook]
        ),
        TextColumn("Splits", [str(pair.splits) if varied else ABSENT for pair in pairs]),
    ]


def pair_columns(pairs: Sequence[wording.Compared]) -> list[TextColumn]:
    return [
        TextColumn("Pair", [f"{pair.a} vs {pair.b}" for pair in pairs], numeric=False),
        TextColumn("Verdict", [wording.pair_label(pair) for pair in pairs], numeric=False),
    ]


def comparisons(result: MetricResult, alpha: float) -> TextTable:
    pairs = result.comparisons
    notes = [f"A difference is the first one's {result.metric} minus the second's."]
    if result.margin:
        notes.append(f"One below the margin of {digits.rough(result.margin, 3)} is too small to matter.")
    if len(pairs) > 1:
        notes.append(f"The p-values and intervals allow for the {len(pairs)} pairs.")
    if any("t_uncorrected" in pair.tests for pair in pairs):
        notes.append("The uncorrected p is from the textbook t-test, and is not used for the verdict.")
    columns = [*pair_columns(pairs), *_difference_columns(pairs, alpha)]
    return filled_table(f"Verdicts on {result.metric}", columns, " ".join(notes))


def tests(pairs: Sequence[wording.Compared], alpha: float, scheme: str = "") -> TextTable:
    """Every test of every pair, whether or not it decided."""
    found = [(pair, key, figures) for pair in pairs for key, figures in pair.tests.items()]
    names = [
        wording.name_of_test(key, scheme) + (" (decides)" if key == p.method else "") for p, key, _ in found
    ]
    columns = [
        TextColumn(
            "Pair", [f"{p.a} vs {p.b}" if len(pairs) > 1 else ABSENT for p, _, _ in found], numeric=False
        ),
        TextColumn("Test", names, numeric=False),
        TextColumn("Result", [_figures(figures, pair) for pair, _, figures in found], numeric=False),
        TextColumn("Two-sided p", [digits.p_value(f.p_value, alpha) for _, _, f in found]),
        TextColumn("p, less", [digits.p_value(f.p_less, alpha) for _, _, f in found]),
        TextColumn("p, greater", [digits.p_value(f.p_greater, alpha) for _, _, f in found]),
    ]
    first = pairs[0].a if len(pairs) == 1 else "the first of the pair"
    note = f"Wins are those of {first}. These p-values are not adjusted for the number of pairs."
    if any(figures.p_less is not None for _, _, figures in found):
        note += " The one-sided ones ask whether the difference is less, or greater, than zero."
    if any("bayes" in pair.tests for pair in pairs):
        note += " The Bayesian probabilities count a gap within the margin as equivalent."
    return filled_table("All tests", columns, note)


def _figures(test: Figures, pair: wording.Compared) -> str:
    freedom = " and ".join(f"{round(df, 1):g}" for df in (test.df, test.df_denominator) if df is not None)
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


def main_tests(result: DatasetResult, alpha: float) -> TextTable:
    """The t-test and the sign test, with a row for each pair."""
    pairs = result.comparisons
    t_tests, signs = ([pair.tests.get(key, Figures()) for pair in pairs] for key in ("t", "sign"))
    columns = [
        pair_columns(pairs)[0],
        TextColumn("t", [digits.number(test.statistic, 2) for test in t_tests]),
        TextColumn("t-test p", [digits.p_value(test.p_value, alpha) for test in t_tests]),
        TextColumn("Won-lost-tied", [won_lost_tied(test) for test in signs]),
        TextColumn("Sign test p", [digits.p_value(test.p_value, alpha) for test in signs]),
    ]
    note = "Wins are the first learner's. These p-values are not adjusted for the number of pairs."
    title = f"The {wording.name_of_test('t', result.design.scheme)} and the sign test"
    return filled_table(title, columns if any(pair.tests for pair in pairs) else [], note)


def won_lost_tied(test: Figures | None) -> str:
    return ABSENT if test is None or test.wins is None else f"{test.wins}-{test.losses}-{test.ties or 0}"


def advice(result: DatasetResult, baseline: str | None) -> TextTable:
    found = [(pair, pair.advice) for pair in pairs_worth_settling(result, baseline) if pair.advice]
    splits = [f"up to {a.splits_needed}" if a.splits_needed else ABSENT for _, a in found]
    columns = [
        TextColumn("Pair", [f"{pair.a} vs {pair.b}" for pair, _ in found], numeric=False),
        TextColumn("Smallest gap this run finds", [digits.rough(a.detectable_gap) for _, a in found]),
        TextColumn("Gap to find", [digits.rough(a.gap) for _, a in found]),
        TextColumn("Data needed", [data_needed(a, result) or ABSENT for _, a in found]),
        TextColumn("Seeds needed", [str(a.seeds_needed or ABSENT) for _, a in found]),
        TextColumn("More splits help", splits),
    ]
    note = "Rough estimates, for an 80% chance to find the gap."
    return filled_table("What would settle the inconclusive pairs", columns if len(found) > 1 else [], note)


def gate(report: ReportData) -> TextTable:
    checks = report.gate.checks if report.gate else ()
    places = [digits.places_for([check.interval], [check.difference]) for check in checks]
    columns = [
        TextColumn(
            "Check",
            [
                f"{c.learner} vs {c.baseline} on {c.dataset}" + (f", {c.segment}" if c.segment else "")
                for c in checks
            ],
            numeric=False,
        ),
        TextColumn("Outcome", [check.outcome for check in checks], numeric=False),
        TextColumn(
            "Difference", [digits.number(c.difference, n) for c, n in zip(checks, places, strict=True)]
        ),
        TextColumn("Interval", [digits.span(c.interval, n) for c, n in zip(checks, places, strict=True)]),
        TextColumn("Adjusted p", [digits.p_value(check.p_adjusted, report.alpha) for check in checks]),
    ]
    note = f"All checks share alpha {report.alpha:g}, so a check can be more cautious than its verdict."
    return filled_table("The gate's checks", columns, note if len(checks) > 1 else "")


def against_run(report: ReportData) -> TextTable:
    found = [(earlier, pair) for earlier in report.against_run for pair in earlier.comparisons]
    pairs = [pair for _, pair in found]
    verdicts = [wording.verdict_label(p.verdict, "this run", "the earlier run", p.negligible) for p in pairs]
    columns = [
        TextColumn("Learner", [f"{pair.a} on {earlier.dataset}" for earlier, pair in found], numeric=False),
        TextColumn("Verdict", verdicts, numeric=False),
        *_difference_columns(pairs, report.alpha),
    ]
    return filled_table(
        "Against the earlier run", columns, "A difference is this run's score minus the earlier one's."
    )
