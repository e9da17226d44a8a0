import functools

import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor

from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import table_from_frame
from tests.tasks.external.files import report_of, table_of


@functools.cache
def searched(several=False):
    scoring = {"mse": "neg_mean_squared_error", "r2": "r2"} if several else "neg_mean_squared_error"
    grid = {"max_depth": [2, None], "min_samples_leaf": [1, 20], "random_state": [0]}
    search = GridSearchCV(
        DecisionTreeRegressor(), grid, scoring=scoring, refit=False, return_train_score=True
    )
    return pd.DataFrame(search.fit(*load_diabetes(return_X_y=True)).cv_results_)


def in_memory(frame):
    return table_from_frame(frame, "cv_results_")


def as_a_file(frame):
    return table_of(frame.to_csv())


def result(table, **options):
    return report_of(read_scores(table, ScoresOptions(test_size=0.2, **options))).datasets[0]


def leafy_wins(found):
    """On how many of the five folds the tree with large leaves beats the one that memorises."""
    return found.comparisons[-1].tests["sign"].losses


@pytest.mark.parametrize("given", [in_memory, as_a_file])
def test_candidates_are_named_by_what_varies_and_score_as_the_search_says(given):
    found = result(given(searched()))
    assert [each.learner for each in found.estimates] == [
        f"max_depth={depth} min_samples_leaf={leaf}" for depth in (2, None) for leaf in (1, 20)
    ]
    assert [each.mean for each in found.estimates] == pytest.approx(searched()["mean_test_score"].tolist())
    assert [each.train_mean for each in found.estimates] == pytest.approx(
        searched()["mean_train_score"].tolist()
    )
    assert found.higher_is_better and leafy_wins(found) == 5


@pytest.mark.parametrize("metric", ["mse", "neg_mean_squared_error"])
@pytest.mark.parametrize("several", [False, True])
def test_a_negated_loss_is_read_as_the_plain_loss_under_either_name(metric, several):
    found = result(in_memory(searched(several)), metric=metric)
    assert (found.metric, found.higher_is_better, leafy_wins(found)) == ("mse", False, 5)
    negated = searched(several)["mean_test_mse" if several else "mean_test_score"]
    assert [each.mean for each in found.estimates] == pytest.approx((-negated).tolist())


def test_any_of_several_metrics_can_decide():
    found = result(as_a_file(searched(True)), metric="r2")
    assert [each.mean for each in found.estimates] == pytest.approx(searched(True)["mean_test_r2"].tolist())
    assert [other.metric for other in found.other_metrics] == ["mse"]


def test_the_results_do_not_record_the_splitter_so_the_test_size_is_asked_for():
    with pytest.raises(InputError, match=r"--test-size .*0\.2 for 5-fold"):
        read_scores(in_memory(searched()), ScoresOptions())


def test_a_candidate_drawn_twice_stays_two_learners():
    assert result(in_memory(searched().iloc[[0, 0, 1]])).comparisons[0].verdict == "tied"


def test_drawn_parameters_are_rounded_in_names():
    drawn = searched()[:2].assign(param_min_samples_leaf=[1 / 3, 2e-7 / 3])
    names = [each.learner for each in result(as_a_file(drawn)).estimates]
    assert names == ["min_samples_leaf=0.33333", "min_samples_leaf=6.6667e-08"]


def test_only_the_last_round_of_a_halving_search_is_compared():
    halving = searched().assign(iter=[0, 0, 1, 1], n_resources=[100, 100, 300, 300])
    assert [each.learner for each in result(in_memory(halving)).estimates] == [
        "min_samples_leaf=1",
        "min_samples_leaf=20",
    ]
