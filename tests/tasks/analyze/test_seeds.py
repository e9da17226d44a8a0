"""Several seeds on one test set: the variance has a part from the rows, and one from each learner's seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import bakeoff
from bakeoff.stats_core.seeds import SeededMean, shared_error
from bakeoff.stats_core.ttest import one_sample_t
from bakeoff.tasks.external.items.items import ItemsOptions, read_items
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.tables.table import table_from_frame
from tests.shared import shared_file
from tests.tasks.external.files import csv_of, report_of

ITEMS = 200


def losses(rng, seeds, of_seeds=0.3, of_rows=1.0):
    """Seeds by items, with a part for each, and one for each pair."""
    return (
        of_seeds * rng.normal(size=(seeds, 1))
        + of_rows * rng.normal(size=ITEMS)
        + rng.normal(size=(seeds, ITEMS))
    )


def long_table(column="loss", **learners):
    parts = [
        pd.DataFrame({"id": range(ITEMS), "model": name, "seed": 10 * len(name) + seed, column: values})
        for name, by_seed in learners.items()
        for seed, values in enumerate(by_seed)
    ]
    return pd.concat(parts, ignore_index=True)


def items_result(frame, **options):
    evidence = read_items({"t": table_from_frame(frame, "t")}, ItemsOptions(**options))
    return report_of(evidence, margin=0).datasets[0]


@pytest.mark.parametrize(("of_seeds", "of_rows"), [(0.3, 1.0), (0.05, 2.0), (0.5, 0.0)])
def test_the_variance_is_that_of_the_two_way_model(of_seeds, of_rows):
    rng, variances = np.random.default_rng(0), []
    for _ in range(400):
        a, b = (losses(rng, 5, of_seeds, of_rows) for _ in "ab")
        shared = np.hypot(*(shared_error(each, np.arange(ITEMS)) for each in (a, b)))
        seeded = SeededMean(one_sample_t((a - b).mean(axis=0)), [a.mean(axis=1), b.mean(axis=1)], shared)
        variances.append(seeded.test().standard_error ** 2)
    assert np.mean(variances) == pytest.approx(
        2 * (of_seeds**2 / 5 + of_rows**2 / ITEMS + 1 / (5 * ITEMS)), rel=0.08
    )


def test_a_lucky_seed_is_no_winner_unless_it_is_called_a_sample():
    rng = np.random.default_rng(1)
    frame = long_table(a=losses(rng, 3, 0, 0) + np.array([[0], [0], [1.5]]), bb=losses(rng, 4, 0, 0))
    found = items_result(frame)
    assert [(e.learner, e.seeds) for e in found.estimates] == [
        ("a", 3),
        ("bb", 4),
    ] and found.design.splits == 1
    (pair,) = found.comparisons
    means = frame.groupby("model")["loss"].mean()
    assert (pair.method, pair.verdict, pair.difference) == (
        "seeds",
        "inconclusive",
        pytest.approx(means["a"] - means["bb"]),
    )
    assert items_result(frame, repeat_column="seed").comparisons[0].verdict == "b_better"
    assert items_result(frame.rename(columns={"seed": "sample"})).design.seeds is None


@pytest.mark.parametrize(
    ("of_seeds", "of_rows", "needs"), [(0.5, 0.0, (True, False)), (0.02, 3.0, (False, True))]
)
def test_the_advice_says_whether_seeds_or_rows_would_settle_it(of_seeds, of_rows, needs):
    rng = np.random.default_rng(2)
    a, b = (losses(rng, 4, of_seeds, of_rows) for _ in "ab")
    advice = items_result(long_table(a=a - a.mean() + 0.3, b=b - b.mean())).comparisons[0].advice
    assert (advice.seeds_needed is not None, advice.rows_needed is not None) == needs


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("folds", [False, True])
def test_predictions_get_the_mean_of_each_seeds_score(wide, folds):
    rng, truth = np.random.default_rng(3), np.arange(ITEMS) // 2 % 2
    said = {name: truth + losses(rng, seeds) for name, seeds in (("a", 3), ("b", 2))}
    frame = long_table("pred", **said)
    if wide:
        frame = frame.pivot_table("pred", ["id", "seed"], "model").reset_index()
    frame = frame.assign(y=truth[frame["id"]], **{"fold": frame["id"] % 2} if folds else {})
    found = report_of(read_predictions(csv_of(frame), PredictionsOptions(truth="y", metric="auc"))).datasets[
        0
    ]
    parts = [slice(0, None, 2), slice(1, None, 2)] if folds else [slice(None)]
    expected = {n: np.mean([roc_auc_score(truth[at], s[at]) for s in said[n] for at in parts]) for n in said}
    assert found.means == pytest.approx(expected) and found.comparisons[0].method == "seeds"
    assert [e.failed for e in found.estimates] == [0, 0]


def test_scores_of_berts_seeds_get_welchs_test_and_a_caution():
    runs = pd.read_csv(shared_file("published/bert_100_seeds.csv"), index_col=0).filter(regex="^Run", axis=0)
    scores = runs["Overall accuracy"].astype(float).to_numpy()[:10]
    frame = pd.DataFrame({"model": [*"aaaaabbbbb"], "seed": range(10), "accuracy": scores})
    found = report_of(read_scores(csv_of(frame), ScoresOptions(same_rows=True))).datasets[0]
    assert found.comparisons[0].p_value == pytest.approx(
        stats.ttest_ind(scores[:5], scores[5:], equal_var=False).pvalue
    )
    assert "not between test rows" in found.cautions[0]


def test_the_gate_allows_for_the_seeds_of_both_runs():
    rng = np.random.default_rng(4)
    read = lambda values: read_items({"t": table_from_frame(long_table(a=values), "t")}, ItemsOptions())  # noqa: E731
    lucky_once = read(losses(rng, 5, 0, 0) - [[3], [0], [0], [0], [0]])
    (check,) = report_of(read(losses(rng, 1, 0, 0)), lucky_once, fail_if_worse=True).gate.checks
    assert (check.outcome, check.paired) == ("passed", True)
    assert report_of(read(losses(rng, 3, 0, 0) + 4), lucky_once, fail_if_worse=True).gate.failures


def on_a_test_set(tmp_path, learners, **options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(160, 3))
    y = X[:, 0] + rng.normal(size=160)
    return bakeoff.compare(
        learners, X[:100], y[:100], test=(X[100:], y[100:]), store=tmp_path, progress=False, **options
    )


def test_only_learners_with_randomness_are_fitted_under_several_seeds(prefect, tmp_path):
    learners = {
        "ridge": Ridge(),
        "fixed": RandomForestRegressor(3, random_state=1),
        "boosting": HistGradientBoostingRegressor(max_iter=3),
        "forest": RandomForestRegressor(3),
    }
    report = on_a_test_set(tmp_path, learners)
    fits = report.scores.groupby("learner").size()
    assert fits.drop("forest").tolist() == [1, 1, 1] and fits["forest"] in (3, 5, 10)
    for told in (
        "no randomness: ridge",
        "you fixed the seed: fixed",
        "the same predictions: boosting",
        "seeds: forest",
    ):
        assert told in repr(report)
    assert report.exit_code == 0 and bakeoff.load(report.folder, alpha=0.05, sigma=1).estimates[
        "mean"
    ].equals(report.estimates["mean"])
    assert on_a_test_set(tmp_path, learners, seeds=4).scores.groupby("learner").size().tolist() == [
        4,
        1,
        4,
        1,
    ]
    assert len(on_a_test_set(tmp_path, learners, seeds=1).scores) == 4


def test_a_clear_gap_stops_at_three_seeds_and_seeds_need_one_test_set(prefect, tmp_path):
    learners = {"forest": RandomForestRegressor(20), "off": DummyRegressor(strategy="constant", constant=9)}
    assert on_a_test_set(tmp_path, learners).estimates["splits"].tolist() == [3, 1]
    with pytest.raises(bakeoff.InputError, match="for one test set"):
        bakeoff.compare(learners, "sklearn:diabetes", seeds=3, store=tmp_path)
