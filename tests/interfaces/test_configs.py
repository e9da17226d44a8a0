"""The example configs run as they are, and score as a plain scikit-learn loop does on the stored splits."""

import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn import metrics
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import bakeoff
from tests.running import Command, write
from tests.shared import ROOT

CONFIGS = ROOT / "configs"


def encoded(estimator, *categories):
    one_hot = OneHotEncoder(), list(categories)
    return make_pipeline(make_column_transformer(one_hot, remainder=StandardScaler()), estimator)


def splits_of(report, table):
    splits = pd.read_parquet(report.folder / "splits.parquet")
    return [(table.iloc[split.train], table.iloc[split.test]) for split in splits.itertuples()]


def scores_of(report, learner, metric):
    return list(report.scores.query("learner == @learner and metric == @metric").score)


def test_credit_is_judged_by_profit_at_a_tuned_threshold_and_refitted(prefect):
    report, table = bakeoff.run(CONFIGS / "credit.yaml", rounds=1), pd.read_csv(CONFIGS / "data/credit.csv")
    earnings = table.amount * np.where(table.status == "good", 0.15, -0.6)

    def profit_if_bad(status, is_refused):
        return (earnings[status.index] * ~is_refused.astype(bool)).mean()

    def plain_loop(folder, estimator, tunings, encoder):
        splits = pd.read_parquet(folder / "splits.parquet")
        for split in splits.itertuples():
            train, test = table.iloc[split.train], table.iloc[split.test]
            known, seed = (
                encoder.fit_transform(train),
                np.random.SeedSequence([0, split.split]).generate_state(1),
            )
            folds = StratifiedKFold(5, shuffle=True, random_state=int(seed[0] >> 1))
            scorer = metrics.make_scorer(profit_if_bad)
            models = [
                TunedThresholdClassifierCV(clone(estimator).set_params(**tuning), scoring=scorer, cv=folds)
                for tuning in tunings
            ]
            is_bad = train.status == "bad"
            best = max((model.fit(known, is_bad) for model in models), key=lambda model: model.best_score_)
            yield profit_if_bad(test.status, best.predict(encoder.transform(test)))

    logistic = LogisticRegression(max_iter=1000)
    scaled = make_column_transformer((StandardScaler(), list(table)[:3]), (OneHotEncoder(), ["home"]))
    as_they_are = FunctionTransformer(lambda rows: rows.iloc[:, :4].astype({"home": "category"}))
    assert scores_of(report, "logistic", "profit") == pytest.approx(
        list(plain_loop(report.folder, logistic, [{}], scaled))
    )
    booster = LGBMClassifier(n_estimators=40, min_child_samples=10, verbose=-1, n_jobs=1)
    leaves = [{"num_leaves": 4}, {"num_leaves": 8}]
    assert scores_of(report, "booster", "profit") == pytest.approx(
        list(plain_loop(report.folder, booster, leaves, as_they_are))
    )
    half = report.curve.query("learner == 'logistic'")["mean"].iloc[2]
    assert half == pytest.approx(
        np.mean(list(plain_loop(report.folder / "curve-1-in-2", logistic, [{}], scaled)))
    )
    said = report.predictions.query("learner == 'booster'").set_index("row")
    owners = said[table.home[said.index] == "owner"].groupby("split")
    by_split = [profit_if_bad(part.truth, (part.prediction == "bad").to_numpy()) for _, part in owners]
    found = report.segments.query("learner == 'booster' and value == 'owner'")["mean"].item()
    assert found == pytest.approx(np.mean(by_split))

    Command("refit", report.folder, "--learner", "booster", "--output", "m.joblib").finish()
    model = joblib.load("m.joblib")
    assert 0.1 < model[-1].threshold < 0.4
    assert (
        (model.predict_proba(table)[:, 0] >= model[-1].threshold) == (model.predict(table) == "bad")
    ).all()


def test_churn_is_tuned_judged_by_segment_and_refitted(prefect):
    report, table = bakeoff.run(CONFIGS / "churn.yaml"), pd.read_csv(CONFIGS / "data/churn.csv")
    precisions, costs = [], []
    for train, test in splits_of(report, table):
        model = encoded(LogisticRegression(max_iter=1000), "contract").fit(train.iloc[:, :-1], train.churned)
        precisions.append(
            metrics.average_precision_score(test.churned == "yes", model.predict_proba(test)[:, 1])
        )
        costs.append(
            (metrics.confusion_matrix(test.churned, model.predict(test)) * [[0, 1], [5, 0]]).sum() / len(test)
        )
    (result,) = report.to_dict()["datasets"]
    assert scores_of(report, "linear", "pr_auc") == pytest.approx(precisions)
    assert scores_of(report, "linear", result["other_metrics"][0]["metric"]) == pytest.approx(costs)
    assert result["choice"]["could_be_best"] == ["lightgbm"]
    assert sum(chosen["fits"] for chosen in result["estimates"][0]["chosen"]) == len(precisions)
    assert {each["value"]: each["rows"] for each in result["segments"]} == dict(table.contract.value_counts())

    again = bakeoff.load(report.folder, by="Months").to_dict()["datasets"][0]["segments"]
    assert [each["column"] for each in again] == ["months"] * 4
    assert bakeoff.load(report.folder, alpha=0.05).to_dict()["datasets"] == [result]

    assert (
        "Trained lightgbm on all 1,500 rows"
        in Command("refit", report.folder, "--output", "m.joblib").finish().out
    )
    use = (
        "import sys, joblib, pandas; sys.modules['bakeoff'] = None; "
        "print(*joblib.load('m.joblib').predict(pandas.read_csv(sys.argv[1])))"
    )
    saved = subprocess.check_output(
        [sys.executable, "-c", use, CONFIGS / "data/churn.csv"], text=True
    ).split()
    assert saved == list(report.refit().predict(table))
    assert np.mean(saved == table.churned) > np.mean(table.churned == "no")


def test_the_ablation_finds_the_feature_that_helps(prefect):
    report, table = bakeoff.run(CONFIGS / "ablation.yaml", rounds=10), load_diabetes(as_frame=True).frame
    errors = []
    for train, test in splits_of(report, table.drop(columns="bmi")):
        model = make_pipeline(StandardScaler(), Ridge()).fit(train.iloc[:, :-1], train.target)
        errors.append(metrics.mean_squared_error(test.target, model.predict(test.iloc[:, :-1])))
    assert scores_of(report, "no bmi", "mse") == pytest.approx(errors)
    assert report.comparisons.set_index("a").verdict["no bmi"] == "b_better"


def test_claims_are_weighted_in_the_fit_and_the_score(prefect):
    report, table = bakeoff.run(CONFIGS / "claims.yaml"), pd.read_csv(CONFIGS / "data/claims.csv")
    deviances, features = [], ["age", "area"]
    for train, test in splits_of(report, table):
        model = encoded(PoissonRegressor(alpha=0.001), "area")
        model.fit(train[features], train.frequency, poissonregressor__sample_weight=train.years)
        predicted = model.predict(test[features])
        deviances.append(metrics.mean_poisson_deviance(test.frequency, predicted, sample_weight=test.years))
    assert scores_of(report, "poisson", "poisson_deviance") == pytest.approx(deviances, rel=1e-5)
    assert list(report.comparisons.verdict) == ["a_better"]


def test_the_forecast_leaves_a_gap_and_tests_a_week_of_every_store(prefect):
    report = bakeoff.run(CONFIGS / "forecast.yaml")
    table = pd.read_csv(CONFIGS / "data/sales.csv", parse_dates=["day"])
    predictions = pd.read_parquet(report.folder / "predictions.parquet").query("learner == 'forest'")
    errors = []
    for split, (train, test) in enumerate(splits_of(report, table)):
        assert ((test.day.min() - train.day.max()).days, test.day.nunique(), len(test)) == (3, 7, 21)
        errors.append(
            metrics.mean_absolute_error(test.units, predictions[predictions.split == split].prediction)
        )
    assert scores_of(report, "forest", "mae") == pytest.approx(errors)
    assert (list(report.comparisons.verdict), list(report.comparisons.method)) == (["a_better"], ["serial"])


def test_a_refit_is_refused_where_it_would_not_be_what_was_evaluated(prefect):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    X.assign(y=y).to_csv("t.csv", index=False)
    in_memory = bakeoff.compare({"ridge": Ridge(3), "dummy": "dummy"}, X, y, splits=2)
    expected = make_pipeline(StandardScaler(), Ridge(3)).fit(X, y).predict(X)
    assert in_memory.refit().predict(X) == pytest.approx(expected)
    with pytest.raises(bakeoff.InputError, match="passed from Python"):
        bakeoff.load(in_memory.folder).refit("dummy")

    from_file = bakeoff.compare(["linear", "dummy"], "t.csv", "y", splits=2)
    with pytest.raises(bakeoff.InputError, match='Did you mean "linear"'):
        from_file.refit("linaer")
    Path("t.csv").write_text(Path("t.csv").read_text().rsplit("\n", 2)[0])
    with pytest.raises(bakeoff.InputError, match="has changed since this run"):
        bakeoff.load(from_file.folder).refit()


def test_a_plain_class_from_a_file_is_saved_with_its_code_and_reads_raw_columns(prefect):
    write(
        Path("mine.py"),
        """
        class Scaled:
            def fit(self, X, y):
                self.slope, self.level = X[:, 0] @ y / len(y), y.mean()

            def predict(self, X):
                return self.level + self.slope * X[:, 0]
        """,
    )
    prices = np.random.default_rng(0).integers(1000, 9000, 60)
    pd.DataFrame({"price": [f"${price:,}" for price in prices], "y": prices / 7}).to_csv("t.csv", index=False)
    report = bakeoff.compare(["mine.py:Scaled", "dummy"], "t.csv", "y", splits=2)
    Command("refit", report.folder, "--output", "m.joblib").finish()
    Path("mine.py").unlink()
    use = (
        "import sys, joblib, pandas; sys.modules['bakeoff'] = None; "
        "print(*joblib.load('m.joblib').predict(pandas.DataFrame({'price': ['$14,000']})))"
    )
    assert float(subprocess.check_output([sys.executable, "-c", use])) == pytest.approx(2000)


def test_a_refit_of_a_run_on_arrays_takes_arrays(prefect):
    X, y = load_diabetes(return_X_y=True)
    learners = {"fewer": {"use": "linear", "drop": ["1"]}, "own": make_pipeline(Ridge())}
    report = bakeoff.compare(learners, X, y, splits=2)
    fewer = make_pipeline(StandardScaler(), Ridge()).fit(X[:, 1:], y)
    assert report.refit("fewer").predict(X) == pytest.approx(fewer.predict(X[:, 1:]))
    assert report.refit("own").predict(X) == pytest.approx(Ridge().fit(X, y).predict(X))
