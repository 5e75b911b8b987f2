"""Tagging text with a trained model."""

from onoma.recognizer.model import Recognizer

__all__ = ["Recognizer"]
