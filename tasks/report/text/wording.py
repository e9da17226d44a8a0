"""The words for verdicts and tests, which every rendering shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import (
    Comparison,
    DatasetResult,
    Figures,
    MetricResult,
    OverallComparison,
    Verdict,
)
from bakeoff.tasks.split.schemes import scheme_named, scheme_of

Compared = Comparison | OverallComparison

TEST_NAMES = {
    "t": "paired t-test",
    "t_floor": "widened paired t-test",
    "rows": "row-based test",
    "serial": "Diebold-Mariano test",
    "seeds": "test on seeds and rows",
    "t_seeds": "t-test on seeds alone (Welch)",
    "t_uncorrected": "uncorrected t-test",
    "sign": "sign test",
    "sign_uncorrected": "uncorrected sign test",
    "runtime_sign": "sign test on run times",
    "bayes": "Bayesian t-test",
    "t_5x2": "5x2 t-test (Dietterich)",
    "f_5x2": "5x2 F-test (Alpaydin)",
    "mcnemar": "exact McNemar test",
    "z": "paired z-test",
    "bootstrap": "paired bootstrap",
    "wilcoxon": "Wilcoxon signed-rank test",
}
_MIRRORED: dict[Verdict, Verdict] = {"a_better": "b_better", "b_better": "a_better"}


@dataclass(frozen=True)
class Finding:
    """A claim and the evidence for it, each with its punctuation."""

    claim: str
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.claim} {self.evidence}".rstrip()


def name_of_test(key: str, scheme: str = "") -> str:
    """
    >>> name_of_test("t_floor", "kfold"), name_of_test("t", "disjoint")
    ('widened corrected t-test', 'paired t-test')
    """
    if key in ("t", "t_floor") and scheme:
        return TEST_NAMES[key].replace(TEST_NAMES["t"], scheme_named(scheme).t_test.name)
    return TEST_NAMES.get(key, key)


def level(alpha: float) -> str:
    return f"{digits.percent(1 - alpha)} interval"


def subject_noun(result: DatasetResult) -> str:
    """One split can only judge the predictors that were trained on it."""
    return (
        "predictor" if scheme_of(result.design).judges_predictors and not result.design.seeds else "learner"
    )


def direction(higher_is_better: bool) -> str:
    return f"{'higher' if higher_is_better else 'lower'} is better"


def directions(results: Sequence[MetricResult]) -> str:
    """As in "Lower is better for error and brier; higher for auc." """
    lower, higher = (
        listed(dict.fromkeys(r.metric for r in results if r.higher_is_better == side))
        for side in (False, True)
    )
    if lower and higher:
        return f"Lower is better for {lower}; higher for {higher}."
    return f"{direction(bool(higher)).capitalize()}."


def has_winner(verdict: Verdict) -> bool:
    return verdict in _MIRRORED


def rival_of(pair: Compared, learner: str) -> str:
    return pair.b if pair.a == learner else pair.a


def seen_from(pair: Compared, learner: str, verdict: Verdict | None = None) -> Verdict:
    """The pair's verdict, or another one on the same pair, as if ``learner`` were its ``a``."""
    verdict = verdict or pair.verdict
    return verdict if pair.a == learner else _MIRRORED.get(verdict, verdict)


def verdict_label(verdict: Verdict, a: str, b: str, negligible: bool = False) -> str:
    if verdict not in _MIRRORED:
        return verdict
    return f"{a if verdict == 'a_better' else b} is better{', negligibly' if negligible else ''}"


def pair_label(pair: Compared) -> str:
    return verdict_label(pair.verdict, pair.a, pair.b, isinstance(pair, Comparison) and pair.negligible)


def adjusted_p(pair: Compared, alpha: float, scheme: str = "") -> str:
    if pair.p_adjusted is None or pair.method not in pair.tests:
        return "no test applies"
    adjusted = "" if pair.p_adjusted == pair.p_value else "adjusted "
    return f"{name_of_test(pair.method, scheme)}, {adjusted}{digits.p_equals(pair.p_adjusted, alpha)}"


def win_counts(pair: Compared, test: Figures, deed: str, unit: str, first: str | None = None) -> str:
    """Counts that add up, as in "a scored better on 20 splits and b on 7, with 3 ties"."""
    wins = {pair.a: test.wins or 0, pair.b: test.losses or 0}
    first = first or max(wins, key=wins.__getitem__)
    second, ties = rival_of(pair, first), f", with {counted(test.ties, 'tie')}" if test.ties else ""
    return f"{first} {deed} on {counted(wins[first], unit)} and {second} on {wins[second]:,}{ties}"


_STANDINGS = {
    "b_better": "{it} is worse than {rivals}",
    "b_better, negligibly": "{it} is worse than {rivals} by too little to matter",
    "a_better": "{it} is better than {rivals}",
    "a_better, negligibly": "{it} is better than {rivals} by too little to matter",
    "equivalent": "{it} is equivalent to {rivals}",
    "tied": "{it} is tied with {rivals}",
    "inconclusive": "the data cannot tell {it} from {rivals}",
    "incomplete": "{it} has no verdict against {rivals}, because fits failed",
}


def standing(learner: str, pairs: Sequence[Compared], named: bool = False) -> str:
    """How one learner fares in its pairs, as in "it is better than a and b; it is tied with c"."""
    rivals: dict[str, list[str]] = {key: [] for key in _STANDINGS}
    for pair in pairs:
        slight = isinstance(pair, Comparison) and pair.negligible and pair.verdict in _MIRRORED
        rivals[seen_from(pair, learner) + (", negligibly" if slight else "")].append(rival_of(pair, learner))
    clauses: list[str] = []
    for key, names in rivals.items():
        if names:
            it = learner if named and not clauses else "it"
            clauses.append(_STANDINGS[key].format(it=it, rivals=listed(names)))
    return "; ".join(clauses)
