"""A run's stored predictions as one DataFrame."""

from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.store import parquet
from bakeoff.tasks.store.record import read_evidence, read_manifest


def predictions_table(folder: Path) -> pd.DataFrame:
    """The stored predictions beside their truth, with classes as labels and a column for each probability."""
    if not read_manifest(folder).has_rows:
        raise InputError("This run has scores only, and no predictions.")
    outputs, parts = read_evidence(folder).outputs, []
    with parquet.reading(folder / parquet.PREDICTIONS):
        stored, rows = (pd.read_parquet(folder / name) for name in (parquet.PREDICTIONS, parquet.ROWS))
    for name, said in stored.groupby("dataset", observed=True, sort=False):
        target = outputs[str(name)].rows.target
        truth = target.values[np.searchsorted(rows["row"][rows["dataset"] == name], said["row"])]
        values = said.get("values", said["prediction"]).fillna(said["prediction"]).to_numpy()
        if target.classes:
            labels = pd.Index(target.classes)
            truth, values = labels[truth].to_numpy(), labels[values.astype(int)].to_numpy()
        part = said[["dataset", "learner", "split", "row"]].assign(truth=list(truth), prediction=list(values))
        chances = said["probabilities"].dropna()
        if target.classes and len(chances):
            names = [f"probability:{label}" for label in target.classes]
            part = part.join(pd.DataFrame(np.stack(chances.to_list()), chances.index, names))
        parts.append(part)
    return pd.concat(parts, ignore_index=True) if parts else stored
