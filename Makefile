# `make demo` and `make test` set up all that they need, in .venv.
PYTHON ?= python3
CORPUS ?= ../shared/corpus
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

# durable-rules builds unoptimised, and not at all from Python 3.13, without these.
DURABLE_FLAGS := -O2 -DPyEval_CallObject=PyObject_CallObject
DEMO_INPUTS := examples/transpose.csv examples/amd examples/tpu examples/tenstorrent-ops.csv
PROTOC := $(BIN)/python -m grpc_tools.protoc -Iprotos

.PHONY: demo test lint floors generate drift pictures bench bench-load bench-traces soak

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	CPPFLAGS="$(DURABLE_FLAGS)" $(BIN)/pip install --quiet --no-cache-dir durable-rules==2.0.28 \
		|| echo "durable-rules did not build (it needs a C compiler), so the plain evaluator will stand in."
	$(BIN)/pip install --quiet --editable '.[ncu]' || $(BIN)/pip install --quiet --editable .
	touch $@

.venv/ready-dev: .venv/ready
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/ready
	$(BIN)/python examples/demo.py $(DEMO_INPUTS) tree.svg

test: .venv/ready-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf breaking --against protos/released.json
	$(BIN)/stalltree rules check
	$(BIN)/stalltree rules test

# Installs the package with the lowest versions that it allows, and has it read, serve and draw each family.
FLOORS := build/floors
FLOOR_TESTS := $(patsubst %,tests/test_%.py,encodings folders rendering trace_formats trace_ranks)
floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	$(PYTHON) tools/floors.py > $(FLOORS)/constraints.txt
	$(FLOORS)/bin/pip install --quiet --constraint $(FLOORS)/constraints.txt '.[cluster]' pytest hypothesis
	$(FLOORS)/bin/python examples/demo.py $(DEMO_INPUTS) $(FLOORS)/tree.svg
	$(FLOORS)/bin/pytest --quiet -p no:cacheprovider $(FLOOR_TESTS)

OUT ?= .
generate: .venv/ready-dev
	mkdir -p $(OUT)/service $(OUT)/docs
	$(PROTOC) --python_out=$(OUT)/service --pyi_out=$(OUT)/service $$(find protos -name '*.proto')
	$(PROTOC) --grpc_python_out=$(OUT)/service protos/stalltree/v1/service.proto
	$(BIN)/python tools/reference.py $(OUT)/docs

drift:
	rm -rf build/generated
	$(MAKE) generate OUT=build/generated
	cd build/generated && for file in $$(find . -type f); do diff -u ../../$$file $$file || exit 1; done

# The manual's pictures. It needs Chromium on PATH.
pictures: .venv/ready-dev
	mkdir -p build
	$(BIN)/stalltree analyze examples/transpose.csv -o docs/tree.svg
	$(BIN)/stalltree analyze examples/ranks -o build/report.html
	$(BIN)/python tools/screenshot.py build/report.html docs/report.png

# DRGPU is a checkout of DrGPU, CORPUS a folder that holds the inputs, and REPORTS .ncu-rep files: see docs/accuracy-and-speed.md.
bench: .venv/ready
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet tt-perf-report graphviz pandas
	$(BIN)/python benchmarks/speed.py --peers build/peers $(if $(DRGPU),--drgpu $(DRGPU)) --corpus $(CORPUS) --reports $(REPORTS)
	$(BIN)/python benchmarks/scale.py --corpus $(CORPUS)

bench-load: .venv/ready
	$(BIN)/python benchmarks/load.py

bench-traces: .venv/ready
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet HolisticTraceAnalysis==0.5.0
	$(BIN)/python benchmarks/traces.py --peers build/peers --corpus $(CORPUS)

soak: .venv/ready
	$(BIN)/python benchmarks/soak.py
