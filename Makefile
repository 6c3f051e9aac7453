PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Every command starts far sooner from cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench wheel-check

demo: $(INSTALLED)
	$(BIN)/khayal demo

test: $(INSTALLED)-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: $(INSTALLED)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)-dev
	$(BIN)/python -m benchmarks.interfaces

wheel-check: $(INSTALLED)-dev
	PYTHON=$(PYTHON) .ci/check-wheel

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(INSTALLED)-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,cluster]'
	test -n "$$CHROMIUM" || command -v chromium || $(BIN)/playwright install chromium
	touch $(INSTALLED) $@
