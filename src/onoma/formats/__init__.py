"""Reading and writing annotated files. docs/formats.md describes each format."""

from onoma.formats.reading import READ_FORMATS, detect_format, read
from onoma.formats.writing import WRITE_FORMATS, write

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "detect_format", "read", "write"]
