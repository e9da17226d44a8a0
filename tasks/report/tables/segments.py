"""The verdicts within segments, as blocks."""

from collections.abc import Iterator, Mapping

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import Comparison, DatasetResult, MetricResult, Segment, TargetResult
from bakeoff.tasks.report.tables.score_tables import score_cell
from bakeoff.tasks.report.tables.tables import TextColumn, TextTable, filled_table
from bakeoff.tasks.report.text import wording

MAX_LEARNERS_SHOWN = 4
MAX_SEGMENTS_NAMED = 4


def segment_finding(result: DatasetResult, baseline: str | None) -> str:
    """Where the chosen learner, or any learner against the baseline, is shown to be worse."""
    chosen = result.choice.learner if result.choice else None
    segments = {f"{part.column} is {part.value}": part for part in result.segments}
    findings = (
        _finding({part.name: part for part in result.targets}, "on", "target", chosen, baseline),
        _finding(segments, "where", "segment", chosen, baseline),
    )
    return " ".join(filter(None, findings))


def _finding(
    parts: Mapping[str, MetricResult], joint: str, noun: str, chosen: str | None, baseline: str | None
) -> str:
    where: dict[tuple[str, str], list[str]] = {}
    for name, part in parts.items():
        for winner, loser in filter(None, map(_winner_and_loser, part.comparisons)):
            if loser == chosen or winner == baseline:
                where.setdefault((loser, winner), []).append(name)
    if parts and not where and (baseline or chosen):
        who = (
            f"No learner is shown to be worse than {baseline}"
            if baseline
            else f"{chosen} is not shown to be worse"
        )
        return f"{who} {'in' if noun == 'segment' else joint} any of the {counted(len(parts), noun)}."
    return " ".join(
        f"{loser} is worse than {winner} {joint} {listed(places, MAX_SEGMENTS_NAMED)}."
        for (loser, winner), places in where.items()
    )


def segment_tables(result: DatasetResult, alpha: float) -> Iterator[TextTable]:
    learners = list(result.means)[:MAX_LEARNERS_SHOWN]
    if result.targets:
        yield _table("target", {part.name: part for part in result.targets}, learners, alpha)
    if result.segments:
        yield _table("segment", {f"{p.column}: {p.value}": p for p in result.segments}, learners, alpha)


def _table(
    noun: str, by_name: Mapping[str, Segment | TargetResult], learners: list[str], alpha: float
) -> TextTable:
    parts = list(by_name.values())
    columns = [
        TextColumn(noun.capitalize(), list(by_name), numeric=False),
        TextColumn("Rows", [f"{part.rows:,}" for part in parts]),
        *(TextColumn(learner, [_score(part, learner) for part in parts]) for learner in learners),
        TextColumn("Could be the best", [_could_be_best(part) for part in parts], numeric=False),
    ]
    note = f"The verdicts allow for the number of {noun}s, at alpha {alpha:g} for all together."
    return filled_table(
        f"By {noun}: {parts[0].metric}, {wording.direction(parts[0].higher_is_better)}", columns, note
    )


def _winner_and_loser(pair: Comparison) -> tuple[str, str] | None:
    if pair.negligible:
        return None
    return {"a_better": (pair.a, pair.b), "b_better": (pair.b, pair.a)}.get(pair.verdict)


def _score(segment: MetricResult, learner: str) -> str:
    estimate = next(each for each in segment.estimates if each.learner == learner)
    return score_cell(estimate, digits.score_places(segment.estimates))


def _could_be_best(segment: MetricResult) -> str:
    return listed(segment.choice.could_be_best, MAX_LEARNERS_SHOWN) if segment.choice else digits.ABSENT
