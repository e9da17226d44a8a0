"""Give a user's metric the labels as the user has them, and not as the text that they are matched by."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.sample import Prediction, Target


def with_labels(metric: Metric, texts: pd.Series, values: pd.Series) -> Metric:
    """``texts`` is the truth as text, indexed by position in ``values``."""
    first_rows = texts.drop_duplicates()
    labels: Mapping[str, Any] = dict(zip(first_rows, values.iloc[first_rows.index].tolist(), strict=True))
    are_words = any(isinstance(label, str) for label in labels.values())

    def own_label(name: Any) -> Any:
        if name in labels or are_words:
            return labels.get(name, name)
        number = pd.to_numeric(name, errors="coerce")
        return name if pd.isna(number) else number

    def score(target: Target, prediction: Prediction) -> float:
        return metric.score(replace(target, classes=tuple(map(own_label, target.classes))), prediction)

    return replace(metric, score=score)
