PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
DEMO_SEEDS ?= 0-9

.PHONY: setup demo test

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable ".[cluster]"
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --group dev
	touch $@

demo: setup
	mkdir -p demo
	cd demo && $(BIN)/heurika run --contest scheduling --solver anneal --seeds $(DEMO_SEEDS)
	cd demo && $(BIN)/heurika run --contest scheduling --solver beam --seeds $(DEMO_SEEDS)
	cd demo && $(BIN)/heurika compare
	cd demo && $(BIN)/heurika report -o report.html

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadfile
