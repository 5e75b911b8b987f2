"""Normalising, tokens and windows."""
