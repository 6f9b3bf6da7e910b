PYTHON ?= python3
BIN := .venv/bin
# Tests start the program hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmarks

demo: .venv/installed
	@$(BIN)/repodoctor check examples/demo --fail-on never

test: .venv/tools
	$(BIN)/pytest --numprocesses auto --dist loadgroup

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/tools
	for name in start_up running checking parsing flakes batch agent_format fault_injection; do \
	    $(BIN)/python benchmarks/$$name.py || exit; \
	done

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/tools: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
