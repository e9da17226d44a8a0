"""A seeded draw of a command and its options, and the files that it needs. Every option belongs here."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

METRICS = {
    "numbers": [None, "mse", "rmse", "mae", "r2", "median_absolute_error", "pinball:quantile=0.8", "own"],
    "two classes": [
        None,
        "error",
        "f1",
        "auc",
        "log_loss",
        "brier",
        "mcc",
        "precision",
        "balanced_accuracy",
        "own",
    ],
    "rare class": [None, "balanced_accuracy", "f1", "auc", "pr_auc", "log_loss", "cost:false_negative=5"],
    "three classes": [None, "accuracy", "f1_macro", "auc", "log_loss", "kappa", "own"],
    "separable": [None, "auc", "accuracy", "f1"],
}
OF_SEVERAL = {
    "numbers": [None, "mse", "mae"],
    "two classes": [None, "f1_micro", "f1_samples", "auc", "accuracy"],
}
OWN_METRICS = {
    "own": "scoring.py:misses:higher_is_better=false",
    "money": "scoring.py:losses:higher_is_better=false:columns=b",
}
OF_LABELS = {
    "error",
    "f1",
    "mcc",
    "precision",
    "accuracy",
    "balanced_accuracy",
    "cost:false_negative=5",
    "own",
    "money",
}
SEEDS_AND_TIME = {
    "seeds": {"seed_column": "repeat"},
    "seeds and groups": {"seed_column": "repeat", "group": "shop"},
    "seeds in folds": {"seed_column": "repeat", "fold_column": "fold"},
    "seeds in time": {"seed_column": "repeat", "time": "day", "fold_column": "fold"},
    "time": {"time": "day"},
    "folds in time": {"time": "day", "fold_column": "fold"},
}
DESIGNS = {
    "compare": {
        "default": {},
        "groups": {"group": "shop", "splits": 6},
        "rounds": {"rounds": 2},
        "groups in rounds": {"group": "shop"},
        "time": {"time": "day", "splits": 5},
        "forecast": {"time": "day", "gap": 1, "horizon": 2, "splits": 4},
        "folds": {"scheme": "kfold", "folds": 4},
        "small folds": {"scheme": "kfold", "folds": 12},
        "fold column": {"fold_column": "fold"},
        "test file": {"test": True},
        "holdout": {"scheme": "holdout"},
        "seeds": {"scheme": "holdout", "seeds": 3},
        "holdout in time": {"scheme": "holdout", "time": "day"},
        "id": {"id": "key", "splits": 5},
        "disjoint": {"scheme": "disjoint", "splits": 3},
        "5x2": {"scheme": "5x2"},
        "stop early": {"splits": 15, "stop_early": True},
    },
    "predictions": {
        "held out": {},
        "groups": {"group": "shop"},
        "folds": {"fold_column": "fold"},
        "small folds": {"fold_column": "fold"},
        "repeats": {"fold_column": "fold", "repeat_column": "repeat"},
        "groups in folds": {"fold_column": "fold", "group": "shop"},
        "independent": {"independent_rows": True},
        **SEEDS_AND_TIME,
    },
    "items": {
        "plain": {},
        "groups": {"group": "shop"},
        "samples": {"repeat_column": "repeat"},
        "folds": {"fold_column": "fold"},
        **SEEDS_AND_TIME,
    },
}
GATES = [
    {"baseline": True},
    {"baseline": True, "fail_if_worse": True},
    {"baseline": True, "fail_unless_as_good": True},
    {"baseline_run": "previous", "fail_if_worse": True},
]
FINE, SOMETIMES, NEVER = ("linear", "tree", "knn", "dummy"), "models.py:Flaky", "models.py:Broken"
TUNED = {"use": "tree", "tune": {"max_depth": [1, 3]}, "pretrained": True, "threads": 2}

MODELS = """
import numpy as np

CHANCE_TO_FAIL = 0.3


class Flaky:
    def fit(self, X, y, sample_weight=None):
        if np.random.default_rng(int(abs(X[: len(X) // 2]).sum() * 1e6)).random() < CHANCE_TO_FAIL:
            raise RuntimeError("no convergence")
        self.classes_, counts = np.unique(y, return_counts=True)
        self.shares = counts / counts.sum()

    def predict(self, X):
        return np.full(len(X), self.classes_[self.shares.argmax()])

    def predict_proba(self, X):
        return np.tile(self.shares, (len(X), 1))


class Broken(Flaky):
    def fit(self, X, y, sample_weight=None):
        raise RuntimeError("no convergence")
"""
SCORING = """
import numpy as np


def misses(truth, said, sample_weight=None):
    wrong = truth != said if truth.dtype.kind in "OU" else abs(truth - said) > 1
    return np.average(wrong, weights=sample_weight)


def losses(truth, said, b, sample_weight=None):
    return misses(truth, said, abs(b) * (1 if sample_weight is None else sample_weight)) * abs(b).mean()
"""


@dataclass(frozen=True)
class Mix:
    seed: int
    command: str
    task: str
    rows: int
    design: str
    metrics: tuple[str, ...]
    learners: tuple[str, ...]
    datasets: int = 1
    weights: bool = False
    segments: bool = False
    budget: str | None = None
    gate: int | None = None
    positive: str | None = None
    alpha: float | None = None
    margin: float | None = None
    split_seed: int | None = None
    several: bool = False
    threshold: float | str | None = None
    curve: bool = False
    gpu: bool = False

    @classmethod
    def draw(cls, seed):
        rng = random.Random(seed)
        command = ("compare", "predictions", "compare", "items", "predictions")[seed % 5]
        task, fits = rng.choice(list(METRICS)), command == "compare"
        learners = rng.sample(FINE, rng.choice([1, 2, 2, 2, 3]))
        learners += [name for name in (SOMETIMES, NEVER) if rng.random() < 0.15]
        learners += ["tuned"] if fits and (len(learners) == 1 or rng.random() < 0.2) else []
        mix = cls(
            seed,
            command,
            task,
            rows=rng.choice([60, 100, 180]),
            design=rng.choice(list(DESIGNS[command])),
            metrics=() if command == "items" else _metrics(rng, METRICS[task]),
            learners=tuple(rng.sample(learners, len(learners))),
            datasets=2 if command != "predictions" and rng.random() < 0.25 else 1,
            weights=command != "items" and rng.random() < 0.3,
            segments=rng.random() < 0.35,
            budget=rng.choice(["1s", "1h"]) if fits and rng.random() < 0.15 else None,
            gate=rng.randrange(len(GATES)) if rng.random() < 0.35 else None,
            curve=fits and rng.random() < 0.25,
            gpu="tuned" in learners and rng.random() < 0.3,
        )
        if fits and task in OF_SEVERAL and not {SOMETIMES, NEVER} & set(learners) and rng.random() < 0.4:
            return replace(mix, several=True, metrics=_metrics(rng, OF_SEVERAL[task]))
        if command != "items" and rng.random() < 0.15:
            mix = replace(mix, metrics=("money", *mix.metrics[1:]))
        if fits and task not in ("numbers", "three classes") and rng.random() < 0.5:
            return replace(mix, threshold="tuned" if set(mix.metrics[:1]) <= OF_LABELS else 0.3)
        return mix

    def with_one_change(self):
        rng = random.Random(-self.seed)
        changes = [
            {"alpha": 0.2},
            {"margin": 0.05},
            {"segments": not self.segments},
            {"design": rng.choice(list(DESIGNS[self.command]))},
            {"learners": self.learners[::-1]},
        ]
        if self.command != "items":
            metrics = _metrics(rng, (OF_SEVERAL if self.several else METRICS)[self.task])
            changes += 2 * [{"weights": not self.weights}, {"metrics": metrics}]
        if self.command != "items" and self.task not in ("numbers", "three classes"):
            changes += 3 * [{"positive": rng.choice(["no", "yes"])}]
        if self.command == "compare":
            changes += [{"split_seed": 1}, {"curve": not self.curve}]
            changes += 4 * [{"threshold": 0.6}] if self.threshold else []
        return replace(self, **rng.choice(changes))

    @property
    def from_frame(self):
        """Whether Python is given a DataFrame. Its fits are not those of the file, so they are not reused."""
        return (
            self.command == "compare"
            and self.seed % 4 == 1
            and self.datasets == 1
            and self.design != "test file"
        )

    @property
    def store(self):
        """Some are behind a URL, as a bucket is."""
        return f"memory://mixes/{self.seed}" if self.seed % 7 == 3 else "store"

    @property
    def targets(self):
        return ["y", "y2"] if self.several else ["y"]

    @property
    def has_own_metric(self):
        """Whether one decides."""
        return bool(OWN_METRICS.keys() & self.metrics[:1])

    @property
    def names(self):
        return [learner.removeprefix("models.py:") for learner in self.learners]

    @property
    def options(self):
        """As Python takes them. ``test`` is True where each data set has a test file."""
        gate = {} if self.gate is None else GATES[self.gate]
        options = DESIGNS[self.command][self.design] | gate
        options |= {
            "baseline": self.names[0] if "baseline" in gate else None,
            "metric": [OWN_METRICS.get(name, name) for name in self.metrics] or None,
            "weight": "weight" if self.weights else None,
            "by": ["region"] if self.segments else None,
            "budget": self.budget,
            "positive": self.positive,
            "alpha": self.alpha,
            "margin": self.margin,
            "seed": self.split_seed,
            "threshold": self.threshold,
            "curve": self.curve or None,
        }
        return {key: value for key, value in options.items() if value is not None}

    def table(self, number=0):
        """Features, a target, and a column for each role that an option can name."""
        rng, row = np.random.default_rng([self.seed, number]), np.arange(self.rows)
        a, b, noise = rng.normal(size=(3, self.rows)).round(4)
        signal = a + (0 if self.task == "separable" else b**2 / 2 + noise)
        cuts = {"rare class": [0.92], "three classes": [0.5, 0.8]}.get(self.task, [0.6])
        labels = np.array(["no", "yes", "zero"])[np.searchsorted(np.quantile(signal, cuts), signal)]
        shop = row // 5 if self.design != "groups in folds" else row % 20
        return pd.DataFrame(
            {
                "a": a + (np.where(labels == "yes", 3, 0) if self.task == "separable" else 0),
                "b": b,
                "y": signal.round(4) if self.task == "numbers" else labels,
                "y2": (100 * (b + noise)).round(2)
                if self.task == "numbers"
                else np.where(b > noise, "yes", "no"),
                "shop": [f"shop {number}" for number in shop],
                "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(row // 2, "D"),
                "fold": row * 5 // self.rows
                if self.design.endswith("in time")
                else row % (20 if self.design == "small folds" else 4),
                "key": [f"row {number}" for number in row],
                "weight": rng.lognormal(size=self.rows).round(3),
                "region": np.where(rng.random(self.rows) < 0.55, "north", "south"),
            }
        )


def _metrics(rng, names):
    return tuple(filter(None, rng.sample(names, rng.choice([1, 1, 2]))))


def write_code(folder):
    Path(folder, "models.py").write_text(MODELS)
    Path(folder, "scoring.py").write_text(SCORING)


def outputs_of(mix, table, name, rng):
    """What a model made elsewhere says of each row: a number, or a probability for each class."""
    skill = {"linear": 2.0, "tree": 1.5, "dummy": 0.0}.get(name, 1.0) * (4 if mix.task == "separable" else 1)
    if mix.task == "numbers":
        said = pd.DataFrame({name: (table.y + rng.normal(size=len(table)) / skill) if skill else table.b * 0})
    else:
        truth = pd.get_dummies(table.y, dtype=float)
        odds = np.exp(skill * truth + rng.normal(size=truth.shape)) if skill else truth * 0 + truth.mean()
        said = odds.div(odds.sum(axis=1), axis=0).add_prefix(f"{name}:")
    return said.mask(_is_missing(name, len(table))[:, None].repeat(said.shape[1], axis=1))


def item_scores_of(mix, table, name, rng):
    chance = {"linear": 0.8, "tree": 0.7, "dummy": 0.4}.get(name, 0.6)
    scores = {
        "numbers": rng.exponential(chance, len(table)) * 10,
        "three classes": rng.beta(10 * chance, 3, len(table)),
        "separable": rng.random(len(table)) < 0.99,
    }.get(mix.task, rng.random(len(table)) < chance)
    return np.where(_is_missing(name, len(table)), np.nan, scores)


def _is_missing(name, rows):
    return np.arange(rows) < {"Flaky": 1, "Broken": rows}.get(name, 0)
