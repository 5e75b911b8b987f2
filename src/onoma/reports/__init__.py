"""Scores and checks, laid out for a terminal or a browser."""
