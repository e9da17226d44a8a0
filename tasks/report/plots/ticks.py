"""Where an axis has its ticks, and how they are written."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from matplotlib.ticker import MaxNLocator

_SUFFIXES = {0: "", 3: "k", 6: "M", 9: "B", 12: "T"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MIN_PLAIN_POWER, MAX_PLAIN_POWER = -5, 4


@dataclass(frozen=True)
class Axis:
    label: str = ""
    ticks: Mapping[float, str] | None = None
    """The text at each place. By default, a few round numbers."""
    unit: str = ""

    def ticks_within(self, low: float, high: float, most: int) -> Mapping[float, str]:
        return round_ticks(low, high, most, self.unit) if self.ticks is None else self.ticks


def round_ticks(low: float, high: float, most: int, unit: str = "") -> dict[float, str]:
    """Round numbers, each of which can be read by itself.

    >>> list(round_ticks(0, 2.2e7, 3).values()), list(round_ticks(-0.06, 0.06, 3).values())
    (['0', '10M', '20M'], ['-0.05', '0', '0.05'])
    """
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    power = 0 if MIN_PLAIN_POWER <= largest <= MAX_PLAIN_POWER else largest - largest % 3
    if power not in _SUFFIXES:
        power = largest
    suffix = _SUFFIXES.get(power, f"×10{str(power).translate(_RAISED)}")
    scale = 10.0**power
    values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low / scale, high / scale)
    places = max(-Decimal(f"{values[1] - values[0]:.0e}").adjusted(), 0)
    return {
        value * scale: (f"{value:,.{places}f}{suffix}" if round(value, places) else "0") + unit
        for value in values
        if low <= round(value, places) * scale <= high
    }
