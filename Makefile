# Each target makes its own environment on first use.
PYTHON ?= python3
INSTALL = -m pip install --quiet --constraint constraints.txt

.PHONY: demo test bench tables judicial
.PRECIOUS: .venv-%/ready

.venv-%/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) "pip>=25.1"
	$(@D)/bin/python $(INSTALL) --editable $(if $(filter demo,$*),.,".[all]" --group $*)
	touch $@

demo: .venv-demo/ready
	$(<D)/bin/onoma tag zh-judicial examples/judicial/announcements.txt --to pretty
	mkdir -p build/demo
	$(<D)/bin/onoma tag zh-judicial examples/judicial/announcements.txt --to records \
		-o build/demo/hearings.csv
	cat build/demo/hearings.csv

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

# REPORTS is JSONL of unlabelled case reports; see docs/judicial.md.
REPORTS ?= $(or $(ONOMA_CORPORA),../shared/corpora)/judicial/unlabelled.jsonl.gz
judicial: .venv-judicial/ready
	$(<D)/bin/python scripts/build_judicial.py $(REPORTS)
