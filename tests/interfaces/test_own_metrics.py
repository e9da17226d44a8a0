from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, log_loss, make_scorer, roc_auc_score

import bakeoff
from bakeoff.alignment import aligned
from bakeoff.custom import with_positive
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.external.predictions.arrays import predictions_from_memory
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions
from bakeoff.tasks.fit.train import train
from bakeoff.tasks.load.prepare import dataset_from_memory

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(90, 2))
SIGNAL = X[:, 0] + RANDOM.normal(size=90)
PAIRS = [(0, 1), (-1, 1), (False, True), ("no", "yes"), (1.0, 2.0), (2, 10), ("2", "10"), ("B", "a")]


def scores_by_entry_point(function, probabilities, y, positive=None):
    own = bakeoff.metric(function, name="own", higher_is_better=True, probabilities=probabilities)
    metrics = with_positive({"own": own}, positive is not None)
    named = None if positive is None else str(positive)
    rows = dataset_from_memory("d", X, y, DatasetSpec(path="-", positive=named)).rows
    model = train(LogisticRegression(), X, rows)
    said = model.estimator.predict_proba(X) if probabilities else model.estimator.predict(X)
    options = PredictionsOptions(metric=("own",), positive=named)
    return [
        metrics["own"].score(rows.target, model.predict(X, frozenset({own.needs}))),
        predictions_from_memory(y, {"model": said}, options, own_metrics=metrics).fits.score.item(),
    ]


def assert_as_scikit_learn(function, probabilities, y, positive=None, **keywords):
    scorer = make_scorer(
        function, response_method="predict_proba" if probabilities else "predict", **keywords
    )
    expected = scorer(LogisticRegression().fit(X, y), X, y)
    assert scores_by_entry_point(function, probabilities, y, positive) == pytest.approx([expected] * 2)


@pytest.mark.parametrize("cut", [-0.7, 0.7], ids=["first is rarer", "last is rarer"])
@pytest.mark.parametrize("labels", PAIRS, ids=str)
def test_a_metric_of_two_classes_gets_what_scikit_learn_gives_it(labels, cut):
    y = np.array(labels)[(cut < SIGNAL).astype(int)]

    def cost(truth, said):
        assert {*truth.tolist(), *said.tolist()} == set(labels)
        assert (truth.dtype == bool) == (said.dtype == bool) == (y.dtype == bool)
        return float(np.mean((truth == labels[0]) & (said == labels[1])))

    assert_as_scikit_learn(cost, False, y)
    assert_as_scikit_learn(roc_auc_score, True, y)
    assert_as_scikit_learn(roc_auc_score, True, y, positive=labels[0])
    assert_as_scikit_learn(partial(average_precision_score, pos_label=labels[0]), True, y)
    assert_as_scikit_learn(average_precision_score, True, y, positive=labels[0], pos_label=labels[0])
    assert_as_scikit_learn(f1_score, False, y, positive=labels[0], pos_label=labels[0])
    if 1 in labels:
        assert_as_scikit_learn(average_precision_score, True, y)


@pytest.mark.parametrize("labels", [(2, 10, 1), ("2", "10", "1"), ("b", "C", "a")], ids=str)
def test_columns_of_probabilities_are_in_sorted_order(labels):
    assert_as_scikit_learn(log_loss, True, np.array(labels)[np.digitize(SIGNAL, [-0.5, 0.5])])


def test_predictions_and_groups_are_matched_by_index(tmp_path):
    y = pd.Series((SIGNAL > 0).astype(int), index=np.arange(90) + 100)
    said, groups = (y + (np.arange(90) % 9 == 0)) % 2, pd.Series(np.arange(90) // 3, index=y.index)
    reports = [
        bakeoff.compare_predictions(y, {"a": own}, groups=ties, store=tmp_path).estimates
        for own, ties in [(said, groups), (said[::-1], groups.sample(frac=1, random_state=0))]
    ]
    pd.testing.assert_frame_equal(*reports)
    assert reports[1]["mean"].item() == pytest.approx(1 / 9)


def test_a_default_index_beside_other_labels_is_matched_by_position():
    y, said = pd.Series([1, 2, 3], index=[9, 0, 4]), pd.Series([4, 5, 6])
    assert list(aligned([("y", y), ("said", said)])[1]) == [4, 5, 6]


@pytest.mark.parametrize(
    ("first", "second"),
    [([0, 1, 2], [2, 0, 1]), ([2, 0, 1], [0, 1, 2]), ([5, 6, 7], [5, 6, 8]), ([5, 5, 6], [6, 5, 5])],
)
def test_indexes_that_leave_the_pairing_in_doubt_are_refused(first, second, tmp_path):
    one, other = pd.Series([0, 1, 0], index=first), pd.Series([0, 1, 0], index=second)
    with pytest.raises(bakeoff.InputError, match="different indexes"):
        bakeoff.compare_predictions(one, {"a": other}, store=tmp_path)
    with pytest.raises(bakeoff.InputError, match="different indexes"):
        bakeoff.compare(["linear", "tree"], one.to_frame(), [0, 1, 0], group=other, store=tmp_path)


def test_probabilities_that_are_all_for_the_other_class_are_refused(tmp_path):
    said = {"good": 1 / (1 + np.exp(-X[:, 0])), "guess": RANDOM.random(90)}
    with pytest.raises(bakeoff.InputError, match="seem to be for the other class"):
        bakeoff.compare_predictions((SIGNAL > 0) * 1, said, metric="auc", positive=0, store=tmp_path)
