"""Running a cell's trials in batches, on several cores and with an optional cache."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks.calibration.cell import Cell
from benchmarks.calibration.trials import BATCH, run_batch


@dataclass(frozen=True)
class Batches:
    share: float = 1.0
    """Of each cell's trials. A larger share runs the same trials and more."""
    seed: int = 0
    jobs: int = 1
    cache: Path | None = None

    def records(self, cell: Cell) -> pd.DataFrame:
        run = Memory(self.cache, verbose=0).cache(run_batch)
        count, key = max(1, round(self.share * cell.trials / BATCH)), replace(cell, trials=0)
        batches = Parallel(self.jobs)(delayed(run)(key, self.seed, batch) for batch in range(count))
        return pd.DataFrame(pd.concat(batches, ignore_index=True))
