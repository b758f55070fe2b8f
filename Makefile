PYTHON ?= python3
BIN := .venv/bin
EXAMPLES := $(dir $(wildcard examples/*/pyproject.toml))

# Each command starts the provider several times, and without bytecode every start compiles it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint bench proto

demo: .venv/.demo
	$(BIN)/python examples/quickstart/demo.py

test: .venv/.all
	$(BIN)/pytest -n auto

test-slow: .venv/.all
	$(BIN)/pytest -m slow

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src $(addsuffix src,$(EXAMPLES))
	$(BIN)/lint-imports

bench: .venv/.all
	$(BIN)/python -m benchmarks $(ARGS)

proto: .venv/.all
	cd src/provisor/protocol && $(CURDIR)/$(BIN)/python -m grpc_tools.protoc -I. -otfplugin.desc tfplugin.proto

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.demo: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv -e '.[dev]' -e examples/quickstart
	touch $@

.venv/.all: pyproject.toml $(addsuffix pyproject.toml,$(EXAMPLES)) | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv -e '.[dev,contributor]' $(addprefix -e ,$(EXAMPLES))
	touch $@
