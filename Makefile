PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile

.PHONY: play setup test lint benchmarks

play: .venv/product.stamp node_modules/.package-lock.json .venv/translations.stamp
	$(BIN)/pregao play $(ARGS)

setup: .venv/development.stamp node_modules/.package-lock.json .venv/translations.stamp

test: setup
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

benchmarks: setup
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 14) else "Pregão needs Python 3.14 or later. Try: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/product.stamp: requirements.txt pyproject.toml | $(BIN)/python
	@echo "Installing Pregão's libraries..."
	$(PIP) --editable .
	@touch $@

.venv/development.stamp: .venv/product.stamp
	$(PIP) --requirement requirements.txt
	@touch $@

.venv/translations.stamp: .venv/product.stamp $(wildcard locale/*/pt_BR/LC_MESSAGES/django.po)
	$(BIN)/python -m project.translations
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
