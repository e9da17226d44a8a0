"""The formulas of the built-in metrics.

A metric that is a mean over rows is one function in ``losses``. Any other is a ``Formula``.
"""

from bakeoff.stats_core.metrics.formula import Formula, Weighted

__all__ = ["Formula", "Weighted"]
