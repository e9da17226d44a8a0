"""Hash a data set's content, the same way in every process."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.model.sample import Target


def fingerprint(features: Any, kinds: tuple[str, ...], target: Target, extras: tuple[Any, ...] = ()) -> str:
    """``extras`` is what else a learner can see: text, and columns."""
    digest = hashlib.sha256()
    if isinstance(features, pd.DataFrame):
        content = [list(features.columns), *(cells for _, cells in features.items())]
    else:
        content = [
            features.shape,
            *(pd.Series(part) for part in (features.indptr, features.indices, features.data)),
        ]
    weights = () if target.weights is None else ("weights", pd.Series(target.weights))
    for part in (*content, kinds, target.classes, pd.Series(target.values), *extras, *weights):
        for piece in _pieces(part):
            digest.update(len(piece).to_bytes(8))
            digest.update(piece)
    return digest.hexdigest()


def _pieces(part: Any) -> Iterator[bytes]:
    if not isinstance(part, pd.Series):
        yield json.dumps(part).encode()
    elif not isinstance(part.dtype, np.dtype) or part.dtype.kind not in "iufM":
        codes, levels = part.factorize()
        yield json.dumps(levels.tolist()).encode()
        yield codes.astype("<i8").tobytes()
    elif part.dtype.kind == "f":
        # NaN has many bit patterns, and zero has two.
        values = part.to_numpy("<f8") + 0.0
        values[np.isnan(values)] = np.nan
        yield b"float"
        yield values.tobytes()
    else:
        yield b"date" if part.dtype.kind == "M" else b"whole"
        yield part.to_numpy().astype("<i8", copy=False).tobytes()
