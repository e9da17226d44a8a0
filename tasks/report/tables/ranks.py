"""The tables across data sets."""

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.digits import ABSENT
from bakeoff.tasks.model.messages import counted
from bakeoff.tasks.model.report import Interval, Overall, OverallComparison, Verdict
from bakeoff.tasks.report.tables.tables import (
    TextColumn,
    TextTable,
    filled_table,
    pair_columns,
    won_lost_tied,
)
from bakeoff.tasks.report.text import wording

_TALLIED: dict[Verdict, str] = {
    "a_better": "won",
    "b_better": "lost",
    "equivalent": "equivalent",
    "tied": "tied",
    "inconclusive": "inconclusive",
    "incomplete": "incomplete",
}


def ranks(overall: Overall) -> TextTable:
    order = overall.by_mean_rank

    def rivals(learner: str, verdict: Verdict) -> str:
        its_pairs = [pair for pair in overall.comparisons if learner in (pair.a, pair.b)]
        return (
            f"{sum(wording.seen_from(p, learner) == verdict for p in its_pairs)} of {len(its_pairs)}"
            if its_pairs
            else ABSENT
        )

    columns = [
        TextColumn("Learner", order, numeric=False),
        TextColumn("Mean rank", [digits.number(overall.mean_ranks[name], 2) for name in order]),
        TextColumn("Better than", [rivals(name, "a_better") for name in order]),
        TextColumn("Worse than", [rivals(name, "b_better") for name in order]),
    ]
    return filled_table(f"Ranks over {counted(overall.datasets, 'data set')}: 1 is best", columns)


def rank_tests(overall: Overall, alpha: float) -> str:
    """The tests of whether the ranks differ at all."""
    notes = []
    if friedman := overall.friedman:
        notes.append(
            f"Friedman's chi-squared is {friedman.chi2:.2f} on {friedman.df} df "
            f"({friedman.chi2_uncorrected:.2f} uncorrected for ties), "
            f"{digits.p_equals(friedman.p_value, alpha)}."
        )
        if (f_test := friedman.iman_davenport) and f_test.statistic is not None:
            notes.append(
                f"Iman-Davenport F is {f_test.statistic:.2f}, {digits.p_equals(f_test.p_value, alpha)}."
            )
    if overall.critical_difference is not None:
        notes.append(f"Nemenyi's critical difference is {overall.critical_difference:.2f}.")
    return " ".join(notes)


def wins_and_gains(overall: Overall, alpha: float) -> TextTable | None:
    """None for a report that was stored without them."""
    if not (learners := overall.wins_and_gains):
        return None
    reference, level = overall.gain_over, wording.level(alpha)
    gains = [
        ABSENT if one.learner == reference else _in_percent(one.gain, one.gain_interval) for one in learners
    ]
    counts = [one.gain_datasets for one in learners]
    columns = [
        TextColumn("Learner", [one.learner for one in learners], numeric=False),
        TextColumn("Win rate", [_in_percent(one.win_rate, one.win_rate_interval) for one in learners]),
        TextColumn(f"Gain over {reference}", gains),
        TextColumn(
            "Data sets in gain", [str(n) if min(counts) < overall.datasets else ABSENT for n in counts]
        ),
    ]
    note = (
        "The win rate is how often a learner scores better than another; a tie counts as half. "
        f"The gain is the mean over data sets, in percent of {reference}'s score."
    )
    if any(one.win_rate_interval for one in learners):
        note += f" In brackets: each figure's own {level}, from a bootstrap over data sets."
    return filled_table("Win rates and relative gains", columns, note)


def _in_percent(share: float | None, interval: Interval | None) -> str:
    if share is None:
        return ABSENT
    if interval is None:
        return f"{digits.rough(100 * share, 3)}%"
    ends = (100 * interval[0], 100 * interval[1])
    places = max(digits.places_for([ends], []), 0)
    return f"{digits.number(100 * share, places)}% ({digits.span(ends, places)})"


def overall_comparisons(overall: Overall, alpha: float) -> TextTable:
    pairs = overall.comparisons
    signs = [pair.tests.get("sign") for pair in pairs]
    columns = [
        *pair_columns(pairs),
        TextColumn("Won-lost-tied", [won_lost_tied(test) for test in signs]),
        TextColumn("Adjusted p", [digits.p_value(pair.p_adjusted, alpha) for pair in pairs]),
        TextColumn("Verdicts on single data sets", [_tally(pair) for pair in pairs], numeric=False),
    ]
    note = (
        "Wins are the first learner's. Won-lost-tied counts data sets by mean score, however small the gap."
    )
    return filled_table("Verdicts across data sets", columns, note)


def _tally(pair: OverallComparison) -> str:
    counts = [
        f"{pair.tally[verdict]} {word}" for verdict, word in _TALLIED.items() if pair.tally.get(verdict)
    ]
    return ", ".join(counts) or ABSENT
