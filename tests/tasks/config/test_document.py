import pytest

from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file
from bakeoff.tasks.model.messages import InputError

CLEAN = """\
datasets:
  café: {path: t.csv, target: no, drop: [007]}
learners:
  svc: {use: sklearn.svm.SVC, params: {C: 1e-3, class_weight: None, shrinking: no}}
  tree: tree
resampling: {splits: 12}
"""
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(25))


def read(tmp_path, content, **overrides):
    path = tmp_path / "c.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return request_from_file(path, overrides, as_flag).config


def test_names_stay_text_and_parameters_get_their_types(tmp_path):
    config = read(tmp_path, CLEAN)
    assert (config.name, config.datasets["café"].target, config.datasets["café"].drop) == (
        "c",
        "no",
        ("007",),
    )
    assert config.learners["svc"].params == {"C": 0.001, "class_weight": None, "shrinking": False}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN + "name:\nalpha:\n",
        CLEAN.replace("\n", "  \n\n"),
        "# A title\n---\n" + CLEAN.replace("learners", "Learners").replace("target", "TARGET"),
    ],
)
def test_a_config_saved_another_way_is_the_same(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "alfa: 0.1", 'line 7 .*Did you mean "alpha"'),
        (CLEAN.replace("target", "traget"), 'line 2 .*Did you mean "target"'),
        (CLEAN + "learners: {}", 'line 7: "learners" is also on line 3'),
        (CLEAN + "alpha: 5", "line 7 .*less than 1"),
        (CLEAN + "format: 2", "not format 2. Upgrade"),
        (CLEAN + "name: !!python/object/apply:os.getcwd []", "line 7: the tag .* is not allowed"),
        (CLEAN.replace("  tree", "\ttree"), "line 5: not valid YAML"),
        (CLEAN.replace("learners:", "learners:\xa0"), "non-breaking spaces"),
        ("datasets: [t.csv]", '"learners" is required'),
        ("a,b\n1,2\n", "is not a config"),
        ("", "is not a config"),
        (BOMB, "expands to over"),
    ],
    ids=range(12),
)
def test_a_bad_config_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_flag_overrides_the_file_and_is_blamed_for_its_own_faults(tmp_path):
    assert read(tmp_path, CLEAN, splits="5").resampling.splits == 5
    with pytest.raises(InputError, match=r"^--splits: should be a whole number"):
        read(tmp_path, CLEAN, splits="many")
