"""What every reader is given: the lines of one file, and the user's options."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeVar

import msgspec

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.files import name_of
from onoma.formats.problems import as_problem, stop

READ_FORMATS = ("jsonl", "columns", "uer", "markup", "segmented", "brat", "csv", "xlsx", "parquet")

_Row = TypeVar("_Row")
Line = tuple[int, str]
Column = int | str
"""A number counted from 1, or from the right if negative; or a name from the file's header."""


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True):
    """What the content of a file may leave open. A format ignores those that do not apply."""

    tag_column: Column | Sequence[Column] | None = None
    """Several columns are layers. `words` makes each token an entity."""
    token_column: Column | None = None
    feature_columns: Sequence[Column] = ()
    tag_names: Sequence[str] | None = None
    """The tags that the integers 0, 1, 2... stand for."""
    offsets: str | None = None
    brackets: Mapping[str, str] | None = None
    """For markup, the label of each pair of brackets: `{"[]": "NAME"}`."""
    text_key: str | None = None
    """In JSON, the key of the text to tag. The rest of the row is not read as annotation."""
    keep_unfinished: bool = False
    """Also read the rows that an annotator rejected, skipped or has yet to do."""
    on_error: OnProblem = stop
    """Takes each faulty row or entity. If it returns, reading goes on without that one."""


class Source:
    """Lines that can be looked at before they are read, because a pipe cannot be opened twice."""

    def __init__(
        self, path: str, lines: Iterator[Line], options: ReadOptions, on_problem: OnProblem
    ) -> None:
        self.path = path
        self.name = name_of(path)
        self.options = options
        self.on_problem = on_problem
        self._head: list[Line] = []
        self._rest = lines

    def __iter__(self) -> Iterator[Line]:
        head, self._head = self._head, []
        return chain(head, self._rest)

    def peek(self, count: int) -> list[Line]:
        """The first `count` lines, or fewer if they hold a million characters."""
        room = 1_000_000 - sum(len(line) for _, line in self._head)
        if room > 0:
            for numbered in islice(self._rest, max(0, count - len(self._head))):
                self._head.append(numbered)
                room -= len(numbered[1])
                if room <= 0:
                    break
        return self._head[:count]

    def first_line(self) -> str:
        """The first line that is not blank; empty if there is none. Blank lines above it go."""
        while self.peek(1) and not self._head[0][1].strip():
            del self._head[0]
        return self._head[0][1] if self._head else ""

    def docs(self, read: Callable[[_Row], Doc], rows: Iterable[_Row]) -> Iterator[Doc]:
        """The document of each row, but for those that `read` refuses."""
        for row in rows:
            try:
                doc = read(row)
            except OnomaError as error:
                self.refuse(error)
            else:
                yield doc

    def refuse(self, error: OnomaError) -> None:
        """For a fault in one row, after which the next can still be read."""
        self.options.on_error(as_problem(error))

    def origin(self, line: int) -> Origin:
        return Origin(self.name, line)

    def error(self, line: int, message: str) -> OnomaError:
        return OnomaError(f"{self.name}:{line}: {message}")

    def report(self, kind: str, line: int, message: str) -> None:
        self.on_problem(Problem(kind, message, f"{self.name}:{line}"))


def excerpt(value: object, limit: int = 60) -> str:
    """A value as a message quotes it."""
    shown = repr(value[: limit + 1] if isinstance(value, str | list) else value)
    return shown if len(shown) <= limit else shown[:limit] + "…"
