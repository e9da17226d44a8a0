"""Ids and row counters: columns that name a row and say nothing of it."""

import numpy as np
import pandas as pd

from bakeoff.tasks.load.dataset import Kind


def id_reason(name: str, cells: pd.Series, kind: Kind) -> str | None:
    """Why the column is an id or a row counter, or None if it is neither."""
    if kind == "number" and len(cells) > 2 and (np.diff(cells.to_numpy()) == 1).all():
        return "a row counter"
    return "an id" if name.lower().endswith("id") and cells.is_unique else None
