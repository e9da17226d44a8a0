"""Numbers as text, with no more digits than their precision supports."""

import math
from collections.abc import Iterable, Sequence

from bakeoff.tasks.model.report import Comparison, Estimate, Interval

ABSENT = "–"
MIN_P = 0.0001
MAX_PLACES = 7
MAX_RATIO = 100
MAX_IN_FULL = 1e13
ROUNDING_ERROR_PLACES = 8
"""A value this many places below the last one shown is a rounding error, and is shown as zero."""


def _places(size: float, figures: int) -> int:
    # The exponent after rounding, so that 0.0999 to two figures is 0.10.
    return figures - 1 - int(f"{size:.{figures - 1}e}".partition("e")[2]) if size else 0


def places_for(intervals: Iterable[Interval | None], values: Iterable[float | None]) -> int:
    """Decimal places that give the typical half-width two figures; with no interval, the values four.

    >>> places_for([(0.009, 0.033)], [0.021]), places_for([(2400.0, 3600.0)], [3000.0])
    (3, -1)
    """
    halves = sorted(high / 2 - low / 2 for low, high in filter(None, intervals) if high > low)
    if halves:
        return _places(halves[(len(halves) - 1) // 2], 2)
    sizes = sorted(abs(value) for value in values if value)
    return _places(sizes[len(sizes) // 2], 4) if sizes else 0


def score_places(estimates: Sequence[Estimate], min_figures: int = 0) -> int:
    """The places for a column of scores: one more than usual if two of them would look the same."""
    places = places_for((e.interval for e in estimates), (e.mean or e.mean_finished for e in estimates))
    means = sorted({estimate.mean for estimate in estimates if estimate.mean})
    if min_figures and means:
        places = max(places, _places(means[len(means) // 2], min_figures))
    return places + (len({round(mean, places) for mean in means}) < len(means))


def own_places(estimate: Estimate, shared: int, min_figures: int = 0) -> int:
    """The places that its column shares, unless this score is of another order of precision."""
    needed = score_places([estimate], min_figures)
    return needed if not -1 <= shared - needed <= 2 and (estimate.interval or estimate.mean) else shared


def gap_places(comparison: Comparison) -> int:
    return places_for([comparison.interval], [comparison.difference])


def number(value: float | None, places: int) -> str:
    """The value to that many places. What is not zero is never shown as zero.

    >>> number(0.02149, 3), number(0.0002, 3), number(12345.6, -1), number(1.234e-9, 11)
    ('0.021', '0.0002', '12,350', '1.23e-09')
    """
    if value is None:
        return ABSENT
    if not round(value, places + ROUNDING_ERROR_PLACES):
        value = 0.0
    if value and not round(value, places):
        places = _places(value, 1)
    if places > MAX_PLACES or abs(value) >= MAX_IN_FULL:
        decimals = places - _places(value, 17) + 16
        return f"{value:.{min(max(decimals, 0), 9)}e}" if value else "0"
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}"


def rough(value: float | None, figures: int = 2) -> str:
    """
    >>> rough(0.01), rough(12345), rough(0.004567)
    ('0.01', '12,000', '0.0046')
    """
    text = number(value, _places(value or 0, figures))
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def with_percent(gap: float, places: int, base: float | None, signed: bool = False) -> str:
    """A gap, and its size in percent of ``base``. A base near or below zero gives no useful percent.

    >>> with_percent(0.05, 3, 0.2), with_percent(0.05, 3, 0.2, signed=True), with_percent(0.05, 3, -0.2)
    ('0.050 (25%)', '+0.050 (+25%)', '0.050')
    """
    plus = "+" if signed and gap > 0 else ""
    text = number(gap, places)
    if text == number(0, places):
        return text
    if base is None or abs(gap) > MAX_RATIO * base:
        return plus + text
    share = 100 * gap / base
    return f"{plus}{text} ({plus}{number(share, 0 if abs(share) >= 10 else 1)}%)"


def rounded_up(bound: float) -> tuple[float, int]:
    """An upper bound to two figures, so that it still holds, and the places to show it with.

    >>> rounded_up(0.00341)
    (0.0035, 4)
    """
    places = _places(bound, 2)
    return round(math.ceil(round(bound * 10.0**places, 6)) / 10.0**places, places), places


def plus_minus(mean: float, interval: Interval | None, places: int) -> str:
    """
    >>> plus_minus(301.2, (289.0, 313.0), 0)
    '301 ± 12'
    """
    spread = f" ± {number(interval[1] / 2 - interval[0] / 2, places)}" if interval else ""
    return number(mean, places) + spread


def seconds(value: float | None) -> str:
    return number(value, _places(value or 0, 2))


def span(interval: Interval | None, places: int) -> str:
    return f"{number(interval[0], places)} to {number(interval[1], places)}" if interval else ABSENT


def p_value(p: float | None, alpha: float) -> str:
    """Two figures, or as many as it takes to show which side of alpha it is on.

    >>> p_value(0.2332, 0.05), p_value(0.0496, 0.05), p_value(1e-14, 0.05)
    ('0.23', '0.0496', '<0.0001')
    """
    if p is None:
        return ABSENT
    if p < MIN_P <= alpha:
        return f"<{MIN_P}"
    places = _places(p, 2)
    while places < MAX_PLACES and p != alpha and (round(p, places) - alpha) * (p - alpha) <= 0:
        places += 1
    return "1" if round(p, places) == 1 else number(p, places)


def p_equals(p: float | None, alpha: float) -> str:
    """
    >>> p_equals(0.2332, 0.05), p_equals(1e-14, 0.05)
    ('p = 0.23', 'p < 0.0001')
    """
    text = p_value(p, alpha)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def chance(probability: float) -> str:
    if probability < 0.01:
        return "<1%"
    return ">99%" if probability > 0.99 else f"{probability:.0%}"
