"""From a test to a verdict. The verdict, the adjusted p-value and the interval come from one procedure."""

import math
from dataclasses import dataclass
from typing import Literal, Protocol

Outcome = Literal["a_better", "b_better", "equivalent", "inconclusive"]

MAX_SHARE_MARGIN = 0.01


class GapTest(Protocol):
    """A two-sided test of a minus b. Its interval excludes 0 just when its p-value is below 1 - level."""

    @property
    def p_value(self) -> float: ...

    def interval(self, level: float) -> tuple[float, float]: ...


@dataclass(frozen=True)
class Decision:
    """What a test says of the difference a minus b, as one of a family of comparisons."""

    verdict: Outcome
    negligible: bool
    """Whether there is a winner, but by less than the margin."""
    p_adjusted: float
    interval: tuple[float, float] | None


def bonferroni(p_value: float, family: int) -> float:
    """The p-value adjusted for being one of ``family``.

    >>> bonferroni(0.01, family=3), bonferroni(0.5, family=3)
    (0.03, 1.0)
    """
    return min(1.0, p_value * family)


def family_level(alpha: float, family: int) -> float:
    """The level of each interval at which all ``family`` of them hold together at ``1 - alpha``.

    >>> family_level(0.05, family=10)
    0.995
    """
    return 1 - alpha / family


def interval_verdict(
    interval: tuple[float, float], margin: float, higher_is_better: bool
) -> tuple[Outcome, bool]:
    """The verdict that an interval of a minus b gives, and whether a win is negligible.

    >>> interval_verdict((0.002, 0.008), margin=0.01, higher_is_better=True)
    ('a_better', True)
    >>> interval_verdict((-0.002, 0.008), margin=0.01, higher_is_better=True)
    ('equivalent', False)
    """
    low, high = interval
    inside_margin = -margin < low and high < margin
    if low > 0 or high < 0:
        return ("a_better" if (low > 0) == higher_is_better else "b_better"), inside_margin
    return ("equivalent" if inside_margin else "inconclusive"), False


def decide(
    test: GapTest, *, alpha: float, family: int = 1, margin: float, higher_is_better: bool
) -> Decision:
    """The decision from a test of a minus b, with Bonferroni's allowance for the family.

    >>> from bakeoff.stats_core.ttest import TTest
    >>> decide(TTest(-0.02, 0.005, df=29), alpha=0.05, margin=0.01, higher_is_better=False).verdict
    'a_better'
    """
    interval = test.interval(family_level(alpha, family))
    verdict, negligible = interval_verdict(interval, margin, higher_is_better)
    return Decision(verdict, negligible, bonferroni(test.p_value, family), interval)


def decide_without_interval(p_value: float, *, a_leads: bool, alpha: float, family: int = 1) -> Decision:
    """The decision from a test that has no interval, and so can never show equivalence.

    >>> decide_without_interval(0.02, a_leads=True, alpha=0.05, family=3).verdict
    'inconclusive'
    """
    adjusted = bonferroni(p_value, family)
    leader: Outcome = "a_better" if a_leads else "b_better"
    return Decision(leader if adjusted < alpha else "inconclusive", False, adjusted, None)


def default_margin(
    best: float, *, is_share: bool, higher_is_better: bool, perfect: float = math.inf
) -> float:
    """The difference too small to matter, given the best learner's score.

    It is 0.01 for a metric on [0, 1], and 1% of the score for any other. But it is at most a tenth of the
    distance from a ``perfect`` score, which for a metric on [0, 1] need not be given.

    >>> default_margin(0.25, is_share=True, higher_is_better=False)
    0.01
    >>> default_margin(0.005, is_share=True, higher_is_better=False)
    0.0005
    >>> round(default_margin(0.999, is_share=False, higher_is_better=True, perfect=1), 6)
    0.0001
    """
    if is_share:
        return min(MAX_SHARE_MARGIN, abs(float(higher_is_better) - best) / 10)
    return min(abs(best) / 100, abs(perfect - best) / 10)
