"""The verdicts within segments, as blocks."""

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import Comparison, DatasetResult, Segment
from bakeoff.tasks.report.tables.score_tables import score_cell
from bakeoff.tasks.report.tables.tables import TextColumn, TextTable, filled_table
from bakeoff.tasks.report.text import wording

MAX_LEARNERS_SHOWN = 4
MAX_SEGMENTS_NAMED = 4


def segment_finding(result: DatasetResult, baseline: str | None) -> str:
    """Where the chosen learner, or any learner against the baseline, is shown to be worse."""
    if not result.segments:
        return ""
    chosen = result.choice.learner if result.choice else None
    where: dict[tuple[str, str], list[str]] = {}
    for segment in result.segments:
        for winner, loser in filter(None, map(_winner_and_loser, segment.comparisons)):
            if loser == chosen or winner == baseline:
                where.setdefault((loser, winner), []).append(f"{segment.column} is {segment.value}")
    if not where:
        who = (
            f"No learner is shown to be worse than {baseline}"
            if baseline
            else f"{chosen} is not shown to be worse"
        )
        return (
            f"{who} in any of the {counted(len(result.segments), 'segment')}." if baseline or chosen else ""
        )
    return " ".join(
        f"{loser} is worse than {winner} where {listed(places, MAX_SEGMENTS_NAMED)}."
        for (loser, winner), places in where.items()
    )


def segment_table(result: DatasetResult, alpha: float) -> TextTable:
    segments = result.segments
    columns = [
        TextColumn("Segment", [f"{each.column}: {each.value}" for each in segments], numeric=False),
        TextColumn("Rows", [f"{each.rows:,}" for each in segments]),
        *(
            TextColumn(learner, [_score(each, learner) for each in segments])
            for learner in list(result.means)[:MAX_LEARNERS_SHOWN]
        ),
        TextColumn("Could be the best", [_could_be_best(each) for each in segments], numeric=False),
    ]
    note = f"The verdicts allow for the number of segments, at alpha {alpha:g} for all together."
    title = f"By segment: {result.metric}, {wording.direction(result.higher_is_better)}"
    return filled_table(title, columns, note)


def _winner_and_loser(pair: Comparison) -> tuple[str, str] | None:
    if pair.negligible:
        return None
    return {"a_better": (pair.a, pair.b), "b_better": (pair.b, pair.a)}.get(pair.verdict)


def _score(segment: Segment, learner: str) -> str:
    estimate = next(each for each in segment.estimates if each.learner == learner)
    return score_cell(estimate, digits.score_places(segment.estimates))


def _could_be_best(segment: Segment) -> str:
    return listed(segment.choice.could_be_best, MAX_LEARNERS_SHOWN) if segment.choice else digits.ABSENT
