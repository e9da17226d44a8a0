import grimp

from bakeoff.tasks.learners.libraries import fitting_code
from tests.shared import ROOT

DECIDE_NO_RESULT = ("tasks.model", "tasks.privacy", "tasks.config", "stats_core.arrays")
"""Values, checks of options, and the wording of errors."""


def test_the_key_of_a_fit_holds_all_code_that_a_fit_imports():
    graph = grimp.build_graph("bakeoff", cache_dir=None)
    imported = {
        name.removeprefix("bakeoff.") for name in graph.find_upstream_modules("bakeoff.tasks.fit.runner")
    }
    hashed = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in fitting_code()
    }
    assert {name for name in imported - hashed if not name.startswith(DECIDE_NO_RESULT)} == set()
