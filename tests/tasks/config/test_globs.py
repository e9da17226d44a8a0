import pytest

from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.config.config import Config
from bakeoff.tasks.config.globs import with_globs_expanded
from bakeoff.tasks.model.messages import InputError
from tests.running import write


@pytest.fixture
def expanded(tmp_path):
    folder = tmp_path / "study [1]"
    for file in ("b.csv", "a.csv", "s[1].tsv", "s1.tsv", ".hidden.csv", "~$a.csv", "old.csv/a.csv"):
        write(folder / "data" / file, "x,y\n")

    def paths(datasets):
        config = with_globs_expanded(Config(datasets=datasets, learners=["linear"]), folder, as_argument)
        return [(name, spec.path, spec.target) for name, spec in config.datasets.items()]

    return paths


def test_each_matching_file_is_a_data_set_with_the_options_of_its_entry(expanded):
    assert expanded({"all": {"path": "data/*.csv", "target": "y"}}) == [
        ("a", "data/a.csv", "y"),
        ("b", "data/b.csv", "y"),
    ]
    assert [name for name, *_ in expanded(["sklearn:iris", "data/?.csv"])] == ["iris", "a", "b"]


def test_files_and_entries_that_would_share_a_name_are_kept_apart(expanded):
    assert [name for name, *_ in expanded(["data/**/*.csv"])] == ["a.csv", "b", "old.csv/a.csv"]
    assert [name for name, *_ in expanded({"x": "data/a.*", "y": "data/a.*"})] == ["x/a", "y/a"]
    with pytest.raises(InputError, match='two data sets would be named "a"'):
        expanded(["data/*.csv", "data/a.csv"])


@pytest.mark.parametrize("path", ["data/s[1].tsv", "https://example.com/a.csv?version=2"])
def test_a_real_name_with_brackets_and_a_url_are_not_patterns(expanded, path):
    assert expanded({"own": path}) == [("own", path, None)]


def test_a_pattern_that_matches_nothing_is_refused(expanded):
    with pytest.raises(InputError, match=r'no file matches "data/\*\.parquet"'):
        expanded(["data/*.parquet"])
