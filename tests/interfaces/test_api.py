import json
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, fbeta_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    RepeatedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

import bakeoff
from tests.running import Command, flow_run, scores_of, write
from tests.shared import shared_file

X, Y = load_breast_cancer(return_X_y=True)
NAMES = np.array(["malignant", "benign"])[Y]


def test_a_frame_gives_the_same_numbers_as_its_file_on_the_command_line(prefect):
    path = shared_file("tables/penguins.csv")
    arguments = "--target", "species", "--learners", "linear,tree", "--splits", 4, "--workers", 2, "--json"
    from_shell = Command("compare", path, *arguments).finish().json
    frame = pd.read_csv(path)
    report = bakeoff.compare(
        ["linear", "tree"], frame.drop(columns="species"), frame.species, splits=4, workers=1, fresh=True
    )
    assert list(report.scores.score) == list(scores_of(from_shell).score)
    assert report.comparisons.p_value.item() == from_shell["datasets"][0]["comparisons"][0]["p_value"]
    assert list(report.estimates.learner) == ["linear", "tree"]
    assert "linear" in str(report).splitlines()[0]
    assert frame.equals(pd.read_csv(path))


def test_a_search_a_splitter_and_own_metrics_give_what_scikit_learn_gives(prefect):
    learners = {
        "tuned": GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3]}, cv=2),
        "linear": make_pipeline(StandardScaler(), LogisticRegression()),
    }

    def f2(truth, said):
        return fbeta_score(truth, said, beta=2, pos_label="malignant")

    def precision_area(truth, chances):
        return average_precision_score(truth == "malignant", chances)

    cv = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    own = [f2, bakeoff.metric(precision_area, higher_is_better=True, probabilities=True)]
    report = bakeoff.compare(learners, X, NAMES, cv=cv, metric=own, higher_is_better=True, workers=1)

    scorers = {
        "f2": make_scorer(f2),
        "precision_area": lambda m, X, y: precision_area(y, m.predict_proba(X)[:, 1]),
    }
    for (name, metric), scores in report.scores.groupby(["learner", "metric"]):
        with pytest.raises(NotFittedError):
            check_is_fitted(learners[name])
        np.testing.assert_allclose(
            scores.score, cross_val_score(learners[name], X, NAMES, cv=cv, scoring=scorers[metric])
        )
    design = report.to_dict()["datasets"][0]["design"]
    assert (design["scheme"], design["folds"], design["repeats"]) == ("kfold", 3, 2)
    assert (
        bakeoff.load(report.folder, alpha=0.2).comparisons.p_value.item() == report.comparisons.p_value.item()
    )


def test_a_shuffled_series_and_a_rare_first_class_do_not_let_dummy_win(prefect):
    frame = pd.DataFrame(X[:, :4], index=np.arange(len(Y)) + 1000)
    y = pd.Series(Y, index=frame.index).sample(frac=1, random_state=0)
    groups = pd.Series(np.arange(len(Y)) // 4, index=frame.index)[::-1]
    tuned = make_pipeline(StandardScaler(), GridSearchCV(LogisticRegression(), {"C": [1]}, cv=GroupKFold(2)))
    auc = bakeoff.metric(roc_auc_score, higher_is_better=True, probabilities=True)
    report = bakeoff.compare(
        {"a": tuned, "b": "dummy"}, frame, y, group=groups, metric=auc, splits=3, workers=1
    )
    assert report.estimates.set_index("learner")["mean"].to_dict() == pytest.approx(
        {"a": 1, "b": 0.5}, abs=0.05
    )


def test_inside_the_users_flow_it_is_a_subflow(prefect):
    from prefect import flow
    from prefect.runtime import flow_run as current

    @flow
    def retrain():
        config = {"datasets": ["sklearn:iris"], "learners": {"a": GaussianNB(), "b": "tree"}}
        return current.id, bakeoff.run(config, splits=2, workers=1).to_dict()

    parent, report = retrain()
    assert str(prefect.read_task_run(flow_run(prefect, report).parent_task_run_id).flow_run_id) == parent


def test_a_script_with_no_guard_starts_one_server_and_keeps_its_logging_and_environment(tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import json, logging, os, signal
        import psutil
        import sklearn.naive_bayes
        import bakeoff

        class Own(sklearn.naive_bayes.GaussianNB):
            pass

        def state():
            root = logging.root
            return dict(os.environ), root.level, root.handlers[:], signal.getsignal(signal.SIGTERM)

        def children():
            return sorted(child.pid for child in psutil.Process().children(recursive=True))

        logging.basicConfig(filename="own.log", filemode="w", level="INFO", format="%(name)s %(message)s")
        before = state()
        first = bakeoff.compare({"own": Own(), "tree": "tree"}, "sklearn:iris", splits=2, workers=1)
        server = children()
        second = bakeoff.compare({"own": Own(), "tree": "tree"}, "sklearn:iris", splits=2, workers=1)
        logging.info("still heard")
        assert state() == before
        assert children() == server != []
        print(json.dumps([first.to_dict()["fits"], second.to_dict()["fits"]]))
        """,
    )
    command = Command(script, program=sys.executable, cwd=tmp_path, env={"DO_NOT_TRACK": "yes"}).finish()
    assert [(fits["computed"], fits["reused"]) for fits in json.loads(command.out)] == [(4, 0), (0, 4)]
    assert (tmp_path / "own.log").read_text() == "root still heard\n"
    assert not command.family()


def test_predictions_and_search_results_are_taken_from_memory(tmp_path):
    said = {"bayes": cross_val_predict(GaussianNB(), X, NAMES), "lazy": np.full(len(Y), "benign")}
    judged = bakeoff.compare_predictions(NAMES, said, store=tmp_path)
    assert list(judged.estimates["mean"]) == pytest.approx([np.mean(p != NAMES) for p in said.values()])
    assert judged.comparisons.verdict.item() == "a_better"
    assert bakeoff.load(judged.folder, alpha=0.05).to_dict() == judged.to_dict()

    search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1]}, cv=5).fit(X, Y)
    compared = bakeoff.compare_scores(search.cv_results_, metric="accuracy", test_size=0.2, store=tmp_path)
    assert list(compared.estimates["mean"]) == pytest.approx(search.cv_results_["mean_test_score"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": 5}, 'Did you mean "splits"'),
        ({"metric": fbeta_score}, "needs its direction"),
        ({"metric": make_scorer(fbeta_score)}, "Give its name"),
        ({"cv": 3, "splits": 5}, "Leave one out"),
        ({"group": np.arange(10)}, "10"),
        ({"workers": 0}, "^workers: should be greater"),
    ],
)
def test_bad_options_raise_input_error(tmp_path, options, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare(["linear", "tree"], X, Y, store=tmp_path, **options)


def test_a_second_call_uses_the_same_fork_server_unless_the_environment_changed(prefect, monkeypatch):
    def workers_after_a_call(X):
        report = bakeoff.compare(["linear", "dummy"], X, Y, splits=2, workers=1, fresh=True)
        children = psutil.Process().children()
        return report, {own.pid for own in children if "worker_main" in " ".join(own.cmdline())}

    (_, first), (second, same) = workers_after_a_call(X), workers_after_a_call(X[:, :2])
    monkeypatch.setenv("A_NEW_SETTING", "1")
    expected, other = workers_after_a_call(X[:, :2])
    assert first
    assert same <= first
    assert len(other - first) == 1
    assert list(second.scores.score) == list(expected.scores.score)
