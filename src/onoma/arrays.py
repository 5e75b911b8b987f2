"""Arrays, and the one way that functions over them are compiled."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Arrays = dict[str, Array]

_Item = TypeVar("_Item")
_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code for later runs."""
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder can be written to.
        return cast(_Function, numba.njit(**_OPTIONS)(function))


def under(prefix: str, named: Mapping[str, _Item]) -> dict[str, _Item]:
    """Put a part's arrays under its name, to store them with those of other parts."""
    return {f"{prefix}.{name}": item for name, item in named.items()}


def within(named: Mapping[str, _Item], prefix: str) -> dict[str, _Item]:
    """The inverse of `under`."""
    start = len(prefix) + 1
    return {name[start:]: item for name, item in named.items() if name.startswith(prefix + ".")}
