"""The sentences on the choice: which learner to use, which could be as good, and what the choice can lose."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from bakeoff.tasks.metrics.names import known_metric
from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import listed
from bakeoff.tasks.model.report import (
    Choice,
    Comparison,
    DatasetResult,
    MetricResult,
    Overall,
    OverallComparison,
    ReportData,
    Verdict,
    beats,
)
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.wording import Finding

MAX_BEATEN_NAMED = 4
MIN_SPEEDUP = 5
"""A learner is much cheaper if it fits this many times faster."""

AnyPair = TypeVar("AnyPair", Comparison, OverallComparison)


class Rivals(Generic[AnyPair]):
    """The other learners, as seen from the chosen one. Every list has the best first."""

    def __init__(self, choice: Choice, order: Sequence[str], pairs: Sequence[AnyPair]) -> None:
        self.choice = choice
        by_rival = {wording.rival_of(p, choice.learner): p for p in pairs if choice.learner in (p.a, p.b)}
        self.pairs: dict[str, AnyPair] = {name: by_rival[name] for name in order if name in by_rival}
        """By the rival's name. With a baseline, some rivals have no pair with the chosen learner."""
        settled = {choice.learner, *self.having("a_better", "equivalent", "tied")}
        self.open = [name for name in choice.could_be_best if name not in settled]
        """Those that could be the best, by a gap that matters."""

    def having(self, *verdicts: Verdict) -> list[str]:
        chosen = self.choice.learner
        return [name for name, pair in self.pairs.items() if wording.seen_from(pair, chosen) in verdicts]


def is_safe(choice: Choice, result: MetricResult) -> bool:
    """Whether the most that the choice can lose is too little to matter."""
    return choice.most_lost is not None and choice.most_lost <= (result.margin or 0)


def in_brief(rivals: Rivals[Comparison], kept: str | None = None) -> str:
    """The choice on one of many data sets, to follow its name."""
    if kept:
        return f"Keep {kept}."
    clauses = [f"Use {rivals.choice.learner}"]
    if alike := rivals.having("equivalent", "tied"):
        clauses.append(f"{listed(alike, 3)} {_is(alike)} as good")
    if rivals.open:
        clauses.append(f"{listed(rivals.open, 3)} could be as good")
    return "; ".join(clauses) + "."


def on_dataset(rivals: Rivals[Comparison], result: DatasetResult, report: ReportData) -> Finding:
    chosen, means = rivals.choice.learner, result.means
    estimate = next(estimate for estimate in result.estimates if estimate.learner == chosen)
    score = digits.number(means[chosen], digits.own_places(estimate, digits.score_places(result.estimates)))
    best = next(iter(means.values()))
    named_in_claim = len(report.datasets) > 1
    where = "" if named_in_claim else f" on {result.name}"
    if means[chosen] == best:
        among = " of those that finished" if len(means) < len(result.estimates) else ""
        lead = f"It has the {'highest' if result.higher_is_better else 'lowest'} {result.metric}"
        lead += f"{where} ({score}){among}"
    else:
        lead = f"It has a mean {result.metric} of {score}{where}"
    claim = f"Use {chosen} on {result.name}." if named_in_claim else f"Use {chosen}."
    return Finding(claim, f"{lead}{_wins(rivals, report.baseline)}.")


def keeps_baseline(pairs: Sequence[AnyPair], baseline: str | None) -> bool:
    """Whether the baseline finished, and no learner is shown to beat it."""
    names = {name for pair in pairs if pair.verdict != "incomplete" for name in (pair.a, pair.b)}
    return baseline in names and not any(beats(name, baseline, pairs) for name in names)


def on_keeping(baseline: str, result: DatasetResult, report: ReportData) -> Finding:
    """With the most that any switch could gain."""
    pairs = [pair for pair in result.comparisons if pair.verdict != "incomplete"]
    places, (best, score) = digits.score_places(result.estimates), next(iter(result.means.items()))
    claim = f"Keep {baseline} on {result.name}." if len(report.datasets) > 1 else f"Keep {baseline}."
    lead = f"the {'highest' if result.higher_is_better else 'lowest'} {result.metric}"
    if best == baseline:
        lead = f"It has {lead} ({digits.number(score, places)})."
    else:
        scores = f"{digits.number(score, places)} against {digits.number(result.means[baseline], places)}"
        lead = f"{best} has {lead} ({scores}), but is not shown to be better."
    if not all(pair.interval or pair.verdict == "tied" for pair in pairs):
        return Finding(claim, lead)
    sides = (
        (1 if (pair.b == baseline) == result.higher_is_better else -1, pair.interval or (0,))
        for pair in pairs
    )
    gain, metric = max(sign * end for sign, ends in sides for end in ends), known_metric(result.metric)
    if gain <= 0:
        return Finding(claim, f"{lead} A switch would gain nothing.")
    if metric and gain > abs(metric.perfect - result.means[baseline]):
        return Finding(claim, f"{lead} This run cannot limit what a switch could gain.")
    most, confidence = digits.number(*digits.rounded_up(gain)), digits.percent(1 - report.alpha)
    return Finding(claim, f"{lead} At {confidence} confidence, a switch could gain at most {most}.")


def across_datasets(rivals: Rivals[OverallComparison], overall: Overall, baseline: str | None) -> Finding:
    chosen = rivals.choice.learner
    rank = overall.mean_ranks[chosen]
    where = f"across the {overall.datasets} data sets"
    if rank == min(overall.mean_ranks.values()):
        lead = f"It has the best mean rank {where} ({rank:.2f})"
    else:
        lead = f"It has a mean rank of {rank:.2f} {where}"
    if keeps_baseline(overall.comparisons, baseline) and chosen != baseline:
        return Finding(
            f"Keep {baseline}.", f"{chosen}{lead.removeprefix('It')}, but is not shown to be better."
        )
    verb = "Keep" if chosen == baseline else "Use"
    return Finding(f"{verb} {chosen}.", f"{lead}{_wins(rivals, baseline)}.")


def _wins(rivals: Rivals[AnyPair], baseline: str | None) -> str:
    beaten = [f"{name} (the baseline)" if name == baseline else name for name in rivals.having("a_better")]
    if beaten:
        return f", and is better than {listed(beaten, MAX_BEATEN_NAMED)}"
    return ", but is not a clear winner" if rivals.open else ""


def how_sure(
    rivals: Rivals[Comparison], result: DatasetResult, alpha: float, keeps: bool = False
) -> Iterator[str]:
    """What the other learners on one data set have to offer, with each named for one reason."""
    if rivals.open and not keeps:
        yield _most_lost(rivals, result, alpha)
    elif (
        not rivals.open
        and not keeps
        and not rivals.having("equivalent", "tied")
        and (beaten := rivals.having("a_better"))
    ):
        yield _lead_over(beaten[0], rivals, result)
    if equivalent := rivals.having("equivalent"):
        yield f"{listed(equivalent)} {_is(equivalent)} equivalent: any gap is within {_margin(result)}."
    if tied := rivals.having("tied"):
        unit = "the held-out rows" if wording.subject_noun(result) == "predictor" else "every split"
        yield f"It is tied with {listed(tied)}: they have the same {result.metric} on {unit}."
    # The choice shares alpha among fewer pairs than the verdicts do, so it can rule out more learners.
    if ruled_out := [name for name in rivals.having("inconclusive") if name not in rivals.open]:
        yield (
            f"{listed(ruled_out)} {_is(ruled_out)} unlikely to be the best, though not shown to be worse "
            f"than {rivals.choice.learner}."
        )
    yield from _cheaper(rivals, result)
    if failed := [estimate.learner for estimate in result.estimates if estimate.mean is None]:
        yield f"There is no verdict on {listed(failed)}, because some fits did not finish."


def how_sure_across(rivals: Rivals[OverallComparison], alpha: float) -> Iterator[str]:
    if rivals.open:
        yield f"{listed(rivals.open)} could be as good."
    if tied := rivals.having("tied"):
        yield f"It is tied with {listed(tied)} on every data set."
    for rival, pair in list(rivals.pairs.items())[:1]:
        if (sign := pair.tests.get("sign")) and pair.verdict != "tied":
            counts = wording.win_counts(pair, sign, "scored better", "data set", rivals.choice.learner)
            against = f"Against {rival}, " if len(rivals.pairs) > 1 else ""
            yield f"{against}{counts} ({wording.adjusted_p(pair, alpha)})."


def _most_lost(rivals: Rivals[Comparison], result: DatasetResult, alpha: float) -> str:
    choice, could = rivals.choice, f"{listed(rivals.open)} could be as good"
    if choice.most_lost is None:
        return f"{could}, and this run cannot limit the gap."
    (most, places), score = digits.rounded_up(choice.most_lost), result.means[choice.learner]
    # Rounding up must not take the bound past the whole score.
    size = digits.with_percent(min(most, score) if choice.most_lost <= score else most, places, score)
    bound = f"none beats {choice.learner} by more than {size} in {result.metric}"
    bound = f"it is no more than {size} better" if len(rivals.open) == 1 else bound
    slight = f". {_too_little(result)}" if is_safe(choice, result) else ""
    return f"{could}, but at {digits.percent(1 - alpha)} confidence {bound}{slight}."


def _lead_over(rival: str, rivals: Rivals[Comparison], result: DatasetResult) -> str:
    pair = rivals.pairs[rival]
    base = result.means[rivals.choice.learner]
    size = digits.with_percent(abs(pair.difference or 0), digits.gap_places(pair), base)
    who = f"the next best, {rival}," if len(rivals.pairs) > 1 and rival == next(iter(rivals.pairs)) else rival
    slight = f". {_too_little(result)}" if pair.negligible else ""
    side = "lower" if result.higher_is_better else "higher"
    return f"The {result.metric} of {who} is {size} {side}{slight}."


def _cheaper(rivals: Rivals[Comparison], result: DatasetResult) -> Iterator[str]:
    """The fastest learner that scored within the margin. One that is shown to be within it comes first."""
    seconds = {e.learner: e.fit_seconds for e in result.estimates if e.fit_seconds and e.mean is not None}
    of_chosen = seconds.get(rivals.choice.learner, 0)
    close = {
        name: pair.negligible or pair.verdict in ("equivalent", "tied")
        for name, pair in rivals.pairs.items()
        if name in seconds
        and seconds[name] * MIN_SPEEDUP <= of_chosen
        and abs(pair.difference or 0) <= (result.margin or 0)
    }
    if not close:
        return
    name = min(close, key=lambda name: (not close[name], seconds[name]))
    faster = f"fits {digits.rough(of_chosen / seconds[name])} times faster"
    if close[name]:
        yield f"If time matters, use {name}: it {faster}, and is within the margin."
    else:
        yield f"{name} {faster} and scored within {_margin(result)}, but its true gap could be larger."


def other_metrics(
    rivals: Rivals[Comparison], result: DatasetResult, choices: Mapping[str, Choice]
) -> Iterator[str]:
    """Where another metric rules the choice out, or has a clear winner though the deciding one has none."""
    chosen = rivals.choice.learner
    against: defaultdict[str, list[str]] = defaultdict(list)
    for metric, choice in choices.items():
        if chosen not in choice.could_be_best:
            against[choice.learner].append(metric)
    for leader, metrics in against.items():
        verb, them = ("disagrees", "that metric") if len(metrics) == 1 else ("disagree", "those metrics")
        yield f"{listed(metrics)} {verb}: by {them}, {leader} leads and {chosen} is ruled out as the best."
    if against:
        yield f"The choice follows {result.metric}, the first metric."
    clear = [metric for metric, choice in choices.items() if choice.could_be_best == (chosen,)]
    if clear and len(rivals.choice.could_be_best) > 1:
        yield f"On {listed(clear)}, {chosen} is clearly the best."


def _margin(result: MetricResult) -> str:
    return f"the margin of {digits.rough(result.margin, 3)}"


def _too_little(result: MetricResult) -> str:
    return f"That is too little to matter (the margin is {digits.rough(result.margin, 3)})"


def _is(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"
