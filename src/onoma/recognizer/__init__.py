"""Tagging text with a trained model."""

from onoma.recognizer.model import Recognizer, load

__all__ = ["Recognizer", "load"]
