"""Giving entities their ids in a knowledge base. See docs/linking.md."""

from onoma.linking.base import Base, read_base
from onoma.linking.linker import Linker

__all__ = ["Base", "Linker", "read_base"]
