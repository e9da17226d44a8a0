import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

from bakeoff.tasks.config.config import Config
from bakeoff.tasks.metrics import check_metrics, find_metric, find_metrics, known_metric
from bakeoff.tasks.metrics.text import metric_text, parse_metric
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Prediction, Target
from tests.running import write

TARGET, PREDICTION = Target(np.array([1.0, 2, 3])), Prediction(np.array([2.0, 2, 6]))
WEIGHTED = Target(TARGET.values, weights=np.array([1.0, 1, 2]))


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "team_errors.py", "def sizes(a, b):\n    return abs(a - b)\n")
    write(tmp_path / "broken.py", "import no_such_module\n")
    write(
        tmp_path / "team.py",
        """
        import numpy as np
        import bakeoff
        from team_errors import sizes

        RATE = 3

        def mae(y_true, y_pred, scale=1, sample_weight=None):
            return scale * np.average(sizes(y_true, y_pred), weights=sample_weight)

        exact = bakeoff.metric(lambda a, b, **others: np.mean(a == b), higher_is_better=True, low=0, high=1)
        """,
    )
    return tmp_path


def test_a_function_in_a_file_gets_its_parameters_and_the_weights(folder):
    entry = {"use": "team.py:mae", "higher_is_better": "false", "params": {"scale": 4}}
    (metric,) = find_metrics(Config(datasets=["a.csv"], learners=["a"], metric=entry).metric, {}, folder)
    assert (metric.name, metric.higher_is_better, metric.is_own) == ("mae:scale=4", False, True)
    assert known_metric(metric.name) is None
    assert metric.score(WEIGHTED, PREDICTION) == 7
    assert find_metric(metric.source, folder).score(TARGET, PREDICTION) == pytest.approx(16 / 3)


def test_a_metric_from_a_file_works_in_a_process_that_lacks_the_files(folder):
    metric = find_metric("team.py:mae:higher_is_better=false", folder)
    assert metric.name == "own_mae"
    sent = cloudpickle.dumps((metric, WEIGHTED, PREDICTION))
    (folder / "team_errors.py").unlink()
    code = "import pickle, sys; metric, *rows = pickle.load(sys.stdin.buffer); print(metric.score(*rows))"
    assert float(subprocess.check_output([sys.executable, "-c", code], input=sent)) == 1.75


def test_a_function_without_sample_weight_is_refused_by_name_where_there_are_weights(folder):
    metric = find_metric("team.py:exact", folder)
    check_metrics([metric], TARGET, 3)
    assert metric.higher_is_better and metric.clipped((-0.2, 1.1)) == (0, 1)
    with pytest.raises(InputError, match=r"exact cannot use weights\. Give its function a sample_weight"):
        check_metrics([metric], WEIGHTED, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("team.py", "Name the function"),
        ("gone.py:mae", "There is no file"),
        ("broken.py:mae", "no_such_module"),
        ("team.py:exakt", 'Did you mean "exact"'),
        ("team.py:RATE", "not a function"),
        ("team.py:mae", "team.py:mae:higher_is_better=true"),
        ("team.py:mae:higher_is_better=no", "with true or false"),
        ("team.py:mae:higher_is_better=true:size=2", "unexpected keyword argument 'size'"),
    ],
)
def test_a_mistake_in_a_metric_from_a_file_is_refused_with_the_remedy(folder, text, message):
    with pytest.raises(InputError, match=message):
        find_metric(text, folder)


@pytest.mark.parametrize("use", ["cost", "my folder/a.py:f"])
@pytest.mark.parametrize("value", [1e-7, "1", "a:b=c,d%20", " ", "", "x.py", [1, "a"], None, True, "True"])
def test_parameters_survive_being_written_as_text(use, value):
    params = {"a: b_as_c,d": value, "z": 1}
    text = metric_text(use, params)
    assert "," not in text and parse_metric(text) == (use, params)
