"""Which learner to use, which could be the best, and the most that the choice can lose."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from bakeoff.stats_core.verdict import GapTest, family_level

Pair = tuple[str, str]


@dataclass(frozen=True)
class BestLearners:
    learner: str
    could_be_best: tuple[str, ...]
    """Best mean first. The true best is among them with probability 1 - alpha or more."""
    most_lost: float
    """How much better than ``learner`` the true best can be, at the same confidence."""


def choose(
    means: Mapping[str, float],
    tests: Mapping[Pair, GapTest],
    *,
    alpha: float,
    higher_is_better: bool,
    family: int | None = None,
) -> BestLearners:
    """Multiple comparisons with the best (Gupta 1965, Hsu 1984).

    ``tests`` has a minus b for every pair, or at least for those of the learner with the best mean.
    Only the true best learner's own pairs can wrongly exclude it. So alpha is shared among L - 1 pairs, not
    all L (L - 1) / 2. Give the verdicts' ``family`` too: then no learner that lost a verdict is kept.

    >>> from bakeoff.stats_core.ttest import TTest
    >>> means = {"a": 0.9, "b": 0.89, "c": 0.6}
    >>> tests = {(a, b): TTest(means[a] - means[b], 0.01) for a, b in ("ab", "ac", "bc")}
    >>> choice = choose(means, tests, alpha=0.05, higher_is_better=True)
    >>> choice.learner, choice.could_be_best, round(choice.most_lost, 4)
    ('a', ('a', 'b'), 0.0124)
    """
    level = family_level(alpha, max(1, min(len(means) - 1, family or len(means))))
    max_lead: dict[Pair, float] = {}
    for (a, b), test in tests.items():
        low, high = test.interval(level)
        max_lead[a, b], max_lead[b, a] = (high, -low) if higher_is_better else (-low, high)
    ranked = sorted(means, key=lambda name: -means[name] if higher_is_better else means[name])
    beaten = {name for (name, _), lead in max_lead.items() if lead < 0}
    # If pairs were judged on different splits, a can beat b, b beat c, and c beat a.
    kept = [name for name in ranked if name not in beaten] or ranked
    leads = [max_lead.get((name, kept[0]), math.inf) for name in kept[1:]]
    return BestLearners(kept[0], tuple(kept), max([0.0, *leads]))
