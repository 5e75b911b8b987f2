"""Scores predictions against gold annotations, and checks annotated data."""
