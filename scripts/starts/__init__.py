"""The parts of build_starts.py."""
