"""False winners and power with several seeds on one test set, by the product's own analysis.

    python -m benchmarks.seeds [--trials N] [--bert bert_100_seeds.csv]

A learner is a pool of fits, each with a score on every item. A trial draws seeds and items from the pools.
"""

import argparse
import functools
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.stopping import after_round
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import item_metric
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Design
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.plan.round_sizes import SEEDS_AFTER_ROUNDS
from benchmarks.calibration.tables import markdown

Draw = Callable[[np.random.Generator, int], list[FloatArray]]
"""Two learners' scores, as so many seeds by items. One item stands for the score of a whole test set."""
DESIGNS = {"3": (3, 3), "5": (5, 5), "10": (10, 10), "3 and 10": (3, 10), "in rounds": None}
ITEMS, POOL = 500, 200


@functools.cache
def networks(width: int, epochs: int) -> FloatArray:
    """Whether each of many networks, trained on 300 digits, is right on each of the others."""
    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [300])
    with warnings.catch_warnings(action="ignore"):
        fits = [
            MLPClassifier(width, max_iter=epochs, random_state=seed).fit(X[train], y[train])
            for seed in range(POOL)
        ]
    return np.array([fit.predict(X[test]) == y[test] for fit in fits], dtype=float)


def of_networks(
    first: tuple[int, int], second: tuple[int, int], swap: bool = False, collapse: float = 0
) -> Draw:
    """With ``swap``, a coin toss for each item swaps the learners, which makes them equal."""

    def draw(rng: np.random.Generator, seeds: int) -> list[FloatArray]:
        items = rng.integers(networks(*first).shape[1], size=ITEMS)
        swapped, learners = swap & (rng.random(ITEMS) < 0.5), []
        for own, other in ((first, second), (second, first)):
            ours, theirs = (
                networks(*recipe)[rng.integers(POOL, size=seeds)][:, items] for recipe in (own, other)
            )
            collapsed = rng.random((seeds, 1)) < collapse
            learners.append(
                np.where(collapsed, rng.random((seeds, ITEMS)) < 0.1, np.where(swapped, theirs, ours))
            )
        return learners

    return draw


def of_scores(scores: FloatArray) -> Draw:
    return lambda rng, seeds: list(rng.choice(scores, (2, seeds, 1), replace=False))


def grid_of(learners: list[FloatArray], seeds: tuple[int, ...], stops: bool) -> ScoreGrid:
    names, count, items = ("a", "b"), max(seeds), learners[0].shape[1]
    scores = np.array([learner[:count].mean(axis=1) for learner in learners])
    outputs = Outputs(
        Rows(Target(np.zeros(items))),
        lambda split: np.arange(items),
        lambda name, split: Prediction(learners[names.index(name)][split]),
        are_scores=True,
    )
    return ScoreGrid(
        dataset="trial",
        metric=item_metric("correct", True, []),
        learners=names,
        splits=np.arange(count),
        scores=np.where(np.arange(count) < np.array(seeds)[:, None], scores, np.nan),
        design=Design(scheme="holdout", splits=1, seeds=count, n_test=items, stop_early=stops),
        seeds={split: split for split in range(count)},
        outputs=outputs if items > 1 else None,
        planned=SEEDS_AFTER_ROUNDS[-1],
    )


def has_winner(learners: list[FloatArray], seeds: tuple[int, int] | None) -> bool:
    grid = grid_of(learners, seeds or (SEEDS_AFTER_ROUNDS[1],) * 2, stops=seeds is None)
    for count in () if seeds else SEEDS_AFTER_ROUNDS[2:]:
        if after_round(grid, Analysis(margin=0)).to_fit:
            grid = grid_of(learners, (count, count), stops=True)
    return compare_pair(method_for(grid), "a", "b", alpha=0.05, family=1, margin=0).verdict.endswith("better")


def rates(draw: Draw, trials: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    drawn = [draw(rng, SEEDS_AFTER_ROUNDS[-1]) for _ in range(trials)]
    return {
        name: 100 * float(np.mean([has_winner(trial, seeds) for trial in drawn]))
        for name, seeds in DESIGNS.items()
    }


def cells(bert: Path | None) -> Iterator[tuple[str, list[Draw]]]:
    short, long, wide = (32, 40), (32, 200), (128, 60)
    yield "One MLP, stopped early", [of_networks(short, short)]
    yield "One MLP, trained longer", [of_networks(long, long)]
    yield "Two MLPs, made equal", [of_networks(long, wide, swap=True)]
    yield "One MLP; one fit in ten collapses", [of_networks(long, long, collapse=0.1)]
    if bert:
        runs = pd.read_csv(bert, index_col=0).filter(regex="^Run", axis=0).astype(float)
        yield "BERT on MNLI; scores only", [of_scores(runs["MNLI dev acc."].to_numpy())]
        yield "BERT on HANS; scores only", [of_scores(runs["Overall accuracy"].to_numpy())]
        yield (
            "BERT on the 30 parts of HANS; scores only",
            [of_scores(part.to_numpy()) for _, part in runs.filter(regex="^[lsc][en]_").items()],
        )
    yield "Two MLPs that differ (power)", [of_networks(long, wide)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--bert", type=Path, help="the accuracies of McCoy, Min and Linzen's 100 seeds")
    options, rows = parser.parse_args(), []
    for name, draws in cells(options.bert):
        found = pd.DataFrame(rates(draw, options.trials // (5 if len(draws) > 1 else 1)) for draw in draws)
        rows.append(
            {"Learners": name} | {str(design): f"{rate:.1f}" for design, rate in found.mean().items()}
        )
    print(markdown("Winners in percent, by the number of seeds", rows))


if __name__ == "__main__":
    main()
