"""The words for verdicts and tests, which every rendering shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.phrases import counted, listed
from bakeoff.tasks.model.report import Comparison, DatasetResult, OverallComparison, Verdict
from bakeoff.tasks.model.schemes import scheme_named

Pair = Comparison | OverallComparison

TEST_NAMES = {
    "t": "paired t-test",
    "t_floor": "paired t-test with a variance floor",
    "rows": "row-based test",
    "serial": "Diebold-Mariano test",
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
    """A claim, and the evidence for it."""

    claim: str
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.claim}: {self.evidence}." if self.evidence else f"{self.claim}."


def name_of_test(key: str, scheme: str = "") -> str:
    """
    >>> name_of_test("t_floor", "kfold"), name_of_test("t", "disjoint")
    ('corrected t-test with a variance floor', 'paired t-test')
    """
    if key in ("t", "t_floor") and scheme:
        return TEST_NAMES[key].replace(TEST_NAMES["t"], scheme_named(scheme).t_test.name)
    return TEST_NAMES.get(key, key)


def level(alpha: float) -> str:
    return f"{digits.percent(1 - alpha)} interval"


def subject_noun(result: DatasetResult) -> str:
    """One split can only judge the predictors that were trained on it."""
    return "predictor" if scheme_named(result.design.scheme).judges_predictors else "learner"


def direction(higher_is_better: bool) -> str:
    return f"{'higher' if higher_is_better else 'lower'} is better"


def has_winner(verdict: Verdict) -> bool:
    return verdict in _MIRRORED


def rival_of(pair: Pair, learner: str) -> str:
    return pair.b if pair.a == learner else pair.a


def seen_from(pair: Pair, learner: str, verdict: Verdict | None = None) -> Verdict:
    """The pair's verdict, or another one on the same pair, as if ``learner`` were its ``a``."""
    verdict = verdict or pair.verdict
    return verdict if pair.a == learner else _MIRRORED.get(verdict, verdict)


def verdict_label(verdict: Verdict, a: str, b: str, negligible: bool = False) -> str:
    if verdict not in _MIRRORED:
        return verdict
    return f"{a if verdict == 'a_better' else b} is better{', negligibly' if negligible else ''}"


def pair_label(pair: Pair) -> str:
    return verdict_label(pair.verdict, pair.a, pair.b, isinstance(pair, Comparison) and pair.negligible)


def adjusted_p(pair: Pair, alpha: float, scheme: str = "") -> str:
    if pair.p_adjusted is None or pair.method not in pair.tests:
        return "no test applies"
    adjusted = "" if pair.p_adjusted == pair.p_value else "adjusted "
    return f"{name_of_test(pair.method, scheme)}, {adjusted}{digits.p_equals(pair.p_adjusted, alpha)}"


def pair_finding(pair: Comparison, result: DatasetResult, alpha: float, placed: bool = True) -> Finding:
    """One pair's verdict on one data set, told from the side of the one that scored better."""
    a_leads = (pair.difference or 0) * (1 if result.higher_is_better else -1) >= 0
    a_leads = {"a_better": True, "b_better": False}.get(pair.verdict, a_leads)
    first, second = (pair.a, pair.b) if a_leads else (pair.b, pair.a)
    gap = _gap(pair, result, alpha, a_leads)
    both, where, metric = f"{first} and {second}", f" on {result.name}" if placed else "", result.metric
    margin = f"the margin of {digits.rough(result.margin, 3)}"
    match pair.verdict:
        case "a_better" | "b_better" if pair.negligible:
            claim = f"{first} is better than {second}{where}, but by too little to matter"
            return Finding(claim, f"its {metric} is {gap}, which is within {margin}")
        case "a_better" | "b_better":
            return Finding(f"{first} is better than {second}{where}", f"its {metric} is {gap}")
        case "equivalent":
            evidence = f"the {metric} of {first} is {gap}, so any gap is within {margin}"
            return Finding(f"{both} are equivalent{where}", evidence)
        case "tied":
            unit = "the held-out rows" if subject_noun(result) == "predictor" else "every split"
            return Finding(f"{both} are tied{where}", f"they have the same {metric} on {unit}")
        case "inconclusive":
            claim = f"The data cannot tell whether {first} or {second} is better{where}"
            if pair.difference is None:
                return Finding(claim, "the comparison is inconclusive")
            return Finding(claim, f"the {metric} of {first} is {gap}, which is inconclusive")
        case "incomplete":
            claim = f"The comparison of {both}{where} is incomplete, so there is no verdict"
            if pair.difference is None:
                return Finding(claim, "no split has a score for both")
            shared = f"on the {counted(pair.splits, 'split')} that both finished"
            return Finding(claim, f"{shared}, the {metric} of {first} is {gap}")


def _gap(pair: Comparison, result: DatasetResult, alpha: float, a_leads: bool) -> str:
    """How far the leader is ahead, as in "lower by 0.021 (95% interval 0.009 to 0.033)"."""
    sign = 1 if a_leads == result.higher_is_better else -1
    places = digits.gap_places(pair)
    if pair.interval is None:
        support = adjusted_p(pair, alpha, result.design.scheme)
    else:
        low, high = sorted(sign * end for end in pair.interval)
        support = f"{level(alpha)} {digits.span((low, high), places)}"
    size = None if pair.difference is None else sign * pair.difference
    return f"{'higher' if result.higher_is_better else 'lower'} by {digits.number(size, places)} ({support})"


def overall_finding(pair: OverallComparison, datasets: int, alpha: float, placed: bool = True) -> Finding:
    """One pair's verdict across data sets."""
    where = f" across the {datasets} data sets" if placed else ""
    first, second = (pair.b, pair.a) if pair.verdict == "b_better" else (pair.a, pair.b)
    evidence = adjusted_p(pair, alpha)
    if (sign := pair.tests.get("sign")) and sign.wins is not None:
        ahead, behind = (sign.wins, sign.losses) if first == pair.a else (sign.losses, sign.wins)
        evidence = f"{first} scores better on {ahead} and {second} on {behind} ({evidence})"
    claims = {
        "equivalent": f"{first} and {second} are equivalent{where}",
        "tied": f"{first} and {second} are tied{where}",
        "inconclusive": f"The data cannot tell whether {first} or {second} is better{where}",
        "incomplete": f"The comparison of {first} and {second}{where} is incomplete",
    }
    return Finding(claims.get(pair.verdict, f"{first} is better than {second}{where}"), evidence)


_STANDINGS = {
    "b_better": "{it} is worse than {rivals}",
    "b_better, negligibly": "{it} is worse than {rivals} by too little to matter",
    "a_better": "{it} is better than {rivals}",
    "a_better, negligibly": "{it} is better than {rivals} by too little to matter",
    "equivalent": "{it} is equivalent to {rivals}",
    "tied": "{it} is tied with {rivals}",
    "inconclusive": "{its} gap to {rivals} is inconclusive",
    "incomplete": "{it} has no verdict against {rivals}, for want of finished fits",
}


def standing(learner: str, pairs: Sequence[Pair], named: bool = False) -> str:
    """How one learner fares in its pairs, as in "it is better than a and b; it is tied with c"."""
    rivals: dict[str, list[str]] = {key: [] for key in _STANDINGS}
    for pair in pairs:
        slight = isinstance(pair, Comparison) and pair.negligible and pair.verdict in _MIRRORED
        rivals[seen_from(pair, learner) + (", negligibly" if slight else "")].append(rival_of(pair, learner))
    clauses: list[str] = []
    for key, names in rivals.items():
        if names:
            it, its = (learner, f"{learner}'s") if named and not clauses else ("it", "its")
            clauses.append(_STANDINGS[key].format(it=it, its=its, rivals=listed(names)))
    return "; ".join(clauses)
