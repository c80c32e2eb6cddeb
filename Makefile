PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Paintjury needs Python 3.11 or newer. Name one: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

demo: install
	$(BIN)/paintjury demo $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)
ifndef ARGS
	@if $(BIN)/python -c 'from benchmarks.servers import PostgreSQL; exit(not PostgreSQL.find())'; \
	then TEST_ON_POSTGRESQL=1 $(BIN)/pytest tests/studyweb -m "not slow"; \
	else echo "To test the site on PostgreSQL too: sudo apt-get install postgresql"; test -z "$$CI"; fi
endif

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports
