# Each target makes its own environment on first use.
PYTHON ?= python3
INSTALL = -m pip install --quiet --constraint constraints.txt

.PHONY: demo test bench tables
.PRECIOUS: .venv-%/ready

.venv-%/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) "pip>=25.1"
	$(@D)/bin/python $(INSTALL) --editable ".[all]" $(if $(filter demo,$*),,--group $*)
	touch $@

demo: .venv-demo/ready
	mkdir -p build/demo
	$(<D)/bin/onoma generate examples/demo/templates-*.txt --fillers examples/demo/fillers.txt \
		--hold-out 0.1 -o build/demo/train.jsonl --dev build/demo/dev.jsonl
	$(<D)/bin/onoma train build/demo/train.jsonl --dev build/demo/dev.jsonl --epochs 6 \
		-o build/demo/model
	$(<D)/bin/onoma tag build/demo/model examples/demo/sentences.txt --to pretty

test: .venv-test/ready
	$(<D)/bin/ruff check .
	$(<D)/bin/ruff format --check .
	$(<D)/bin/mypy
	$(<D)/bin/lint-imports
	$(<D)/bin/pytest -q

# For example: make bench ARGS="--quick", or ARGS="speed memory".
bench: .venv-bench/ready
	$(<D)/bin/python -m benchmarks $(ARGS)

tables: .venv-tables/ready
	$(<D)/bin/python scripts/build_tables.py
	$(<D)/bin/python scripts/build_radicals.py
