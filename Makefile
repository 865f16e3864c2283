PYTHON ?= python3
HOST = 127.0.0.1
PORT = 8000
BIN = .venv/bin
PACKAGES = --constraint constraints.txt --editable '.[dev]'

.PHONY: run install test test-slow faults bench lint

run: install
	@exec $(BIN)/python manage.py serve --demo --host $(HOST) --port $(PORT)

install: .venv/installed

# uv is many times faster, but only pip knows of a mirror or certificate named in pip's own configuration.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Stepmark needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	@echo "Installing into .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	@$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python $(PACKAGES) || $(BIN)/pip install $(PACKAGES)
	@touch $@

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow" $(ARGS)

test-slow: install
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[torch,trl]'
	$(BIN)/pytest -m slow $(ARGS)

faults: install
	$(BIN)/python -m tests.faults $(ARGS)

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run
