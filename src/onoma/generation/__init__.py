"""Training data from templates, and more of it from a corpus by swapping entities."""

from onoma.generation.fillers import Filler, read_fillers
from onoma.generation.swapping import swap_entities
from onoma.generation.templates import generate

__all__ = ["Filler", "generate", "read_fillers", "swap_entities"]
