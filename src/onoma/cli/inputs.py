"""The files of text that a command is given: finding them, guarding them and reading them."""

import os
import sys
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, TextIO

from onoma.doc import Doc
from onoma.errors import OnomaError
from onoma.formats.files import is_pipe, name_of, position


class Inputs:
    """The documents of several files, and how far the reading has got."""

    def __init__(self, paths: list[str], options: dict[str, Any]) -> None:
        self._paths, self._options = paths, options
        self._sizes = [0 if is_pipe(path) else Path(path).stat().st_size for path in paths]
        self._finished, self._current = 0, paths[0]

    def __iter__(self) -> Iterator[Doc]:
        from onoma.formats.texts import read_texts

        for path, size in zip(self._paths, self._sizes, strict=True):
            self._current = path
            yield from read_texts(path, **self._options)
            self._finished += size

    def with_progress(self, docs: Iterator[Doc], title: str) -> Generator[Doc, None, None]:
        from onoma.formats.progress import progress

        count, due, piped = 0, 0.0, any(map(is_pipe, self._paths))
        with progress(title, None if piped else sum(self._sizes)) as show:
            for count, doc in enumerate(docs, 1):
                yield doc
                if (now := time.monotonic()) > due:
                    due = now + 0.1
                    show(self._finished + position(self._current), f"{count:,} documents")
        if not count and not piped:
            raise OnomaError(f"{self._paths[0]}: The file is empty: it holds no text to tag.")


def text_options(reading: dict[str, Any], whole: bool, column: str | None) -> dict[str, Any]:
    """The options of `read_texts`."""
    if whole and column is not None:
        raise OnomaError("--column makes each row a document, so it does not go with --whole.")
    return dict(reading, whole=whole, column=column)


def input_files(files: tuple[str, ...], **options: Any) -> list[str]:
    """`options` are those of `find_files`."""
    from onoma.formats.texts import find_files

    # Reading the file that the shell sends the results to would never end.
    paths = find_files(files, **options)
    kept = [path for path in paths if not _is_behind(sys.stdout, path)]
    for path in set(paths) - set(kept):
        if path in files or not kept:
            raise OnomaError(f"{path} is both an input and the output. Write to another file.")
    return kept


def protect(inputs: list[str], output: str | None) -> None:
    """Refuses an output that is an input, holds one or lies in one."""
    if output is None or output == "-" or not Path(output).exists() or is_pipe(output):
        return
    target = Path(output).resolve()
    brat_texts = [path.removesuffix(".ann") + ".txt" for path in inputs if path.endswith(".ann")]
    for path in inputs + brat_texts:
        if path == "-":
            clash = _is_behind(sys.stdin, output)
        else:
            source = Path(path).resolve()
            clash = source.is_relative_to(target) or target.is_relative_to(source)
            clash = clash or (source.exists() and source.samefile(target))
        if clash:
            raise OnomaError(
                f"-o {output} would overwrite the input {name_of(path)}. Choose another name."
            )


def _is_behind(stream: TextIO, path: str) -> bool:
    """Whether a standard stream has been redirected to or from this file."""
    try:
        return not is_pipe(path) and os.path.samestat(os.fstat(stream.fileno()), Path(path).stat())
    except OSError:
        return False
