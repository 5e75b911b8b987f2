"""Arrays, and the one way that functions over them are compiled."""

import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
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


class _Cache(FunctionCache):
    """Loads machine code without first readying numba's compiler, which takes 0.3 s and 60 MB."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        unready = target_context.subtarget(refresh=lambda: None)
        loaded = super().load_overload(sig, unready)  # type: ignore[no-untyped-call]
        if loaded is None and sys.stderr and sys.stderr.isatty():
            _announce_compiling()
        return loaded


@cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("Compiling for this machine, once. It takes some seconds.")


def compiled(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code for later runs."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the package nor the user's cache can be written to.
        dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, dispatcher)


def under(prefix: str, named: Mapping[str, _Item]) -> dict[str, _Item]:
    """Put a part's arrays under its name, to store them with those of other parts."""
    return {f"{prefix}.{name}": item for name, item in named.items()}


def within(named: Mapping[str, _Item], prefix: str) -> dict[str, _Item]:
    """The inverse of `under`."""
    start = len(prefix) + 1
    return {name[start:]: item for name, item in named.items() if name.startswith(prefix + ".")}
