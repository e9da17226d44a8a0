"""Take the frames of other libraries, such as Polars and Arrow, without importing those libraries."""

from typing import Any

import pandas as pd


def as_pandas(value: Any) -> Any:
    """Another library's frame or column as that of pandas. Any other value is returned as it is."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return value  # Here an attribute may be a column's name.
    if type(value).__name__ == "LazyFrame":
        value = value.collect()
    return value.to_pandas() if hasattr(value, "to_pandas") else value
