PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --quiet --numprocesses 2 --dist worksteal
# What the installed package is built from. Python sources are read in place.
BUILD_INPUTS := pyproject.toml constraints.txt build.gradle java/build.gradle gradle/libs.versions.toml \
	$(shell find proto java/src/main -type f)

.PHONY: run test test-slow lint install bench

run: .venv/core.stamp
	$(BIN)/cloudsim-bridge run experiment=quickstart out=runs/quickstart

test: lint
	$(PYTEST) -m 'not slow'

test-slow: .venv/dev.stamp
	$(PYTEST) -m slow

lint: .venv/dev.stamp
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	./gradlew --quiet --no-daemon check benchClasses

install: .venv/llm.stamp

bench: .venv/dev.stamp
	./gradlew --quiet --no-daemon benchClasses
	$(PIP) --no-deps anrg-saga==2.0.2 pysmt==0.9.6  # its HEFT needs none of its other libraries
	$(BIN)/python benchmarks/bench.py $(PARTS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed")'
	$(PYTHON) -m venv .venv

.venv/core.stamp: $(BUILD_INPUTS) | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/%.stamp: $(BUILD_INPUTS) | $(BIN)/pip
	$(PIP) --editable '.[$*]'
	touch $@ .venv/core.stamp
