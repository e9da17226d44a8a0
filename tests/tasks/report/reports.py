"""Reports of every kind, made by the real analysis from seeded scores."""

from functools import cache

import numpy as np

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.evidence import Evidence, Outputs, Score, scores_table
from bakeoff.tasks.model.report import Provenance
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.statistics import analyze

AWKWARD = ("<script>alert(1)</script>", "=1+1", "a_b & 5%", "$x$", "a|b", "[red]", "../x", "\x1b[31mz\nq")
LONG = (
    "gradient_boosting_with_monotone_constraints_and_early_stopping_version_2_final",
    "gradient_boosting_with_monotone_constraints_but_early_stopping_version_2_final",
    "ランダムフォレスト（深さ制限なし・五百本の決定木）",
    "Логистическая регрессия",
    "غابة عشوائية",
)


def scores(means, *, dataset="churn", metric="error", spread=0.01, splits=30, seed=0, failing=(), **columns):
    """Scores around each learner's mean. Learners in ``failing`` fail on the first three splits."""
    random, higher = np.random.default_rng(seed), METRICS[metric].higher_is_better
    shared = random.normal(0, spread, splits)
    design = {"scheme": "subsample", "n_train": 600, "n_test": 400, "n_rows": 1000, "timing": "alone"}
    for position, (learner, mean) in enumerate(means.items()):
        own = random.normal(0, spread, splits)
        family, _, value = learner.rstrip("]").partition("[max_depth=")
        sweep = {"sweep": family, "sweep_parameter": "max_depth", "sweep_value": value} if value else {}
        for split, score in enumerate(mean + shared - shared.mean() + own - own.mean()):
            failed = learner in failing and split < 3
            timed = {"fit_seconds": 0.02 * 2.2**position * (1 + split / 100)}
            yield Score(
                dataset=dataset,
                learner=learner,
                split=split,
                split_key=f"split-{split}",
                metric=metric,
                higher_is_better=higher,
                score=None if failed else score,
                train_score=mean * (1 + (0.01 if higher else -0.08) * (position + 1)),
                status="error" if failed else "ok",
                error="ValueError: no convergence" if failed else None,
                **(design | timed | sweep | columns),
            )


def evidence(*parts, **fields):
    return Evidence(scores_table(score for part in parts for score in part), **fields)


def report_of(*parts, name="churn", earlier=None, warnings=(), notes=None, **options):
    found = evidence(*parts, warnings=warnings, notes=notes or {}, run="20260102-030405-ab12")
    report = analyze(found, Analysis(**options), name=name, earlier=earlier)
    learners = [estimate.learner for estimate in report.datasets[0].estimates]
    provenance = Provenance(
        started="2026-01-02T03:04:05+00:00",
        command="run",
        seed=7,
        config={"name": name, "learners": dict.fromkeys(learners, "linear")},
        data={result.name: "9f2c41d07be35a68" for result in report.datasets},
        learners=dict.fromkeys(learners, "51e0c7a9d3f2b846"),
        versions={"bakeoff": "0.1.0", "scikit-learn": "1.9.1"},
    )
    return report.model_copy(update={"provenance": provenance})


def held_out(metric, truth, predictions):
    target = Target(truth) if METRICS[metric].task == "regression" else Target(truth, (0, 1), 1)
    made, judge = {name: Prediction(values) for name, values in predictions.items()}, METRICS[metric]
    place = {"dataset": "test", "scheme": "holdout", "split": 0, "n_test": len(truth), "n_rows": len(truth)}
    table = [
        Score(
            learner=name,
            metric=metric,
            higher_is_better=judge.higher_is_better,
            score=judge.score(target, prediction),
            **place,
        )
        for name, prediction in made.items()
    ]
    outputs = Outputs(Rows(target), lambda split: np.arange(len(truth)), lambda name, split: made[name])
    return analyze(evidence(table, outputs={"test": outputs}), Analysis(), name="test")


def wrong_on(rows, of=40):
    """Predictions for ``TRUTH`` that miss these rows."""
    return np.arange(of) % 2 ^ np.isin(np.arange(of), rows)


def many(learners, datasets, splits=10, **columns):
    gaps = np.random.default_rng(1).normal(0, 0.015, (datasets, len(learners)))
    return [
        scores(
            {name: 0.1 + number / 200 + 0.006 * at + gap[at] for at, name in enumerate(learners)},
            dataset=f"table-{number + 1}",
            splits=splits,
            seed=number,
            **columns,
        )
        for number, gap in enumerate(gaps)
    ]


TRUTH = wrong_on([])
NOISE = np.random.default_rng(0).normal(size=(3, 200))
FIELD = {"dummy": 0.38, "linear": 0.21, "forest": 0.16, "boosting": 0.168}

_KINDS = {
    "winner": lambda: report_of(scores({"linear": 0.21, "forest": 0.16})),
    "inconclusive": lambda: report_of(scores({"linear": 0.21, "forest": 0.2})),
    "equivalent": lambda: report_of(scores({"linear": 0.21, "forest": 0.2099}, spread=0.001)),
    "negligible": lambda: report_of(scores({"linear": 0.21, "forest": 0.205}, spread=0.001)),
    "tied": lambda: report_of(scores({"linear": 0.21}), scores({"copy": 0.21})),
    "failed": lambda: report_of(
        scores(FIELD, failing=["forest"]),
        warnings=("The class rare has one row.",),
        notes={"churn": ("Dropped customerID: it is an identifier.",)},
    ),
    "all failed": lambda: report_of(scores({"a": 0.2, "b": 0.3}, splits=3, failing=["a", "b"])),
    "field": lambda: report_of(
        scores(FIELD), scores({name: 1 - error for name, error in FIELD.items()}, metric="auc", decides=False)
    ),
    "one learner": lambda: report_of(scores({"linear": 0.21})),
    "dollars": lambda: report_of(scores({"linear": 4.1e9, "forest": 3.2e9}, metric="mse", spread=1e8)),
    "sweep": lambda: report_of(
        scores({f"tree[max_depth={2**n}]": error for n, error in enumerate([0.3, 0.24, 0.2, 0.22, 0.25])})
    ),
    "stopped early": lambda: report_of(
        scores({"linear": 0.21, "forest": 0.16}, splits=10, stop_early=True, n_splits=30)
    ),
    "gate": lambda: report_of(scores(FIELD), baseline="linear", fail_if_worse=True),
    "earlier": lambda: report_of(
        scores({"linear": 0.21, "forest": 0.22}),
        earlier=evidence(scores({"linear": 0.21, "forest": 0.16}, seed=1), run="20260101-030405-cd34"),
        fail_if_worse=True,
    ),
    "one predictor": lambda: held_out("error", TRUTH, {"model": wrong_on(range(12))}),
    "mcnemar": lambda: held_out("error", TRUTH, {"old": wrong_on(range(9)), "new": wrong_on([20])}),
    "row losses": lambda: held_out(
        "mae", NOISE[0], {"old": NOISE[0] + NOISE[1], "new": NOISE[0] + NOISE[2] / 2}
    ),
    "two data sets": lambda: report_of(*many(["linear", "forest", "knn"], 2)),
    "summary": lambda: report_of(
        *many(["linear", "forest", "knn"], 14, splits=1, scheme="summary", n_train=None, n_test=None)
    ),
    "awkward": lambda: report_of(
        scores(
            {name: 0.1 + 0.02 * at for at, name in enumerate(AWKWARD)},
            dataset="../<b>$y$|",
            failing=["[red]"],
        ),
        name="</title><script>alert(2)</script>",
        warnings=("<img src=x> [bold]\x1b[2J",),
    ),
    "long": lambda: report_of(
        *(scores({n: 0.1 + 0.02 * at for at, n in enumerate(LONG)}, dataset=d) for d in (LONG[0], LONG[2])),
        name=LONG[0],
    ),
    "large": lambda: report_of(*many([*FIELD, "knn", "tree", "svm", *LONG[1:4]], 54), name="survey"),
}
KINDS = tuple(_KINDS)


@cache
def example(kind):
    return _KINDS[kind]()


def night(day, forest=0.16, *, learners=None, **provenance):
    """One of a benchmark's nightly runs."""
    report = report_of(scores(learners or {"linear": 0.21, "forest": forest}, seed=day))
    provenance = report.provenance.model_copy(
        update={"started": f"2026-01-{day:02}T02:00:00+00:00"} | provenance
    )
    return report.model_copy(update={"run": f"202601{day:02}-020000-ab12", "provenance": provenance})


def nights():
    """Nothing changes; then the data does; then a library does, and the verdict with it."""
    later = {"data": {"churn": "0d5b77aa12c3e9f4"}}
    upgraded = later | {"versions": {"bakeoff": "0.1.0", "scikit-learn": "2.0.0"}}
    return [night(1), night(2), night(3, 0.165, **later), night(4, 0.208, **upgraded)]
