PYTHON ?= python3
VENV ?= .venv
# `make test EXTRAS=test,networks` also installs PyTorch, and runs the tests that need it.
EXTRAS ?= test
BIN := $(VENV)/bin
OLDEST := .venv-oldest
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# pip compiles what it copies, but not an editable install.
COMPILE := $(BIN)/python -m compileall -q bakeoff flows stats_core tasks
# The tests of a store in a bucket need SeaweedFS. It comes from conda-forge, if micromamba is installed.
S3_SERVER := $(if $(shell command -v micromamba),build/seaweedfs/bin/weed)
export PATH := $(PATH):$(CURDIR)/build/seaweedfs/bin

.PHONY: demo test test-oldest install constraints

demo: install
	$(BIN)/bakeoff run configs/demo.yaml

install: $(VENV)/.installed

test: $(VENV)/.installed-$(EXTRAS) $(S3_SERVER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist worksteal

# The oldest libraries that pyproject.toml allows. They have wheels for Python 3.11 and 3.12.
test-oldest: $(OLDEST)/.installed $(S3_SERVER)
	$(OLDEST)/bin/pytest -n 2 --dist worksteal

$(OLDEST)/.installed: pyproject.toml constraints-oldest.txt
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints-oldest.txt --editable '.[test]'
	@touch $@

# Pin the newest releases that fit pyproject.toml.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet --editable '.[test,networks]'
	build/pins/bin/python -m pip freeze --all --exclude pip --exclude-editable > constraints.txt

build/seaweedfs/bin/weed:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/seaweedfs --channel conda-forge seaweedfs

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bakeoff needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

$(VENV)/.installed-$(EXTRAS): pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$(EXTRAS)]'
	@$(COMPILE)
	@touch $@ $(VENV)/.installed
