PYTHON ?= python3
BIN := .venv/bin
# The folder of labelled graphs that `make bench` reads. See docs/benchmarks.md.
DATA ?= ../shared/data

.PHONY: demo test lint docs bench

demo: .venv/installed
	$(BIN)/planted communities examples/office.csv
	$(BIN)/planted communities examples/noise.csv

test: .venv/installed-test
	$(BIN)/pytest

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks --data $(DATA) $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
