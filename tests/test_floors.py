import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
NEEDED = [*PROJECT["dependencies"], *EXTRAS["cluster"], *EXTRAS["s3"]]


def versions(lines, operator):
    return {
        canonicalize_name(needed.name): Version(bound.version)
        for needed in map(Requirement, lines)
        for bound in needed.specifier
        if bound.operator == operator
    }


def pins(name):
    return versions([line for line in (ROOT / name).read_text().splitlines() if line[:1] != "#"], "==")


def test_the_oldest_pins_are_the_floors_of_all_dependencies():
    floors = versions(NEEDED, ">=")
    assert len(floors) == len(NEEDED)
    assert pins("constraints-oldest.txt") == floors


@pytest.mark.parametrize("needed", [*map(Requirement, NEEDED)], ids=lambda needed: needed.name)
def test_every_dependency_has_a_pin_in_its_range(needed):
    assert pins("constraints.txt")[canonicalize_name(needed.name)] in needed.specifier
