"""How the numbers on an axis are written."""

import math
from decimal import Decimal

from matplotlib.ticker import Formatter

_SUFFIXES = {0: "", 3: "k", 6: "M", 9: "B", 12: "T"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MIN_PLAIN_POWER, MAX_PLAIN_POWER = -5, 4


class RoundNumbers(Formatter):
    """Each can be read by itself. matplotlib's own formatter moves the exponent to the end of the axis.

    >>> RoundNumbers().format_ticks([0, 1e7, 2e7]), RoundNumbers("%").format_ticks([-0.05, 0, 0.05])
    (['0', '10M', '20M'], ['-0.05%', '0%', '0.05%'])
    """

    def __init__(self, unit: str = "") -> None:
        self.unit = unit

    def format_ticks(self, values: list[float]) -> list[str]:
        largest = math.floor(math.log10(max(map(abs, values))))
        power = 0 if MIN_PLAIN_POWER <= largest <= MAX_PLAIN_POWER else largest - largest % 3
        power = power if power in _SUFFIXES else largest
        suffix = _SUFFIXES.get(power, f"×10{str(power).translate(_RAISED)}")
        scaled = [value / 10.0**power for value in values]
        places = max(-Decimal(f"{scaled[1] - scaled[0]:.0e}").adjusted(), 0)
        return [(f"{x:,.{places}f}{suffix}" if round(x, places) else "0") + self.unit for x in scaled]
