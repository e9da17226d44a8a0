"""The real files that tests read in place, from the folder ``shared`` beside the checkout."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"


def shared_file(relative):
    if not DATA.is_dir():
        pytest.skip("the folder shared/data is not beside this checkout")
    return DATA / relative
