import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.plan.jobs import Job, request_for
from bakeoff.tasks.plan.provenance import resolved_config
from tests.tasks.fit.fitting import customers, fit, key, on_test_rows, plan_for

FEATURES = ["age", "plan [2024]", "spend"]
BY_NAME = make_pipeline(make_column_transformer((OneHotEncoder(), ["plan [2024]"])), Ridge())


def plain_predictions(plan, model, features, **arguments):
    table, split = customers(), plan.datasets["d"].split(0)
    train, test = table.iloc[split.train], table.iloc[split.test]
    arguments = {name: train[column].to_numpy() for name, column in arguments.items()}
    return model.fit(train[features], train.cost, **arguments).predict(test[features])


def test_columns_and_drop_give_what_a_table_without_the_others_gives(tmp_path):
    learners = {
        "all": "linear",
        "only": {"use": "linear", "columns": ["age"]},
        "without": {"use": "linear", "drop": ["plan [2024]", "spend"]},
        "raw": {"use": make_pipeline(StandardScaler(), Ridge()), "columns": "age"},
    }
    plan = plan_for(tmp_path, learners, FEATURES, "cost")
    runner = FitRunner(plan.run_data())
    said = {name: on_test_rows(plan, runner.fit(request_for(Job("d", name, 0), plan))) for name in learners}
    expected = plain_predictions(plan, make_pipeline(StandardScaler(), Ridge()), ["age"])
    for name in ("only", "without", "raw"):
        np.testing.assert_allclose(said[name].values, expected)
    assert not np.allclose(said["all"].values, expected)
    assert len({key(plan, name) for name in learners}) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["agee"]}, 'no column "agee". Did you mean "age"'),
        ({"drop": ["churn"]}, "it is the target"),
        ({"drop": ["age", "spend"]}, "leaves no feature"),
        ({"drop": ["age"], "columns": ["spend"]}, "not both"),
    ],
)
def test_bad_columns_are_refused_before_any_fit(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        plan_for(tmp_path, {"t": {"use": "tree"} | options})


def test_preprocess_auto_goes_before_a_pipeline_with_smote_only_when_asked(tmp_path):
    steps = make_sampling_pipeline(SMOTE(random_state=0), LogisticRegression())
    plan = plan_for(
        tmp_path, {"auto": {"use": steps, "preprocess": "auto"}, "bare": steps}, metric="log_loss"
    )
    table, split = customers(), plan.datasets["d"].split(0)
    train, test = table.iloc[split.train], table.iloc[split.test]
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), steps)
    chances = model.fit(train[["age", "spend"]], train.churn).predict_proba(test[["age", "spend"]])
    assert fit(plan, "auto")[1].score == pytest.approx(log_loss(test.churn, chances))
    assert key(plan, "auto") != key(plan, "bare")
    stored = resolved_config(plan, None)["learners"]
    assert (stored["auto"]["preprocess"], stored["bare"].get("preprocess")) == ("auto", None)


@pytest.mark.parametrize(
    "wrapper",
    [
        VotingRegressor([("a", BY_NAME), ("b", "drop")]),
        StackingRegressor([("a", BY_NAME)]),
        TransformedTargetRegressor(BY_NAME, transformer=StandardScaler()),
    ],
    ids=type,
)
def test_a_pipeline_inside_a_wrapper_gets_its_data_frame(wrapper, tmp_path):
    plan = plan_for(tmp_path, {"w": wrapper}, FEATURES, "cost")
    said = on_test_rows(plan, fit(plan, "w")[0]).values
    np.testing.assert_allclose(said, plain_predictions(plan, wrapper, FEATURES))


@pytest.mark.parametrize(
    ("learner", "argument"),
    [
        (Ridge(), "sample_weight"),
        (VotingRegressor([("a", Ridge())]), "sample_weight"),
        (StackingRegressor([("a", Ridge())]), "sample_weight"),
        (make_pipeline(StandardScaler(), Ridge()), "ridge__sample_weight"),
        (GridSearchCV(make_pipeline(Ridge()), {"ridge__alpha": [1, 9]}), "ridge__sample_weight"),
        (TransformedTargetRegressor(make_pipeline(Ridge())), "ridge__sample_weight"),
    ],
)
def test_weights_reach_fit_as_in_a_plain_loop(learner, argument, tmp_path):
    learners = {"w": {"use": learner, "preprocess": "none"}}
    plan = plan_for(tmp_path, learners, ["age"], "cost", {"weight": "exposure"})
    said = on_test_rows(plan, fit(plan, "w")[0]).values
    np.testing.assert_allclose(said, plain_predictions(plan, learner, ["age"], **{argument: "exposure"}))
    assert not np.allclose(said, plain_predictions(plan, learner, ["age"]))
    assert key(plan, "w") != key(plan_for(tmp_path, learners, ["age"], "cost"), "w")


@pytest.mark.parametrize(
    "learner",
    [
        "knn",
        make_pipeline(KNeighborsRegressor()),
        VotingRegressor([("a", Ridge()), ("b", KNeighborsRegressor())]),
        VotingRegressor([("a", make_pipeline(Ridge()))]),
        make_sampling_pipeline(SMOTE(), Ridge()),
    ],
)
def test_a_learner_that_cannot_take_weights_is_refused_by_name(learner, tmp_path):
    with pytest.raises(InputError, match=r"mine.*cannot take row weights"):
        plan_for(tmp_path, {"mine": learner}, ["age"], "cost", {"weight": "exposure"})
