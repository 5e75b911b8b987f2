# Each target makes its own environment on first use.
PYTHON ?= python3
CORPORA ?= $(or $(ONOMA_CORPORA),../shared/corpora)

.PHONY: demo test bench tables starts judicial
.PRECIOUS: .venv-%/ready

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable .
	touch $@

# PyTorch comes through pip, whose settings may point to a CPU build. uv is far quicker for the rest.
.venv-%/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt --no-deps --no-compile torch uv
	$(@D)/bin/uv pip install --quiet --constraint constraints.txt --python $(@D)/bin/python \
		--editable ".[all]" --group $*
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
	OMP_NUM_THREADS=1 $(<D)/bin/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

# For example: make bench ARGS="--quick", or ARGS="speed memory".
bench: .venv-bench/ready
	$(<D)/bin/python -m benchmarks $(ARGS)

# Needs spaCy's pipelines en_core_web_lg and zh_core_web_md. Fetch each with
# .venv-tables/bin/python -m spacy download NAME
tables: .venv-tables/ready
	$(<D)/bin/python scripts/build_tables.py
	$(<D)/bin/python scripts/build_radicals.py

# The weights that `standard` and `fast` start from. Rebuild them when their shape or tables change.
starts: .venv-tables/ready
	PYTHONPATH=. $(<D)/bin/python scripts/build_starts.py english $(CORPORA)
	PYTHONPATH=. $(<D)/bin/python scripts/build_starts.py chinese $(CORPORA)

# REPORTS is JSONL of unlabelled case reports; see docs/judicial.md.
REPORTS ?= $(CORPORA)/judicial/unlabelled.jsonl.gz
judicial: .venv-judicial/ready
	$(<D)/bin/python scripts/build_judicial.py $(REPORTS)
