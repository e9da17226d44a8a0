"""What differs between pandas 2 and 3, and the frames of other libraries, such as Polars and Arrow."""

from typing import Any

import numpy as np
import pandas as pd
from packaging.version import Version

_PANDAS = Version(pd.__version__).release

TEXT = (
    pd.StringDtype("pyarrow", na_value=np.nan) if _PANDAS >= (2, 3) else pd.StringDtype("pyarrow_numpy")  # type: ignore[call-overload]
)
"""What pandas 3 calls ``str``: Arrow text, with NaN for a missing cell.

Never write ``astype(str)``: in pandas 2 it turns a missing cell into the word "nan".
"""


def as_in_pandas_3(cells: pd.Series) -> tuple[str, pd.Series]:
    """The name of the dtype and the cells, as pandas 3 would have made them from the same values."""
    if _PANDAS < (3,):
        if cells.dtype in (object, TEXT) and pd.api.types.infer_dtype(cells) == "string":
            return "str", cells.astype(TEXT)
        if cells.dtype.kind in "mM" and cells.dt.unit == "ns":
            coarser = cells.dt.as_unit("us")
            cells = coarser if coarser.dt.as_unit("ns").equals(cells) else cells
    return str(cells.dtype), cells


def as_pandas(value: Any) -> Any:
    """Another library's frame or column as that of pandas. Any other value is returned as it is."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return value  # Here an attribute may be a column's name.
    if type(value).__name__ == "LazyFrame":
        value = value.collect()
    return value.to_pandas() if hasattr(value, "to_pandas") else value
