import json

import pytest

from tests.golden.cases import CASES, FOLDER, results_of


@pytest.mark.parametrize("name", CASES)
def test_results_have_not_moved(prefect, tmp_path, name):
    expected = json.loads((FOLDER / f"{name}.json").read_text())
    assert results_of(CASES[name](tmp_path).to_dict()) == pytest.approx(expected, rel=1e-7, abs=1e-12)
