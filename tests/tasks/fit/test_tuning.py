import json

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from bakeoff.tasks.learners.search import Search
from bakeoff.tasks.model.messages import InputError
from tests.running import write
from tests.tasks.fit.fitting import customers, fit, key, plan_for

GRID = {"max_depth": [1, 3, 8], "min_samples_leaf": [1, 20]}


@pytest.mark.parametrize(("metric", "scoring"), [("auc", "roc_auc"), ("brier", "neg_brier_score")])
def test_tuning_chooses_and_scores_as_grid_search_does(metric, scoring, tmp_path):
    plan = plan_for(tmp_path, {"t": {"use": "tree", "tune": GRID}}, metric=metric)
    table, split = customers(), plan.datasets["d"].split(0)
    X, y = table[["age", "spend"]].to_numpy(), (table.churn == "yes").to_numpy(int)
    folds = StratifiedKFold(5, shuffle=True, random_state=split.seed)
    search = GridSearchCV(DecisionTreeClassifier(random_state=split.seed), GRID, scoring=scoring, cv=folds)
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), search)
    expected = abs(model.fit(X[split.train], y[split.train]).score(X[split.test], y[split.test]))
    _, score = fit(plan, "t")
    assert score.score == pytest.approx(expected)
    assert json.loads(score.chosen) == {name: str(value) for name, value in search.best_params_.items()}


def test_tuning_scores_its_folds_with_the_weights(tmp_path):
    table = customers().assign(cost=lambda rows: np.where(rows.exposure > 12, 10.5, 0.5) + rows.age / 100)
    tuned = {"use": "dummy", "params": {"strategy": "constant"}, "tune": {"constant": [0.5, 10.5]}}
    medians = [
        min((0.5, 10.5), key=lambda guess: mean_absolute_error(table.cost, [guess] * 240, sample_weight=own))
        for own in (None, table.exposure)
    ]
    assert medians == [0.5, 10.5]
    for roles, median in zip(({}, {"weight": "exposure"}), medians, strict=True):
        plan = plan_for(tmp_path, {"t": tuned}, ["age"], "cost", roles, table, metric="mae")
        assert json.loads(fit(plan, "t")[1].chosen) == {"constant": str(median)}


@pytest.mark.parametrize("role", ["group", "time"])
def test_tuning_respects_groups_and_time_and_sees_no_test_row(role, tmp_path, capsys):
    code = """
        class Spy:
            def __init__(self, depth):
                pass

            def fit(self, X, y):
                self.known = list(X.row)

            def predict(self, X):
                print([self.known, list(X.row)])
                return X.row.to_numpy()
    """
    write(tmp_path / "spy.py", code)
    table = customers().assign(row=lambda rows: rows.day + 0.5)
    learner = {"use": "spy.py:Spy", "tune": {"depth": [1, 2]}, "preprocess": "none"}
    plan = plan_for(
        tmp_path, {"t": learner}, ["row"], "cost", {role: {"group": "shop", "time": "day"}[role]}, table
    )
    fit(plan, "t")
    inner = [json.loads(line) for line in capsys.readouterr().out.splitlines()][:-2]
    assert len(inner) == 10
    for rows in inner:
        known, held_out = (table[table.row.isin(own)] for own in rows)
        assert {*known.index, *held_out.index} <= set(plan.datasets["d"].split(0).train)
        assert (
            known.day.max() < held_out.day.min() if role == "time" else not {*known.shop} & {*held_out.shop}
        )


def test_the_key_covers_the_space_and_only_for_a_tuned_learner_the_metric(tmp_path):
    learners = {"plain": "tree", "t": {"use": "tree", "tune": GRID}}
    learners["wider"] = {"use": "tree", "tune": GRID | {"max_depth": [1, 3, 9]}}
    auc, again, error = (
        plan_for(tmp_path, learners, metric=name) for name in ("auc", ["auc", "f1"], "error")
    )
    assert key(auc, "t") == key(again, "t")
    assert key(auc, "plain") == key(error, "plain")
    assert len({key(auc, "t"), key(error, "t"), key(auc, "wider"), key(auc, "plain")}) == 4


def test_ranges_give_short_numbers_of_the_right_type_within_their_ends():
    space = {"rate": {"low": 0.01, "high": 1, "log": True}, "depth": {"low": 2, "high": 9}}
    candidates = Search(space | {"share": {"low": 0, "high": 1}, "loss": ["a", "b"]}, None).candidates()
    assert len(candidates) == 20
    for own in candidates:
        assert 0.01 <= own["rate"] <= 1
        assert own["rate"] == float(f"{own['rate']:.3g}")
        assert type(own["depth"]) is int
        assert 2 <= own["depth"] <= 9
    assert any(0 < own["share"] < 1 for own in candidates)


def test_a_pipelines_step_and_a_booster_that_stops_early_can_be_tuned(tmp_path):
    learners = {
        "steps": {
            "use": lambda: make_pipeline(Ridge()),
            "tune": {"ridge__alpha": [1e6, 1]},
            "preprocess": "auto",
        },
        "b": {
            "use": "lightgbm",
            "params": {"early_stopping_rounds": 3},
            "tune": {"learning_rate": [1e-5, 0.2]},
        },
    }
    plan = plan_for(tmp_path, learners, ["age", "spend", "plan [2024]"], "cost")
    assert fit(plan, "steps")[1].chosen == '{"ridge__alpha": "1"}'
    assert fit(plan, "b")[1].chosen == '{"learning_rate": "0.2"}'


def test_a_candidate_that_fails_is_left_out_with_a_warning(tmp_path):
    result, score = fit(plan_for(tmp_path, {"t": {"use": "knn", "tune": {"n_neighbors": [900, 3]}}}), "t")
    assert score.chosen == '{"n_neighbors": "3"}'
    assert "left out a candidate" in result.warnings[0]


def test_a_sweep_makes_one_learner_for_each_combination(tmp_path):
    plan = plan_for(tmp_path, {"t": {"use": "tree", "sweep": GRID}})
    names = list(plan.datasets["d"].learners)[1:]
    assert names[:2] == ["t[max_depth=1,min_samples_leaf=1]", "t[max_depth=1,min_samples_leaf=20]"]
    assert len({key(plan, name) for name in names}) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tune": {"max_dept": [1, 2]}}, 'Did you mean "max_depth"'),
        ({"tune": {"max_depth": [1, -1]}}, "'max_depth' parameter"),
        ({"tune": {"max_depth": 3}}, "a list of distinct values"),
        ({"tune": {"max_depth": {"min": 1, "max": 3}}}, "low: 0.01"),
        ({"tune": {"max_depth": {"low": 5, "high": 3}}}, "low less than high"),
        ({"tune": {"ccp_alpha": {"low": 0, "high": 3, "log": True}}}, "greater than 0"),
        ({"tune": GRID, "params": {"max_depth": 1}}, "both tune and params"),
        ({"sweep": {"max_depth": list(range(1, 50)), "max_features": list(range(1, 50))}}, "List fewer"),
    ],
)
def test_a_bad_search_is_refused_before_any_fit(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        plan_for(tmp_path, {"t": {"use": "tree"} | options})


def test_tuning_follows_a_metric_from_a_file_and_so_does_the_key(tmp_path):
    learners = {"t": {"use": "dummy", "params": {"strategy": "constant"}, "tune": {"constant": [1, 2]}}}
    metric, keys = {"use": "team.py:gap", "higher_is_better": False}, []
    for best in (1, 1, 2):
        write(tmp_path / "team.py", f"def gap(y_true, y_pred):\n    return abs(y_pred.mean() - {best})\n")
        plan = plan_for(tmp_path, learners, target="cost", metric=metric)
        (tmp_path / "team.py").unlink()  # A worker on a cluster does not have the file.
        assert json.loads(fit(plan, "t")[1].chosen) == {"constant": str(best)}
        keys.append(key(plan, "t"))
    assert keys[0] == keys[1] != keys[2]
