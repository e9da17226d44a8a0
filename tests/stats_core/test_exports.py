import importlib
import inspect
import pkgutil
import subprocess
import sys

import pytest

from bakeoff import stats_core


def test_every_public_function_and_class_is_exported_and_documented():
    defined = {}
    for found in pkgutil.iter_modules(stats_core.__path__):
        if found.name in ("metrics", "outcomes"):  # The metrics are used by their module's name.
            continue
        module = importlib.import_module(f"bakeoff.stats_core.{found.name}")
        defined |= {
            name: member
            for name, member in vars(module).items()
            if not name.startswith("_") and inspect.getmodule(member) is module
        }
    assert {name: getattr(stats_core, name) for name in dir(stats_core)} == defined
    assert all(member.__doc__ for member in defined.values())


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'anova'"):
        _ = stats_core.anova


def test_the_array_types_need_no_scipy_and_the_tests_need_no_pandas():
    code = (
        "import sys, bakeoff.stats_core.arrays; assert 'scipy' not in sys.modules\n"
        "from bakeoff.stats_core import *; assert not {'pandas', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
