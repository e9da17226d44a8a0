"""The fits that a run would have made, had it stopped each learner when the product says so."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.rounds import FOLDS
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.stopping import after_round
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.plan.round_sizes import looks
from bakeoff.tasks.split.draw import draw_splits
from benchmarks.calibration.cell import ALPHA

OPTIONS = Analysis(alpha=ALPHA)


def stopped(full: ScoreGrid, learners: Sequence[str]) -> ScoreGrid:
    """The grid that a run of only these learners leaves."""
    ends = [*range(FOLDS, len(full.splits), FOLDS), len(full.splits)]
    if full.design.scheme != "adaptive" and full.outputs is not None:
        splits = draw_splits(full.outputs.rows, Resampling(scheme=full.design.scheme), full.metric)
        ends = [*looks(splits), len(splits)]
    done = dict.fromkeys(learners, ends[0])
    while to_fit := after_round(first_splits(full, done), OPTIONS).to_fit:
        done |= {name: ends[ends.index(count) + 1] for name, count in to_fit.items()}
    return first_splits(full, done)


def first_splits(full: ScoreGrid, done: Mapping[str, int]) -> ScoreGrid:
    """The grid with the first so many splits of each learner."""
    splits = full.splits[: max(done.values())]
    scores = [np.where(splits < count, full.of(name)[splits], np.nan) for name, count in done.items()]
    design = full.design.model_copy(update={"splits": len(splits)})
    return replace(full, learners=tuple(done), splits=splits, scores=np.array(scores), design=design)
