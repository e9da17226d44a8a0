"""Is the advice on an inconclusive pair right? Follow it, and measure the power that it gives."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from benchmarks.calibration.batches import Batches
from benchmarks.calibration.cell import ALPHA, Cell, Learner
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.trials import OURS

STRENGTHS = (0.65, 0.35, 0.0)
"""Of the worse learner's features. The rows are asked for the gap at the first."""
PILOT_SHARE = 0.25


def advice_figures(cell: Cell, batches: Batches) -> dict[str, float]:
    """The median advice, and the power in new trials: at the detectable gap, and with the advised rows."""
    pilot = replace(batches, share=PILOT_SHARE * batches.share)
    pilots = [_against(cell, strength, pilot) for strength in STRENGTHS]
    gaps = [abs(float(records["estimate"].mean())) for records in pilots]
    offered = []
    for number in pilots[0]["trial"]:
        (grid,) = Trial.draw(_with_strength(cell, STRENGTHS[0]), batches.seed, number).run().values()
        # With the true gap as the margin, the advice is about that gap unless a larger one was seen.
        offered.append(
            compare_pair(method_for(grid), *grid.learners, alpha=ALPHA, family=1, margin=gaps[0]).advice
        )
    advised = [advice for advice in offered if advice and advice.gap == gaps[0]]
    detectable = float(np.median([advice.detectable_gap for advice in advised if advice.detectable_gap]))
    rows = round(np.median([advice.rows_needed for advice in advised if advice.rows_needed]))

    fresh = replace(batches, seed=batches.seed + 1)
    at_gap = _against(cell, float(np.interp(detectable, [0, *gaps], [1, *STRENGTHS])), fresh)
    with_rows = _against(replace(cell, rows=rows), STRENGTHS[0], fresh)
    return {
        "trials": len(at_gap),
        "detectable": detectable,
        "power_at_gap": _power(at_gap),
        "gap": gaps[0],
        "rows": rows,
        "power_with_rows": _power(with_rows),
    }


def _with_strength(cell: Cell, strength: float) -> Cell:
    pair = (cell.learners[0], Learner(cell.learners[0].algorithm, strength))
    return replace(cell, learners=pair, pairs=(pair,))


def _against(cell: Cell, strength: float, batches: Batches) -> pd.DataFrame:
    records = batches.records(_with_strength(cell, strength))
    return records[records["rule"] == OURS]


def _power(records: pd.DataFrame) -> float:
    return float((records["side"] == np.sign(records["estimate"].mean())).mean())
