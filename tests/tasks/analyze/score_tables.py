"""Evidence for tests of the analysis: from bare scores, or from predictions on the product's own splits."""

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.evidence import Evidence, Outputs, Score, scores_table
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.statistics import analyze

DEFAULT_DESIGN = {"scheme": "subsample", "n_train": 600, "n_test": 400, "n_rows": 1000}


def score_rows(by_learner, metric="error", dataset="data", folds=1, **columns):
    """A row for each score. ``None`` is a fit that raised."""
    higher = {"higher_is_better": METRICS[metric].higher_is_better} if metric in METRICS else {}
    return [
        Score(
            dataset=dataset,
            learner=learner,
            split=split,
            repeat=split // folds,
            fold=split % folds,
            metric=metric,
            score=score,
            **({"status": "error", "error": "ValueError: no"} if score is None else {}),
            **DEFAULT_DESIGN | higher | columns,
        )
        for learner, scores in by_learner.items()
        for split, score in enumerate(scores)
    ]


def from_scores(by_learner, **columns):
    return Evidence(scores_table(score_rows(by_learner, **columns)))


def from_learners(rows, learners, metric="error", **resampling):
    """``learners`` holds, by name, a function from a split to the prediction for its test rows."""
    splits = draw_splits(rows, Resampling(**resampling), METRICS[metric])
    scores = [
        Score(
            dataset="data",
            learner=name,
            scheme=splits.scheme,
            split=index,
            repeat=split.repeat,
            fold=split.fold,
            n_train=len(split.train),
            n_test=len(split.test),
            metric=metric,
            higher_is_better=METRICS[metric].higher_is_better,
            score=METRICS[metric].score(rows.target.take(split.test), learner(split)),
            n_splits=len(splits),
            n_rows=len(rows.target),
            n_groups=None if rows.groups is None else len(np.unique(rows.groups)),
            n_rarest=int(rows.target.class_counts().min()) if rows.target.classes else None,
        )
        for name, learner in learners.items()
        for index, split in enumerate(splits)
    ]
    outputs = Outputs(
        rows, lambda index: splits[index].test, lambda name, index: learners[name](splits[index])
    )
    return Evidence(scores_table(scores), {"data": outputs})


def report_of(evidence, **options):
    return analyze(evidence, Analysis(**options), name="test")


def result_of(evidence, **options):
    return report_of(evidence, **options).datasets[0]


def pair_of(evidence, **options):
    return result_of(evidence, **options).comparisons[0]


def widened(test_to_train):
    """What overlap adds to the variance of a mean of scores alone, by the manual's formula."""
    return test_to_train + 0.9 * test_to_train**0.5
