# `make start` and `make test` need only Python 3.11 to 3.13. Options for JupyterLab go in ARGS.
SUITABLE = -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do $$p $(SUITABLE) 2>/dev/null && break; done; echo $$p)
DIR ?= my-chambers
BIN = .venv/bin

.PHONY: start test test-slow lint bench site

start: .venv/.data
	$(BIN)/chambers start "$(DIR)" $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: .venv/.dev
	$(BIN)/pytest -n 2 -m slow

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/.data
	$(BIN)/chambers site $(notdir $(wildcard chambers/*)) --out site

bench: .venv/.bench
	failed=0; for name in kernel labs notation proofs index_notation tables grading hand_in course; do \
	  $(BIN)/python benchmarks/$$name.py || failed=1; done; exit $$failed

$(BIN)/python:
	@$(PYTHON) $(SUITABLE) || \
	  { echo "Chambers needs Python 3.11, 3.12 or 3.13: make PYTHON=/path/to/python"; exit 1; }
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv

.venv/.data: EXTRAS = data
.venv/.dev: EXTRAS = data,dev,hub
.venv/.bench: EXTRAS = data,dev,bench
.venv/.data .venv/.dev .venv/.bench: pyproject.toml kernel.json server.json labextension/dist/digests.json | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e ".[$(EXTRAS)]"
	touch $@
