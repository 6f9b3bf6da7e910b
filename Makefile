PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	@$(BIN)/repodoctor check examples/demo --fail-on never

test: .venv/tools
	$(BIN)/pytest --numprocesses auto --dist loadgroup

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/tools: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
