import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier, XGBRegressor
from xgboost.callback import EarlyStopping

from bakeoff.tasks.fit.preprocess import booster_encoder
from bakeoff.tasks.learners import boosters
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.refit.pipeline import refitted
from tests.tasks.fit.fitting import customers, fit, key, on_test_rows, plan_for

FEATURES = ["age", "plan [2024]", "spend"]
PLAIN = {
    "lightgbm": lambda **params: LGBMClassifier(verbose=-1, n_jobs=1, **params),
    "xgboost": lambda **params: XGBClassifier(enable_categorical=True, n_jobs=1, **params),
    "catboost": lambda **params: CatBoostClassifier(
        cat_features=["plan"], thread_count=1, verbose=False, allow_writing_files=False, **params
    ),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_booster_scores_as_in_a_plain_loop_with_native_categories(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    path = f"{name}.{type(PLAIN[name]()).__name__}"
    params = {"n_estimators": 15}
    learners = {
        "named": {"use": name, "params": params},
        "raw": {"use": path, "params": params, "preprocess": "none"},
    }
    plan = plan_for(tmp_path, learners, FEATURES, metric="log_loss")
    table, split = customers(), plan.datasets["d"].split(0)
    X, y = table[FEATURES].set_axis(["age", "plan", "spend"], axis=1), table.churn == "yes"
    X["plan"] = X.plan.fillna("(missing)").astype("category")
    model = PLAIN[name](random_state=split.seed, **params).fit(
        X.iloc[split.train], y[split.train].astype(int)
    )
    expected = log_loss(y[split.test], model.predict_proba(X.iloc[split.test]))
    result, score = fit(plan, "named")
    assert score.score == pytest.approx(expected, rel=1e-6)
    assert result.reusable
    assert not result.warnings
    assert capfd.readouterr().out == ""
    assert fit(plan, "raw")[1].score == score.score
    assert [file.name for file in tmp_path.iterdir()] == ["t.csv"]


def test_catboost_takes_its_own_seed_and_categories_and_true_or_false_labels(tmp_path):
    params = {"random_seed": 3, "cat_features": ["shop"], "iterations": 5}
    learners = {"named": {"use": "catboost", "params": params}, "object": CatBoostClassifier(**params)}
    table = customers().assign(churn=lambda rows: rows.cost > 1)
    plan = plan_for(tmp_path, learners, [*FEATURES, "shop"], table=table, metric="log_loss")
    assert fit(plan, "named")[1].score == fit(plan, "object")[1].score


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("roles", [{"weight": "exposure"}, {"group": "shop"}, {"time": "day"}], ids=str)
def test_early_stopping_validates_on_training_rows_of_other_groups_or_later(
    name, roles, tmp_path, monkeypatch
):
    seen, set_best_rounds = [], boosters.set_best_rounds

    def watch(booster, train, held_out):
        set_best_rounds(booster, train, held_out)
        seen.extend([train[0].age, held_out[0].age, booster.get_params()["n_estimators"]])

    monkeypatch.setattr(boosters, "set_best_rounds", watch)
    table = customers().drop_duplicates("age").reset_index(drop=True)
    target = "cost" if "time" in roles else "churn"
    params = {"n_estimators": 500, "learning_rate": 0.3, "early_stopping_rounds": 3}
    plan = plan_for(tmp_path, {"b": {"use": name, "params": params}}, FEATURES, target, roles, table)
    assert not fit(plan, "b")[0].warnings
    train, held_out = (table[table.age.isin(ages)] for ages in seen[:2])
    assert seen[2] < 100
    assert sorted([*train.index, *held_out.index]) == sorted(plan.datasets["d"].split(0).train)
    assert "group" not in roles or not set(train.shop) & set(held_out.shop)
    assert "time" not in roles or train.day.max() < held_out.day.min()


def test_after_early_stopping_all_training_rows_are_fitted_with_the_best_rounds(tmp_path):

    params = {"n_estimators": 500, "early_stopping_rounds": 5}
    plan = plan_for(tmp_path, {"b": {"use": "lightgbm", "params": params}}, target="cost")
    table, split = customers(), plan.datasets["d"].split(0)
    X, y = table[["age", "spend"]].to_numpy(), table.cost.to_numpy()
    known, held_out = (
        split.train[rows] for rows in list(KFold(10, shuffle=True, random_state=0).split(split.train))[-1]
    )
    trial = LGBMRegressor(n_estimators=500, verbose=-1, n_jobs=1)
    trial.fit(X[known], y[known], eval_set=[(X[held_out], y[held_out])], callbacks=[early_stopping(5)])
    model = trial.set_params(n_estimators=trial.best_iteration_).fit(X[split.train], y[split.train])
    np.testing.assert_allclose(on_test_rows(plan, fit(plan, "b")[0]).values, model.predict(X[split.test]))


def test_a_name_and_an_import_path_get_other_features_and_so_other_keys(tmp_path):
    path = {"use": "lightgbm.LGBMClassifier", "params": {"n_jobs": 1, "verbose": -1}}
    plan = plan_for(tmp_path, {"named": "lightgbm", "path": path}, FEATURES)
    assert key(plan, "named") != key(plan, "path")


def test_the_encoder_treats_an_unseen_level_as_missing_and_makes_names_distinct():
    train = pd.DataFrame({"a:b": ["x", "y", None], "a,b": [1.0, np.nan, 3.0], "c d": [1, 2, 3]})
    rows = (
        booster_encoder(train, ["category", "number", "number"]).fit(train).transform(train.replace("x", "z"))
    )
    assert list(rows) == ["column#0", "column#1", "c_d"]
    assert list(rows["column#0"]) == [-1, 1, -1]
    assert rows["column#1"].isna().tolist() == [False, True, False]


def test_a_booster_that_is_not_installed_is_refused_with_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    with pytest.raises(InputError, match=r'pip install "bakeoff\[catboost\]"'):
        plan_for(tmp_path, {"b": "catboost"})


def trained(folder, learner, features=("age", "spend"), target="churn", table=None):
    """The last step, fitted on all rows with the seed 7."""
    planned = plan_for(folder, {"b": learner}, features, target, table=table).datasets["d"]
    return refitted(planned.learners["b"], replace(planned.dataset, examples=None), 7)[-1]


def test_catboosts_final_fit_has_the_settings_that_were_validated(tmp_path, monkeypatch):
    fits, plain_fit = [], CatBoostClassifier.fit
    monkeypatch.setattr(
        CatBoostClassifier, "fit", lambda *given, **named: fits.append(plain_fit(*given, **named))
    )
    params = {"iterations": 500, "early_stopping_rounds": 2, "depth": 2, "one_hot_max_size": 2}
    trained(tmp_path, {"use": "catboost", "params": params}, FEATURES)
    validated, final = (model.get_all_params() for model in fits)
    assert final["iterations"] < 200
    assert {name for name in validated if validated[name] != final[name]} == {"iterations", "use_best_model"}


@pytest.mark.parametrize(
    "params",
    [{"use_best_model": True}, {"od_type": "Iter"}, {"od_pval": 0.01}, {"od_wait": 3, "eval_fraction": 0.3}],
    ids=str,
)
def test_catboost_stops_early_however_it_is_asked_to(params, tmp_path):
    model = trained(tmp_path, {"use": "catboost", "params": {"iterations": 60, "eta": 0.9} | params})
    assert model.tree_count_ < 20


@pytest.mark.filterwarnings("ignore:(?s).*are not used")
@pytest.mark.parametrize(
    "params",
    [{"callbacks": [EarlyStopping(rounds=3)]}, {"early_stopping_rounds": 3, "num_boost_round": 500}],
    ids=["callback", "a name that it ignores"],
)
def test_xgboost_stops_early_however_it_is_asked_to(params, tmp_path):
    model = trained(tmp_path, XGBRegressor(n_jobs=1, **params), target="cost")
    assert model.get_booster().num_boosted_rounds() < 20


@pytest.mark.parametrize(
    "params",
    [
        {"monotone_constraints": [1, 0]},
        {"monotone_constraints": {0: 1}},
        {"class_weights": [1, 5]},
        {"class_weights": {"no": 1, "yes": 5}},
    ],
    ids=str,
)
def test_catboost_takes_lists_and_dicts_wherever_it_is_cloned(params, tmp_path):
    params = params | {"iterations": 5}
    learners = {
        "stopping": {"use": "catboost", "params": params | {"od_wait": 2}},
        "object": CatBoostClassifier(**params),
        "searched": GridSearchCV(CatBoostClassifier(**params), {"depth": [6]}, cv=2),
        "without": CatBoostClassifier(iterations=5),
    }
    plan = plan_for(tmp_path, learners, metric="log_loss")
    scores = {name: fit(plan, name)[1].score for name in learners}
    assert scores["object"] == scores["searched"] != scores["without"]


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_the_other_boosters_take_a_list_of_constraints(name, tmp_path):
    params = {"n_estimators": 20, "early_stopping_rounds": 3, "monotone_constraints": [-1, 0]}
    model = trained(tmp_path, {"use": name, "params": params}, target="cost")
    assert (np.diff(model.predict(pd.DataFrame({"age": [-2.0, 0, 2], "spend": 0.0}))) <= 0).all()


def test_catboost_as_an_object_gets_the_fits_seed_unless_it_has_its_own(tmp_path):
    assert trained(tmp_path, CatBoostClassifier(iterations=2)).random_seed_ == 7
    assert trained(tmp_path, make_pipeline(CatBoostClassifier(iterations=2)))[-1].random_seed_ == 7
    assert trained(tmp_path, CatBoostClassifier(iterations=2, random_seed=0)).random_seed_ == 0


@pytest.mark.parametrize("kind", [LGBMRegressor, XGBRegressor])
def test_a_boosters_own_seed_holds_under_its_other_name(kind, tmp_path):
    params = {"n_estimators": 5, "subsample": 0.5, "colsample_bytree": 0.5, "n_jobs": 1}
    learners = {name: kind(**params, **{name: 3}) for name in ("seed", "random_state")}
    plan = plan_for(tmp_path, learners, target="cost")
    assert fit(plan, "seed")[1].score == fit(plan, "random_state")[1].score


@pytest.mark.parametrize(
    "learner",
    [
        {"use": "lightgbm", "params": {"max_dept": 2}},
        {"use": "lightgbm", "tune": {"max_dept": [2, 3]}},
        {"use": make_pipeline(LGBMClassifier(max_dept=2))},
    ],
)
def test_a_parameter_that_lightgbm_would_ignore_is_refused(learner, tmp_path):
    with pytest.raises(InputError, match=r'no parameter "max_dept"\. Did you mean "max_depth"'):
        plan_for(tmp_path, {"l": learner})
    plan_for(tmp_path, {"l": {"use": "lightgbm", "params": {"max_leaf": 4, "importance_type": "gain"}}})
