from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file
from tests.running import write


def test_a_config_keeps_the_numbers_and_the_letter_case_of_a_metrics_parameters(tmp_path):
    text = """
        datasets: [sklearn:iris]
        learners: [linear]
        metric: [{use: cost, params: {Cat_as_Dog: 5}}, {use: m.py:f, higher_is_better: yes}]
    """
    config = request_from_file(write(tmp_path / "c.yaml", text), {}, as_flag).config
    assert config.metric == ("cost:Cat_as_Dog=5", "m.py:f:higher_is_better=true")
