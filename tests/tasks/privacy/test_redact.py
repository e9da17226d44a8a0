import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from bakeoff.tasks.config.request import request_from_values
from bakeoff.tasks.plan.provenance import resolved_config
from bakeoff.tasks.privacy.parameters import public_label, public_parameters
from bakeoff.tasks.privacy.redact import redact
from tests.running import plan_of


@pytest.mark.parametrize(
    "value",
    [
        "https://ann:s3cret@example.org/t.csv",
        "https://example.org/t.csv?signature=s3cret",
        "s3://key:s3cret/s3cret@bucket/t.csv",
        "https://example.org/t.csv#s3cret",
        "https://example.org/share/s3cret/t.csv",
        "https://example.org/s/s3cret",
        {"learners": {"a": {"use": "OneHotEncoder(categories=[['s3cret']])"}}},
        {"learners": {"a": {"sweep": {"openai_key": ["s3cret"]}, "tune": {"db_pass": ["s3cret"]}}}},
        "simplecache::s3://key:s3cret@bucket/t.csv",
        "Client(api_key='s3cret', retries=2)",
        {"nested": [{"Password": "s3cret"}]},
        {"headers": {"Authorization": "Bearer s3cret"}},
    ],
)
def test_credentials_are_hidden(value):
    assert "s3cret" not in str(redact(value))


def test_ordinary_parameters_are_left_as_they_are():
    params = {"max_tokens": 5, "token_pattern": r"\w+", "use_auth": False, "path": "data/t.csv"}
    assert redact({"params": params}) == {"params": params}


@pytest.mark.parametrize(
    "params",
    [
        {"openai_key": "4711x", "db_pass": "tiger", "cookie": "id=4711", "pin": 4711, "code": np.int64(4711)},
        {"headers": {"X-Thing": "Bearer tiger"}, "extra": [("tiger", 1)], "model": "https://h.example/tiger"},
        {"lookup": {"tiger": 1, "depth": 2}, "rows": [47, 11], "weights": np.array([4711.0]), "lat": 47.11},
        {"table": pd.DataFrame({"a": ["tiger"]}), "blob": b"tiger", "path": "db://ann:tiger@host/x"},
    ],
)
def test_a_parameter_of_any_name_is_hidden_unless_it_is_known_to_be_safe(params):
    shown = json.dumps(redact({"learners": {"a": {"params": params}}}))
    assert "tiger" not in shown and "47" not in shown
    assert all(name in shown for name in params)


@given(
    st.recursive(
        st.sampled_from(["tiger", 4711]),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["tiger", "x", "params"]), inner),
    )
)
def test_nesting_never_shows_a_secret(value):
    shown = str(public_parameters({"extra": value}))
    assert "tiger" not in shown and "4711" not in shown


@pytest.mark.parametrize(
    "kind",
    [
        SVC,
        LogisticRegression,
        MLPClassifier,
        KNeighborsClassifier,
        RandomForestClassifier,
        HistGradientBoostingClassifier,
    ],
)
def test_the_defaults_and_choices_of_common_estimators_stay_readable(kind):
    choices = [
        (name, option)
        for name, rules in kind._parameter_constraints.items()
        for rule in (rules if isinstance(rules, list) else ())
        for option in getattr(rule, "options", ())
        if isinstance(option, str)
    ]
    for name, value in [*kind().get_params().items(), *choices]:
        assert value == "deprecated" or "***" not in str(public_parameters({name: value})), name


def test_an_estimator_is_described_without_the_cells_that_it_holds():
    model = make_pipeline(OneHotEncoder(categories=[["Ann Lee", "Smith"]]), SVC(C=250, kernel="poly"))
    values = {"datasets": ["sklearn:iris"], "learners": {"token": model, "params": "tree"}}
    config = resolved_config(plan_of(request_from_values(values, {})), None)
    encoder, svc = (step for _, step in config["learners"]["token"]["params"]["steps"])
    assert encoder["params"] == {"categories": "***"}
    assert svc == {"use": "sklearn.svm._classes.SVC", "params": {"C": 250, "kernel": "poly"}}
    assert config["learners"]["params"] == {"use": "tree"}
    assert redact(config) == config == json.loads(json.dumps(config))


def test_hidden_values_of_a_sweep_are_told_apart_by_position():
    values = ["tiger", 4711, None, SVC(C=2), OneHotEncoder(categories=[["Smith"]])]
    labels = [public_label("extra", value, at) for at, value in enumerate(values, 1)]
    assert labels == ["#1", "#2", "None", "SVC(C=2)", "#5"]
