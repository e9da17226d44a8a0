import json

import pytest

from tests.golden.cases import CASES, FOLDER, golden


@pytest.mark.parametrize("name", CASES)
def test_results_have_not_moved(prefect, tmp_path, name):
    expected = {
        path: pytest.approx(value, rel=1e-7, abs=1e-12) if isinstance(value, float | list) else value
        for path, value in json.loads((FOLDER / f"{name}.json").read_text()).items()
    }
    results, markdown = golden(name, tmp_path)
    assert results == expected
    assert markdown == (FOLDER / f"{name}.md").read_text()
