"""Installed away from the checkout. The new environments borrow this one's libraries, so they are quick."""

import shutil
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.running import Command, write
from tests.shared import ROOT

SOURCE = ("bakeoff", "flows", "tasks", "stats_core")


def run(*command, cwd=None):
    subprocess.run(list(map(str, command)), check=True, cwd=cwd, capture_output=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in SOURCE:
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Copy", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, clone)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_module_and_template_under_one_name(wheel):
    expected = {
        f"{'' if top == 'bakeoff' else 'bakeoff/'}{file.relative_to(ROOT)}"
        for top in SOURCE
        for file in (ROOT / top).rglob("*.*")
        if "__pycache__" not in file.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_beside_the_users_own_tasks_and_flows(prefect, tmp_path, clone, wheel, origin):
    home = tmp_path / "environment"
    venv.create(home)
    (packages,) = home.glob("lib/*/site-packages")
    write(packages / "borrowed.pth", "\n".join(site.getsitepackages()))
    source = wheel if origin == "wheel" else f"git+file://{clone}"
    flags = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    run(home / "bin/python", "-m", "pip", "install", *flags, source)
    assert (packages / "bakeoff/tasks/report/render/templates/report.html").exists()

    for name in ("tasks.py", "flows/__init__.py"):
        write(tmp_path / name, "raise SystemExit('the wrong module')")
    arguments = "compare", "sklearn:breast_cancer", "--splits", 2, "--workers", 1, "--json"
    assert Command(*arguments, program=home / "bin/bakeoff").finish().json["fits"]["computed"] == 4
