"""The cells of the study, by the table that shows them. The tightest cells get the most trials."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from benchmarks.calibration.cell import Cell, Learner

RIDGE, FOREST, TREE = Learner("ridge"), Learner("forest"), Learner("tree")
BOOSTING, DEEPER_BOOSTING = Learner("boosting"), Learner("deeper boosting")
UNSTEADY = Learner("unsteady")


def equal(algorithm: str) -> tuple[Learner, Learner]:
    return Learner(algorithm, 1.0), Learner(algorithm, 1.0, copy=1)


REAL_PAIRS = (
    (RIDGE, BOOSTING),
    (RIDGE, FOREST),
    (Learner("5-NN"), BOOSTING),
    (FOREST, DEEPER_BOOSTING),
    (FOREST, TREE),
    (BOOSTING, DEEPER_BOOSTING),
    (RIDGE, Learner("stronger ridge")),
    (RIDGE, Learner("ridge", "all but one")),
    (RIDGE, UNSTEADY),
    (FOREST, replace(FOREST, copy=1)),
    (UNSTEADY, replace(UNSTEADY, copy=1)),
    equal("ridge"),
    equal("boosting"),
)
LARGE_PAIRS = ((RIDGE, BOOSTING), (UNSTEADY, replace(UNSTEADY, copy=1)), equal("ridge"))


def of_pairs(
    world: str, rows: int, metrics: str, pairs: tuple[tuple[Learner, Learner], ...], **rest: Any
) -> Cell:
    learners = tuple(dict.fromkeys(learner for pair in pairs for learner in pair))
    label = rest.pop("label", f"{len(pairs)} pairs")
    return Cell(world, rows, label, learners, tuple(metrics.split(", ")), pairs, **rest)


def copies(world: str, rows: int, algorithm: str, metrics: str, **rest: Any) -> Cell:
    """Two equal learners, and a third with weaker features: less so with more rows, for a middling gap."""
    units = rows * (0.1 if "groups of 30" in world else 0.3 if "groups of 10" in world else 1)
    strength = max(0.2, 1 - (7 if algorithm == "linear" else 10) / units**0.5)
    first, second = equal(algorithm)
    pairs = ((first, second), (first, Learner(algorithm, round(strength, 2))))
    return of_pairs(world, rows, metrics, pairs, label=algorithm, **rest)


def null(world: str, rows: int, algorithm: str, metrics: str, **rest: Any) -> Cell:
    """Two equal learners alone, which is the cheapest way to measure false winners."""
    return of_pairs(world, rows, metrics, (equal(algorithm),), label=algorithm, has_peers=False, **rest)


def on_noise(world: str, rows: int, algorithm: str, metrics: str, **rest: Any) -> Cell:
    """Two equal learners, and one of them against a dummy. Nothing can beat a coin toss on pure noise."""
    pairs = (equal(algorithm), (Learner(algorithm, 1.0), Learner("dummy", 1.0)))
    label = f"{algorithm}; dummy"
    return of_pairs(world, rows, metrics, pairs, label=label, all_equal=True, has_peers=False, **rest)


def nested(world: str, rows: int, metrics: str, **rest: Any) -> Cell:
    """A linear model with and without a column that neither helps nor harms it."""
    pairs = ((Learner("linear"), Learner("linear", "all but one")),)
    label = "linear, with and without it"
    return of_pairs(world, rows, metrics, pairs, label=label, all_equal=True, has_peers=False, **rest)


def family(
    world: str, rows: int, algorithm: str, metric: str, strengths: Sequence[float], **rest: Any
) -> Cell:
    learners = tuple(Learner(algorithm, strength, at) for at, strength in enumerate(strengths))
    weaker = sum(strength < 1 for strength in strengths)
    label = f"{len(strengths) - weaker} equal {algorithm}" + (f", {weaker} weaker" if weaker else "")
    return Cell(world, rows, label, learners, (metric,), **rest)


def real_family(world: str, rows: int, metric: str, **rest: Any) -> Cell:
    learners = (FOREST, replace(FOREST, copy=1), RIDGE, BOOSTING, DEEPER_BOOSTING)
    return Cell(world, rows, "2 forests, ridge, 2 boosters", learners, (metric,), **rest)


TEN_BY_TEN = (("repeats", 10),)
FIVE_FOLDS = (("folds", 5),)
ONE_ROW = (("folds", 90),)
OTHER_DESIGNS: tuple[dict[str, Any], ...] = (
    {"scheme": "subsample"},
    {"scheme": "kfold"},
    {"scheme": "kfold", "settings": FIVE_FOLDS},
    {"scheme": "5x2"},
)
FORECASTS: dict[str, Any] = {"scheme": "holdout", "has_times": True, "has_peers": False, "trials": 1000}
LASSO_PAIRS = (equal("Lasso"), (Learner("Lasso", 1.0), Learner("stronger Lasso", 1.0)))
LASSOS: dict[str, Any] = {"label": "Lasso; stronger Lasso", "has_peers": False}

TABLES = {
    "Reserved populations": [
        of_pairs("weekly wages", 300, "mse, mae", REAL_PAIRS, trials=1000),
        of_pairs("working mothers", 600, "error, log_loss", REAL_PAIRS, trials=1000),
        of_pairs("flight delays", 450, "mse, mae", REAL_PAIRS, trials=1000),
        of_pairs("card defaults", 750, "balanced_accuracy, brier", REAL_PAIRS, trials=1000),
        null("working mothers", 600, "ridge", "error"),
        of_pairs("schools", 390, "mse, mae", REAL_PAIRS, trials=1000),
    ],
    "Tuning populations": [
        of_pairs("diamonds", 450, "mse, mae", REAL_PAIRS, trials=400),
        of_pairs("incomes", 240, "mse, mae", REAL_PAIRS, trials=400),
        of_pairs("log incomes", 450, "r2, mae", REAL_PAIRS, trials=400),
        of_pairs("votes", 450, "error, brier", REAL_PAIRS, trials=400),
        null("votes", 450, "ridge", "error"),
        of_pairs("crash deaths", 600, "balanced_accuracy, log_loss", REAL_PAIRS, trials=400),
        of_pairs("lecturers", 780, "mse", REAL_PAIRS, trials=400),
    ],
    "Hard cells": [
        copies("two classes", 100, "linear", "error, auc", trials=1000),
        copies("two classes", 300, "linear", "error, log_loss", trials=1000),
        copies("two classes", 100, "1-NN", "error"),
        copies("two classes", 600, "1-NN", "error"),
        null("two classes", 150, "1-NN", "error", trials=6000),
        null("two classes", 500, "1-NN", "error", trials=6000),
        null("two classes", 1000, "1-NN", "error", trials=6000),
        copies("two classes", 300, "small tree", "error", trials=1000),
        copies("two classes", 300, "unsteady", "error", trials=1000),
        copies("three classes", 300, "linear", "f1", trials=1000),
        copies("10% minority", 300, "linear", "error, f1, auc", trials=1000),
        copies("10% minority", 300, "1-NN", "balanced_accuracy"),
        copies("regression", 100, "linear", "mse, r2", trials=1000),
        copies("regression", 300, "1-NN", "mse", trials=1000),
        copies("heavy tails", 300, "linear", "mse", trials=1000),
        copies("skewed", 200, "linear", "mae"),
        copies("outliers", 200, "linear", "mae, mse"),
        copies("outliers", 1000, "linear", "mae"),
        null("outliers", 3500, "linear", "mae", trials=4000),
        copies("groups of 30", 300, "1-NN", "error"),
        copies("groups of 10", 300, "linear", "auc", trials=1000),
        copies("uneven groups of 10", 300, "1-NN", "error"),
        copies("regression, groups of 30", 300, "linear", "mse", trials=1000),
        copies("regression, uneven groups of 10", 300, "linear", "mse", trials=1000),
        nested("regression, a weak column", 300, "mse, mae"),
        nested("regression, a weak column", 3000, "mse, mae"),
        nested("a weak column", 300, "brier, error"),
        nested("a weak column", 3000, "brier, log_loss"),
    ],
    "Wide tables": [
        on_noise("300 noise columns", 90, "best column", "error, auc"),
        on_noise("300 noise columns", 240, "best 5 columns", "error"),
        on_noise("20 noise columns", 150, "best column", "error, auc", trials=1000),
        on_noise("300 noise columns, groups of 5", 200, "best 5 columns", "error", trials=1000),
        null("2 of 300 columns", 90, "best column", "error, brier"),
        null("2 of 300 columns", 90, "best 5 columns", "error, log_loss"),
        null("5 of 300 columns", 240, "best 20 columns", "error", trials=1000),
        null("1 of 50 columns", 300, "best column", "error, auc", trials=1000),
        null("1 of 6 columns", 200, "best column", "error, auc", trials=1000),
        null("2 of 50 columns", 120, "boosting", "error", trials=500),
        null("2 of 50 columns, 12% minority", 250, "best column", "auc", trials=3000),
        null("2 of 50 columns, 12% minority", 250, "best column", "balanced_accuracy", trials=1000),
        null("regression, heavy tails, 1 of 50 columns", 200, "best column", "mse, mae", trials=1000),
        null("regression, 2 of 300 columns", 120, "best column", "mse"),
        null("regression, 300 noise columns", 120, "best 5 columns", "mse, mae", trials=1000),
        null("2 of 300 columns", 90, "best column", "error", scheme="kfold", settings=ONE_ROW, trials=1000),
        null("3 weak of 100 columns", 5000, "best column", "error", trials=1000),
        *(
            on_noise("300 noise columns", 90, "best column", "error, auc", trials=1000, **design)
            for design in OTHER_DESIGNS
        ),
        *(
            null("2 of 300 columns", 90, "best 5 columns", "error, log_loss", trials=1000, **design)
            for design in OTHER_DESIGNS
        ),
    ],
    "scikit-learn's learners that make discrete choices": [
        on_noise("300 noise columns", 240, "SelectKBest(5), logistic", "error, auc", trials=400),
        null("2 of 300 columns", 90, "SelectKBest(1), linear", "error, brier", trials=400),
        null("regression, 5 of 100 columns", 90, "SelectKBest(20), ridge", "mse", trials=400),
        on_noise("300 noise columns", 120, "Lasso", "error, auc", trials=400),
        of_pairs("regression, 5 of 100 columns", 90, "mse", LASSO_PAIRS, trials=400, **LASSOS),
        on_noise("20 noise columns", 200, "stump", "error, auc", trials=400),
        null("2 of 300 columns", 90, "stump", "error", trials=400),
        on_noise("20 noise columns", 120, "tuned neighbours", "error", trials=200),
        null("1 of 50 columns", 120, "early stopping", "error, brier", trials=200),
    ],
    "Classes that are seldom predicted": [
        *(
            null(world, rows, algorithm, metrics, trials=1000, scheme=scheme)
            for scheme in ("adaptive", "time", "holdout")
            for world, rows, algorithm, metrics in (
                ("10% minority", 300, "linear", "precision, mcc, kappa"),
                ("10% minority", 1500, "linear", "precision, mcc, kappa"),
                ("10% minority", 600, "linear", "own precision"),
                ("four small classes", 600, "linear", "precision_macro, f1_macro"),
            )
        ),
        null("crash deaths", 600, "5-NN", "precision, mcc", trials=400),
    ],
    "Large tables": [
        null("two classes", 5000, "1-NN", "error"),
        copies("two classes", 5000, "linear", "error", trials=400),
        copies("regression", 5000, "linear", "mse", trials=400),
        null("outliers", 5000, "linear", "mae", trials=4000),
        null("outliers", 20_000, "linear", "mae", trials=600),
        null("regression", 5000, "1-NN", "mse", trials=1000),
        null("regression", 5000, "unsteady", "mse"),
        of_pairs("weekly wages", 5000, "mse", LARGE_PAIRS, trials=600, has_peers=False),
        of_pairs("working mothers", 5000, "error", LARGE_PAIRS, trials=600, has_peers=False),
        null("flight delays", 20_000, "ridge", "mae", trials=600),
    ],
    "Your own metrics, and weights": [
        of_pairs("outliers", 450, "own mae", (equal("linear"),), label="linear", trials=1200),
        null("weekly wages", 450, "ridge", "own median error", trials=400),
        null("two classes", 150, "1-NN", "own precision", trials=600),
        *(
            null("skewed", 150, "linear", "own largest error", trials=600, scheme=scheme)
            for scheme in ("adaptive", "time", "holdout")
        ),
        copies("two classes", 300, "1-NN", "error, auc", has_weights=True, has_peers=False, trials=1000),
        copies("10% minority", 300, "linear", "f1", has_weights=True, has_peers=False, trials=1000),
        copies("outliers", 450, "linear", "mae", has_weights=True, has_peers=False),
        copies("weekly wages", 300, "ridge", "mse, r2", has_weights=True, has_peers=False, trials=1000),
    ],
    "Other schemes": [
        *(
            copies(*row, scheme=scheme, trials=1000)
            for scheme in ("subsample", "kfold", "5x2")
            for row in (
                ("two classes", 600, "1-NN", "error"),
                ("outliers", 1000, "linear", "mae"),
                ("regression", 300, "1-NN", "mse"),
                ("regression, uneven groups of 10", 300, "linear", "mse"),
            )
        ),
        copies("two classes", 100, "1-NN", "error", scheme="kfold", settings=TEN_BY_TEN, trials=1000),
        copies("regression", 300, "linear", "mse", scheme="kfold", settings=FIVE_FOLDS, trials=1000),
        copies("outliers", 200, "linear", "mae", scheme="kfold", settings=FIVE_FOLDS),
        null("outliers", 20_000, "linear", "mae", scheme="kfold", settings=FIVE_FOLDS, trials=600),
        null("two classes", 300, "1-NN", "error", scheme="subsample", stop_early=True, trials=1000),
        null("outliers", 200, "linear", "mae", scheme="subsample", stop_early=True, trials=1000),
        copies("autocorrelated", 300, "1-NN", "error", scheme="time"),
        copies("regression, drifting", 1000, "linear", "mse", scheme="time"),
        copies("regression, long memory", 800, "linear", "mse", scheme="time"),
        copies("regression, memory of a block", 800, "linear", "mse", scheme="time", trials=1000),
        copies("regression, memory of a block", 800, "1-NN", "mae", scheme="time", trials=1000),
        copies("autocorrelated", 1000, "1-NN", "error", **FORECASTS),
        copies("regression, long memory", 2000, "linear", "mse, mae", **FORECASTS),
        copies("regression, memory of a block", 2000, "linear", "mse", **FORECASTS),
        copies("outliers", 400, "linear", "mae", scheme="time"),
        copies("groups of 10", 1000, "linear", "error", scheme="time", trials=1000),
        null("3% minority", 1000, "linear", "balanced_accuracy, f1", scheme="time", trials=1000),
        null("2 of 300 columns", 180, "best column", "error, brier", scheme="time", trials=1000),
        null("regression", 60, "linear", "rmse, r2", scheme="kfold", settings=(("folds", 60),), trials=500),
        copies("two classes", 300, "1-NN", "error", scheme="disjoint", has_peers=False),
        copies("skewed", 500, "linear", "mae", scheme="disjoint", has_peers=False),
        copies("two classes", 300, "1-NN", "error", scheme="holdout", has_peers=False),
        copies("skewed", 200, "linear", "mae", scheme="holdout", has_peers=False),
        copies("uneven groups of 10", 300, "linear", "error", scheme="holdout", has_peers=False),
    ],
    "Scores without rows": [
        copies("outliers", 200, "linear", "mae", scheme="subsample", has_rows=False),
        copies("outliers", 1000, "linear", "mae", scheme="kfold", has_rows=False),
        copies("regression", 100, "linear", "mse", scheme="subsample", has_rows=False, trials=1000),
        copies("weekly wages", 300, "ridge", "mse", scheme="kfold", settings=FIVE_FOLDS, has_rows=False),
        copies("two classes", 300, "linear", "error", scheme="kfold", settings=FIVE_FOLDS, has_rows=False),
        copies("two classes", 600, "1-NN", "error", scheme="subsample", has_rows=False),
        null(
            "2 of 300 columns", 90, "best column", "error", scheme="kfold", settings=ONE_ROW, has_rows=False
        ),
        *(
            null(world, rows, algorithm, metric, has_rows=False, trials=1000, **design)
            for world, rows, algorithm, metric in (
                ("2 of 300 columns", 90, "best column", "error"),
                ("1 of 50 columns", 300, "best column", "auc"),
                ("regression, 2 of 300 columns", 120, "best column", "mse"),
                ("groups of 30", 300, "1-NN", "error"),
            )
            for design in (*OTHER_DESIGNS, {"scheme": "kfold", "settings": TEN_BY_TEN})
        ),
    ],
}

FAMILIES = [
    family("two classes", 600, "1-NN", "error", [1] * 5, trials=1000),
    family("two classes", 600, "1-NN", "error", [1, 1, 0]),
    family("regression", 300, "unsteady", "mse", [1] * 4, trials=1000),
    family("outliers", 1000, "linear", "mae", [1, 1, 0, 0], trials=1000),
    family("two classes", 5000, "linear", "error", [1, 1, 0.9, 0.5], trials=600),
    family("regression", 5000, "unsteady", "mse", [1, 1, 0], trials=600),
    family(
        "two classes", 300, "linear", "error", [1] * 6 + [0] * 6, scheme="kfold", has_rows=False, trials=600
    ),
    real_family("votes", 450, "error", trials=400),
    real_family("weekly wages", 450, "mse", trials=600),
    real_family("working mothers", 5000, "brier", trials=200),
]

ADVICE = [
    null("two classes", 200, "linear", "error", trials=1000),
    null("two classes", 200, "1-NN", "error", trials=1000),
    null("regression", 100, "linear", "mse", trials=1000),
    null("groups of 10", 300, "linear", "error", trials=1000),
]

SPLITS_ADVICE = [
    copies("two classes", 300, "linear", "error", trials=200),
    copies("two classes", 300, "1-NN", "error", trials=200),
    copies("regression", 100, "linear", "mse", trials=200),
    copies("outliers", 200, "linear", "mae", trials=200),
    of_pairs("votes", 450, "brier", ((RIDGE, FOREST),), label="ridge, forest", trials=200),
]
