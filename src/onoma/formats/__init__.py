"""Reading and writing annotated files. docs/formats.md describes each format.

The readers are imported on first use, so that tagging a string does not wait for them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onoma.formats.source import READ_FORMATS
from onoma.formats.writing import WRITE_FORMATS, write

if TYPE_CHECKING:
    from onoma.formats.reading import detect_format, read

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "detect_format", "read", "write"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("onoma.formats.reading"), name)
