"""Match the rows of pandas objects by their index."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bakeoff.tasks.model.messages import InputError


def aligned(arguments: Sequence[tuple[str, Any]]) -> list[Any]:
    """The values of these named arguments, with their rows in the order of the first.

    Raises InputError where it is not clear whether rows belong together by index or by position.
    """
    indexed = [(name, value.index) for name, value in arguments if _is_pandas(value)]
    # A default index says nothing about rows that have other labels, so those are compared with each other.
    labelled = [(name, index) for name, index in indexed if not _is_default(index)]
    values = []
    for name, value in arguments:
        if _is_pandas(value) and labelled and _differ(value.index, labelled[0][1]):
            lead, index = labelled[0]
            same_labels = value.index.isin(index).all() and index.isin(value.index).all()
            is_default = _is_default(value.index)
            if same_labels and not is_default and index.is_unique and lead == arguments[0][0]:
                value = value.reindex(index)
            elif same_labels or not is_default:
                raise InputError(
                    f"{name} and {lead} have different indexes, so it is not clear which rows belong "
                    "together. To match them by index, give both the same index, with .loc or .sort_index(). "
                    "To match them by position, call .reset_index(drop=True) on both."
                )
        values.append(value)
    return values


def _is_pandas(value: Any) -> bool:
    return isinstance(value, pd.Series | pd.DataFrame)


def _is_default(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index)))


def _differ(one: pd.Index, other: pd.Index) -> bool:
    """Different lengths are left to the readers, whose messages give both."""
    return len(one) == len(other) and not one.equals(other)
