# Needs only python3 and make. ARGS reaches the command: make run ARGS="--port 9000"

NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
# A Mac's own python3 is often too old while a newer one stands beside it.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$name && exit; done; echo python3)
UV := .tools/bin/uv
UV_RELEASE := uv>=0.14,<0.15
SYNC = $(UV) sync --frozen --compile-bytecode --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"

.PHONY: run test bench lint install python

run: .venv/.installed
	@exec .venv/bin/mlrounds up $(ARGS)

test: install
	.venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# Real tables come from BENCH_DATA. ONLY names the benchmarks to run: make bench ONLY=predict
BENCH_DATA ?= ../shared/data
bench: install
	BENCH_DATA="$(BENCH_DATA)" PATH="$$PATH:$$PWD/.tools/bin" .venv/bin/python -m benchmarks $(ONLY)

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/mypy

install: .venv/.installed-dev

# --inexact leaves the development tools in place when they are there.
.venv/.installed: pyproject.toml uv.lock | python $(UV)
	$(SYNC) --no-dev --inexact
	@touch $@

.venv/.installed-dev: pyproject.toml uv.lock | python $(UV)
	$(SYNC)
	@touch $@ .venv/.installed

# Debian ships pip and venv apart from Python, so either one will do.
$(UV): | python
	@echo "Installing uv into .tools/"
	@if $(PYTHON) -m pip --version >/dev/null 2>&1; \
	then $(PYTHON) -m pip install --quiet --upgrade --no-user --target .tools '$(UV_RELEASE)'; \
	else $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet '$(UV_RELEASE)'; fi

python:
	@$(PYTHON) -c '$(NEW_ENOUGH)' 2>/dev/null || { \
	echo "ML Rounds needs Python 3.11 or later, and found: $$($(PYTHON) --version 2>&1)."; \
	echo "Install a newer Python, or name one: make $(MAKECMDGOALS) PYTHON=/path/to/python3"; exit 1; } >&2
