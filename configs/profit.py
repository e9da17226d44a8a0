"""A metric in a file of its own, for credit.yaml."""

from typing import Any

import numpy as np


def profit(status: Any, predicted: Any, amount: Any) -> float:
    """Per applicant. A loan that is granted earns 15% of its amount, or loses 60% of it if it goes bad."""
    return float(np.mean((predicted == "good") * amount * np.where(status == "good", 0.15, -0.6)))
