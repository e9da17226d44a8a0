"""From a cell's records to its rates and widths."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks.calibration.cell import ALPHA, Cell
from benchmarks.calibration.trials import OURS

LIMIT_REACH = float(ndtri(1 - ALPHA / 2))
"""The limit is the interval that knows the estimate's true standard deviation: this many of them each way."""
MIDDLING_GAPS = (1.5, 4.5)
"""In true standard deviations."""
STEADY = {"linear", "ridge", "stronger ridge"}
HEAVY_TAILED = ("heavy tails", "skewed", "outliers", "incomes", "diamonds", "flight delays")
"""The worlds whose squared errors rest on a few rows."""


def monte_carlo_error(share: float, trials: float) -> float:
    return math.sqrt(share * (1 - share) / trials)


def labels_of(cell: Cell, metric: str) -> dict[str, object]:
    return {
        "cell": cell.name,
        "origin": cell.origin,
        "is_default": cell.is_default,
        "is_heavy": cell.world in HEAVY_TAILED and metric in ("mse", "r2"),
        "metric": metric,
    }


def pair_figures(cell: Cell, records: pd.DataFrame) -> pd.DataFrame:
    """A row for each metric, pair and rule. A learner's own score is the pair -1."""
    figures = []
    for (metric, at), of_pair in records.groupby(["metric", "pair"], sort=False):
        a, b = cell.pairs[int(str(at))]
        is_equal = at != -1 and (cell.all_equal or a.kind == b.kind)
        ours = of_pair[of_pair["rule"] == OURS] if at != -1 else of_pair
        true_gap, deviation = 0.0 if is_equal else ours["estimate"].mean(), ours["estimate"].std()
        is_middling = MIDDLING_GAPS[0] <= abs(true_gap) / deviation <= MIDDLING_GAPS[1]
        for rule, own in of_pair.groupby("rule", sort=False):
            # A peer trains on another share of the rows, so it has its own true gap.
            truth = 0.0 if is_equal else own["estimate"].mean()
            right_side = np.sign(true_gap)
            limit_power = (right_side * ours["estimate"] > LIMIT_REACH * deviation).mean()
            figures.append(
                labels_of(cell, str(metric))
                | {
                    "pair": a.kind if at == -1 else f"{a.kind} vs {b.kind}",
                    "rule": rule,
                    "trials": len(own),
                    "gap": true_gap / deviation,
                    "false": (own["side"] != 0).mean() if is_equal else np.nan,
                    "wrong_way": np.nan if is_equal else (own["side"] == -np.sign(truth)).mean(),
                    "is_steady": {a.algorithm, b.algorithm} <= STEADY,
                    "covered": np.nan
                    if is_equal or own["low"].isna().all()
                    else ((own["low"] <= truth) & (truth <= own["high"])).mean(),
                    "width": (own["high"] - own["low"]).median() / (2 * LIMIT_REACH * deviation),
                    "power": (own["side"] == right_side).mean() if is_middling else np.nan,
                    "limit_power": limit_power if is_middling else np.nan,
                    "fits": own["fits"].mean(),
                }
            )
    return pd.DataFrame(figures)


def family_figures(cell: Cell, records: pd.DataFrame) -> dict[str, float]:
    """A winner is false if it is not truly better. Of equally good best learners, the first is the best."""
    kinds = [learner.kind for learner in cell.learners]
    merits = (
        pd.Series(np.mean(records["merits"].tolist(), axis=0)).groupby(kinds).transform("mean").to_numpy()
    )
    best = int(merits.argmax())
    unequal = int((merits[:, None] > merits).sum())
    true_wins = np.array([sum(merits[a] > merits[b] for a, b in wins) for wins in records["wins"]])
    return {
        "trials": len(records),
        "false": float(np.mean(true_wins < records["wins"].map(len))),
        "best_kept": float(np.mean([best in kept for kept in records["could_be_best"]])),
        "loss_held": float(np.mean(merits[best] - merits[records["chosen"]] <= records["most_lost"])),
        "found": float(true_wins.mean() / unequal) if unequal else math.nan,
        "kept": float(records["could_be_best"].map(len).mean()),
        "fits": float(records["fits"].mean()),
    }
