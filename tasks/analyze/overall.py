"""Across data sets. The unit is the data set, never the split."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.across_datasets import mean_over_datasets, relative_gains, win_shares
from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.multiplicity import holm
from bakeoff.stats_core.proportion import wilson_shaped_interval
from bakeoff.stats_core.ranks import critical_difference, friedman, tied_ranks
from bakeoff.stats_core.sign import TIE_TOLERANCE, paired_differences, sign_test, smallest_sign_p
from bakeoff.stats_core.verdict import decide_without_interval
from bakeoff.stats_core.wilcoxon import wilcoxon_test
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.diagnostics import WinsAndGain
from bakeoff.tasks.model.report import DatasetResult, Figures, Friedman, Overall, OverallComparison, Verdict

_MIRRORED: dict[Verdict, Verdict] = {"a_better": "b_better", "b_better": "a_better"}


def overall(results: Sequence[DatasetResult], options: Analysis) -> Overall | None:
    """Mean ranks, Friedman's test, and a verdict for each pair with Holm's allowance for the family."""
    learners = list(dict.fromkeys(each.learner for result in results for each in result.estimates))
    if len(results) < 2 or len(learners) < 2:
        return None
    merits = {learner: merits_of(results, learner) for learner in learners}
    ranks = np.array([_ranks(of_dataset) for of_dataset in np.column_stack(list(merits.values()))])
    if options.baseline in learners:
        pairs = [(learner, options.baseline) for learner in learners if learner != options.baseline]
    else:
        pairs = list(itertools.combinations(learners, 2))
    comparable = why_not_comparable(results) is None
    tested = [pair_tests(merits[a], merits[b], comparable) for a, b in pairs]
    p_values = np.array([tests[method].p_value for method, tests in tested])
    tallies = _tallies(results)
    comparisons = tuple(
        OverallComparison(
            a=a,
            b=b,
            p_value=p_value,
            p_adjusted=p_adjusted,
            verdict=pair_verdict(merits[a], merits[b], tests, p_adjusted, options.alpha),
            method=method,
            tests=tests,
            tally=dict(tallies[a, b]),
        )
        for (a, b), (method, tests), p_value, p_adjusted in zip(
            pairs, tested, p_values, holm(p_values), strict=True
        )
    )
    incomplete = {learner: int(np.isnan(values).sum()) for learner, values in merits.items()}
    notes = (
        _too_few_datasets(len(results), len(pairs), options.alpha),
        why_not_comparable(results),
        _incomplete_note(incomplete, len(results)),
    )
    wins = dict(zip(learners, win_shares(ranks).T, strict=True))
    mean_ranks = dict(zip(learners, ranks.mean(axis=0).tolist(), strict=True))
    order = sorted(learners, key=mean_ranks.__getitem__)
    reference = options.baseline if options.baseline in learners else order[0]
    return Overall(
        datasets=len(results),
        mean_ranks=mean_ranks,
        critical_difference=critical_difference(len(learners), len(results), options.alpha),
        friedman=_friedman(ranks),
        comparisons=comparisons,
        wins_and_gains=tuple(
            _wins_and_gain(name, wins[name], relative_gains(merits[name], merits[reference]), options.alpha)
            for name in order
        ),
        gain_over=reference,
        notes=tuple(note for note in notes if note),
    ).with_choice(results, options.baseline)


def _wins_and_gain(learner: str, wins: FloatArray, gains: FloatArray, alpha: float) -> WinsAndGain:
    of_wins, of_gains = mean_over_datasets(wins), mean_over_datasets(gains)
    return WinsAndGain(
        learner=learner,
        win_rate=float(wins.mean()),
        win_rate_interval=of_wins and wilson_shaped_interval(of_wins, len(wins), 1 - alpha),
        gain=float(gains.mean()) if len(gains) else None,
        gain_interval=of_gains.interval(1 - alpha) if of_gains and of_gains.standard_error else None,
        gain_datasets=len(gains),
    )


def merits_of(results: Sequence[DatasetResult], learner: str) -> FloatArray:
    """A learner's mean on each data set, signed so that more is better. NaN where incomplete or absent."""
    means = [next((each.mean for each in one.estimates if each.learner == learner), None) for one in results]
    return np.array(means, dtype=np.float64) * [1 if result.higher_is_better else -1 for result in results]


def why_not_comparable(results: Sequence[DatasetResult]) -> str | None:
    """Why a difference on one data set cannot be ranked against that on another, if it cannot."""
    names = list(dict.fromkeys(result.metric for result in results))
    metric = known_metric(names[0])
    if len(names) > 1:
        cause = f"The data sets are judged by different metrics ({', '.join(names)})"
    elif metric is not None and metric.has_units:
        cause = f"The scale of {names[0]} differs from one data set to the next"
    else:
        return None
    return f"{cause}, so the sizes of differences cannot be compared, and the sign test decides."


def pair_tests(a: FloatArray, b: FloatArray, comparable: bool) -> tuple[str, dict[str, Figures]]:
    """The name of the deciding test and all that apply, from two learners' merits. Wins and R+ are a's."""
    # An incomplete learner loses to a complete one, and ties with another such.
    sign = sign_test(np.where(np.isnan(a - b), 1.0 * np.isnan(b) - np.isnan(a), paired_differences(a, b)))
    tests = {"sign": Figures(wins=sign.wins, losses=sign.losses, ties=sign.ties, p_value=sign.p_value)}
    if not comparable or np.isnan(a - b).any():
        return "sign", tests
    ranked = wilcoxon_test(a - b, TIE_TOLERANCE * float(np.median(np.maximum(np.abs(a), np.abs(b)))))
    figures = Figures(r_plus=ranked.r_plus, r_minus=ranked.r_minus, p_value=ranked.p_value)
    return "wilcoxon", {"wilcoxon": figures} | tests


def pair_verdict(
    a: FloatArray, b: FloatArray, tests: dict[str, Figures], p_adjusted: float, alpha: float
) -> Verdict:
    """The verdict of what ``pair_tests`` gave. Learners that tie only by both failing are not tied."""
    sign, ranked = tests["sign"], tests.get("wilcoxon")
    if sign.wins == sign.losses == 0:
        return "incomplete" if np.isnan(a - b).any() else "tied"
    a_side, b_side = (ranked.r_plus, ranked.r_minus) if ranked else (sign.wins, sign.losses)
    return decide_without_interval(p_adjusted, a_leads=(a_side or 0) > (b_side or 0), alpha=alpha).verdict


def _ranks(merits: FloatArray) -> FloatArray:
    """1 for the best. Incomplete learners tie for last."""
    sizes = np.abs(merits[np.isfinite(merits)])
    # The smallest score sets the tolerance, so that one learner that diverged cannot make the others tie.
    tolerance = TIE_TOLERANCE * float(sizes[sizes > 0].min()) if sizes.any() else 0.0
    return tied_ranks(np.where(np.isnan(merits), np.inf, -merits), tolerance)


def _friedman(ranks: FloatArray) -> Friedman:
    test = friedman(ranks)
    return Friedman(
        chi2=test.chi2,
        chi2_uncorrected=test.chi2_uncorrected,
        df=test.df,
        p_value=test.p_value,
        iman_davenport=Figures(
            statistic=test.f if math.isfinite(test.f) else None,
            df=test.df,
            df_denominator=test.df_denominator,
            p_value=test.f_p_value,
        ),
    )


def _tallies(results: Sequence[DatasetResult]) -> dict[tuple[str, str], Counter[Verdict]]:
    """Each pair's verdicts on the single data sets, with the pair in either order."""
    tallies: dict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
    for pair in (pair for result in results for pair in result.comparisons):
        tallies[pair.a, pair.b][pair.verdict] += 1
        tallies[pair.b, pair.a][_MIRRORED.get(pair.verdict, pair.verdict)] += 1
    return tallies


def datasets_needed(pairs: int, alpha: float) -> int:
    """The fewest data sets on which winning all of them is significant, in a family of so many pairs."""
    return next(count for count in itertools.count(1) if pairs * 2.0 ** (1 - count) < alpha)


def _too_few_datasets(datasets: int, pairs: int, alpha: float) -> str | None:
    needed = datasets_needed(pairs, alpha)
    if datasets >= needed:
        return None
    allowance = f" once {pairs} pairs are allowed for" if pairs > 1 else ""
    return (
        f"{datasets} data sets cannot reach alpha {alpha:g}{allowance}, whatever the scores: winning on all "
        f"of them gives p = {smallest_sign_p(datasets):.3g}. {needed} data sets can. The ranks and any "
        "verdicts on single data sets hold for these data sets, but cannot show which learner is better on "
        "others like them."
    )


def _incomplete_note(incomplete: dict[str, int], datasets: int) -> str | None:
    listed = ", ".join(f"{learner} on {count}" for learner, count in incomplete.items() if count)
    if not listed:
        return None
    return (
        f"Fits failed or are missing for {listed} of the {datasets} data sets. Incomplete learners tie for "
        "last there, and the sign test decides their pairs."
    )
