PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
DEMO_SEEDS ?= 0-9

.PHONY: setup demo lint test wheel

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable ".[cluster]"
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --no-compile --group dev --editable ".[cluster,learn,sat]"
	$(BIN)/pip install --quiet --no-compile --no-deps kaggle-environments==1.33.3  # the farm game needs few of them
	touch $@

# Exported Python files are tested under the library versions of AtCoder's judge.
.venv/judge:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet numpy==2.2.6 numba==0.61.2 scipy==1.16.1

demo: setup
	mkdir -p demo
	cd demo && $(BIN)/heurika run --contest scheduling --solver anneal --seeds $(DEMO_SEEDS)
	cd demo && $(BIN)/heurika run --contest scheduling --solver beam --seeds $(DEMO_SEEDS)
	cd demo && $(BIN)/heurika compare
	cd demo && $(BIN)/heurika report -o report.html

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadfile

wheel:
	.ci/wheel
