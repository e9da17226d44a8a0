from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file
from tests.running import write


def test_a_config_keeps_the_names_and_the_types_of_tuned_parameters(tmp_path):
    text = """
        datasets: [sklearn:iris]
        learners:
          a: {use: svm, tune: {C: [1e-3, 1], class_weight: [null], tol: {low: 1e-4, high: 1, log: true}}}
    """
    tune = request_from_file(write(tmp_path / "c.yaml", text), {}, as_flag).config.learners["a"].tune
    assert tune == {"C": [0.001, 1], "class_weight": [None], "tol": {"low": 0.0001, "high": 1, "log": True}}
