"""The pretrained tables that ship in the package; `make tables` builds them."""

from functools import cache
from importlib.resources import files

import numpy as np

from onoma.arrays import Arrays


@cache
def builtin_table(name: str) -> Arrays:
    with (files("onoma") / "data" / f"{name}.npz").open("rb") as file:
        return dict(np.load(file))


def builtin_vectors(name: str, width: int) -> Arrays:
    """Keeps the first columns, which are the principal ones."""
    table = builtin_table(name)
    return table | {"values": np.ascontiguousarray(table["values"][:, :width])}
