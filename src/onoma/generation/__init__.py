"""Training data from templates, and more of it from a corpus by swapping entities."""

from onoma.generation.fillers import Filler, read_fillers
from onoma.generation.grammar import Grammar
from onoma.generation.reading import read_templates
from onoma.generation.swapping import swap_entities
from onoma.generation.templates import generate

__all__ = ["Filler", "Grammar", "generate", "read_fillers", "read_templates", "swap_entities"]
