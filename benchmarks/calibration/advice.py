"""Is the advice on an inconclusive pair right? Follow it, and measure the power that it gives."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.rounds import FOLDS
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from benchmarks.calibration.batches import Batches
from benchmarks.calibration.cell import ALPHA, Cell, Learner
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import first_splits
from benchmarks.calibration.trials import OURS, WINNERS

STRENGTHS = (0.65, 0.35, 0.0)
"""Of the worse learner's features. The rows are asked for the gap at the first."""
PILOT_SHARE = 0.25
FEW_ROUNDS = (1, 2, 3, 5)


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
        # Where even a learner with no signal is closer than that, the trials have a smaller gap.
        "planted": abs(float(at_gap["estimate"].mean())),
        "power_at_gap": _power(at_gap),
        "gap": gaps[0],
        "rows": rows,
        "power_with_rows": _power(with_rows),
    }


def splits_advice_figures(cell: Cell, batches: Batches) -> dict[str, int]:
    """Of the pairs that are open after a few rounds: how many were told that more splits help, or do not,
    and how many of each have a winner after ten."""
    counts = dict.fromkeys(("trials", "help", "help, won", "no help", "no help, won"), 0)
    a, b = names = [learner.name for learner in cell.pairs[-1]]
    for number in range(round(batches.share * cell.trials)):
        (full,) = Trial.draw(cell, batches.seed, number).run().values()
        *early, last = (
            compare_pair(method_for(grid), a, b, alpha=ALPHA, family=1, margin=0)
            for grid in (
                first_splits(full, dict.fromkeys(names, FOLDS * count)) for count in (*FEW_ROUNDS, 10)
            )
        )
        counts["trials"] += 1
        for advice in (pair.advice for pair in early if pair.advice):
            said = "help" if advice.more_splits_help else "no help"
            counts[said] += 1
            counts[f"{said}, won"] += last.verdict in WINNERS
    return counts


def _with_strength(cell: Cell, strength: float) -> Cell:
    pair = (cell.learners[0], Learner(cell.learners[0].algorithm, strength))
    return replace(cell, learners=pair, pairs=(pair,))


def _against(cell: Cell, strength: float, batches: Batches) -> pd.DataFrame:
    records = batches.records(_with_strength(cell, strength))
    return records[records["rule"] == OURS]


def _power(records: pd.DataFrame) -> float:
    return float((records["side"] == np.sign(records["estimate"].mean())).mean())
