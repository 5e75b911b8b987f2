"""The pretrained tables that ship in the package; scripts/build_tables.py makes them."""

from functools import cache
from importlib.resources import files

import safetensors.numpy

from onoma.arrays import Arrays


@cache
def builtin_table(name: str) -> Arrays:
    return safetensors.numpy.load((files("onoma") / "data" / f"{name}.safetensors").read_bytes())
