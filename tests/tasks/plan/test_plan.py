import json

import pytest

from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file, request_from_values
from bakeoff.tasks.model.messages import InputError
from tests.running import plan_of, write

BASE = {"datasets": {"iris": "sklearn:iris"}, "learners": {"a": "linear", "b": "tree"}}


def plan(**values):
    return plan_of(request_from_values(BASE | values, {}))


def with_b(learner):
    return {"learners": {"a": "linear", "b": learner}}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (with_b("forrest"), r'line \d+ \(learners.b\): .*Did you mean "forest"'),
        (with_b("sklearn.svm.SVX"), 'sklearn.svm has no "SVX". Did you mean'),
        (with_b("xgbost.XGBClassifier"), 'no module "xgbost"'),
        (with_b("nowhere.py:make"), "cannot read .*nowhere.py"),
        (with_b("broken.py:make"), r"cannot be built.*ZeroDivisionError.*\(broken.py, line 1\)"),
        (with_b("sklearn.svm.SVR"), "is for regression"),
        (with_b("sklearn.preprocessing.StandardScaler"), "no predict method"),
        (with_b({"use": "tree", "params": {"max_dept": 1}}), 'Did you mean "max_depth"'),
        (with_b({"use": "tree", "params": {"max_depth": -1}}), "'max_depth' parameter"),
        (with_b("svm") | {"metric": "log_loss"}, "gives no probabilities"),
        ({"metric": "acuracy"}, 'Did you mean "accuracy"'),
        ({"metric": "mse"}, "is for regression, but the task of iris is classification"),
        ({"metric": ["error", "mse"]}, "the task of no data set"),
        ({"learners": ["linear"]}, "two learners or more"),
        ({"baseline": "c"}, "not among the learners"),
        ({"fail_if_worse": True}, "nothing to compare with"),
        ({"datasets": {"d": {"path": "absent.csv", "target": "y"}}}, r"\(datasets.d\): .*absent.csv"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_remedy(tmp_path, values, message):
    write(tmp_path / "broken.py", "1 / 0")
    config = write(tmp_path / "c.yaml", json.dumps(BASE | values, indent=1))
    with pytest.raises(InputError, match=message):
        plan_of(request_from_file(config, {}, as_flag))


def test_a_sweep_s_hidden_values_are_not_in_names_and_a_hidden_config_is_refused():
    swept = with_b({"use": "dummy", "sweep": {"constant": ["tiger", 4711]}})
    assert list(plan(**swept).datasets["iris"].learners) == ["a", "b[constant=#1]", "b[constant=#2]"]
    with pytest.raises(InputError, match="Write its real value"):
        plan(**with_b({"use": "dummy", "params": {"constant": "***"}}))


def test_a_sweep_makes_one_learner_a_value():
    checked_learners = (
        plan(**with_b({"use": "tree", "sweep": {"max_depth": [1, None]}})).datasets["iris"].learners
    )
    assert list(checked_learners) == ["a", "b[max_depth=1]", "b[max_depth=None]"]
    assert len({checked_learner.key for checked_learner in checked_learners.values()}) == 3


def test_each_data_set_takes_the_metrics_of_its_task():
    datasets = plan(datasets=["sklearn:iris", "sklearn:diabetes"], metric=["mae", "auc", "r2"]).datasets
    assert {name: [m.name for m in c.metrics] for name, c in datasets.items()} == {
        "iris": ["auc"],
        "diabetes": ["mae", "r2"],
    }


def test_a_fits_key_follows_the_seed_the_split_the_columns_and_the_preprocessing():
    def key(split=0, **values):
        planned = plan(**values).datasets["iris"]
        return planned.fit_key("b", planned.split(split))

    column = plan().datasets["iris"].dataset.columns[0].name
    changed = [
        key(split=1),
        key(resampling={"seed": 1}),
        key(resampling={"test_size": 0.3}),
        key(datasets={"iris": {"path": "sklearn:iris", "drop": column}}),
        key(**with_b({"use": "tree", "preprocess": "none"})),
    ]
    assert key() == key(alpha=0.2)
    assert key(resampling={"splits": 30}) == key(resampling={"splits": 7})
    assert len({key(), *changed}) == 6
