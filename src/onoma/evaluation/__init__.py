"""Scores predictions against gold annotations, and checks annotated data."""

from onoma.evaluation.result import Evaluation
from onoma.evaluation.scoring import evaluate, score

__all__ = ["Evaluation", "evaluate", "score"]
