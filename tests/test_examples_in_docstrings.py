import doctest
import importlib

import pytest

from tests.shared import ROOT

WITH_EXAMPLES = [
    ".".join(["bakeoff", *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")
    for top in ("flows", "tasks", "stats_core")
    for file in sorted((ROOT / top).rglob("*.py"))
    if ">>>" in file.read_text()
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings_run(name):
    outcome = doctest.testmod(importlib.import_module(name), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert outcome.attempted
    assert not outcome.failed
