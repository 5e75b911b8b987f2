"""Onoma beside its peers. Run `python -m benchmarks --help` from the source folder."""
