"""The parts of scripts/build_judicial.py."""
