PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo install lint lint-types lint-sql test test-slow

demo: install
	$(BIN)/titrant simulate --patients 2000 --out runs/simulated-hospital
	$(BIN)/titrant run --mimic runs/simulated-hospital --out runs/demo

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(MAKE) --jobs 2 lint-types lint-sql

lint-types:
	$(BIN)/mypy

lint-sql:
	$(BIN)/sqlfluff lint .

# pytest builds several warehouses, and each build runs every dbt test. Its workers take one core each.
test: lint
	OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: install
	$(BIN)/pytest -m slow
