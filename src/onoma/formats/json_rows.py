"""The rows of a JSON file, one at a time: JSONL, an array, or objects spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from onoma.errors import OnomaError
from onoma.formats.source import Source, excerpt

MAX_NESTING = 100

# The standard library's parser, unlike msgspec's, can stop after one value and say where.
_parse = json.JSONDecoder().raw_decode
_FILLER = re.compile(r"[\s,\ufeff]*")
# spaCy's rows are arrays too: ["text", {"entities": ...}].
_ARRAY_OF_ROWS = re.compile(r'\[\s*(?=[^\s"])')


def json_rows(source: Source) -> Iterator[tuple[int, Any]]:
    """Each row, with the line on which it starts."""
    first = source.first_line().strip()
    row_a_line = first.startswith("{") and first.endswith("}")
    buffer = _Buffer(source)
    array_line = 0
    while buffer.skip_filler():
        character = buffer.text[buffer.position]
        if character == "]" and array_line:
            buffer.advance(buffer.position + 1)
            array_line = 0
        elif character == "[" and not array_line and buffer.opens_array():
            array_line = buffer.line
            buffer.advance(buffer.position + 1)
        else:
            try:
                row = buffer.line, buffer.value()
            except OnomaError as error:
                if not row_a_line:  # Nothing shows where the next row starts.
                    raise
                source.refuse(error)
                buffer.skip_line()
            else:
                yield row
    if array_line:
        raise source.error(array_line, "This JSON array is never closed. Is the file cut short?")


def check_nesting(value: Any, source: Source, line: int) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise _too_deep(source, line)


def _too_deep(source: Source, line: int) -> OnomaError:
    return source.error(
        line, f"The JSON is nested more than {MAX_NESTING} deep, which is the limit."
    )


class _Buffer:
    """Whole lines, so that a value can be incomplete only at the very end."""

    def __init__(self, source: Source) -> None:
        self.source, self.lines = source, iter(source)
        self.text, self.position, self.line = "", 0, 0

    def advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def skip_filler(self) -> bool:
        """Moves to the next value; False at the end of the file."""
        while True:
            filler = _FILLER.match(self.text, self.position)
            self.advance(filler.end() if filler else self.position)
            if self.position < len(self.text):
                return True
            numbered = next(self.lines, None)
            if numbered is None:
                return False
            (self.line, self.text), self.position = numbered, 0

    def skip_line(self) -> None:
        end = self.text.find("\n", self.position)
        self.advance(len(self.text) if end < 0 else end)

    def opens_array(self) -> bool:
        while not self.text[self.position + 1 : self.position + 10_000].strip() and self._extend():
            pass
        return _ARRAY_OF_ROWS.match(self.text, self.position) is not None

    def value(self) -> Any:
        while True:
            try:
                value, end = _parse(self.text, self.position)
            except json.JSONDecodeError as error:
                if error.pos >= len(self.text) and self._extend():
                    continue
                raise self._refusal(error) from None
            except RecursionError:
                raise _too_deep(self.source, self.line) from None
            except ValueError:
                raise self.source.error(self.line, "A number has too many digits.") from None
            self.advance(end)
            return value

    def _extend(self) -> bool:
        """Doubles what is left, which keeps the total work of parsing again linear."""
        pieces = [self.text[self.position :]]
        wanted = len(pieces[0])
        for _, line in self.lines:
            pieces.append(line)
            wanted -= len(line) + 1
            if wanted <= 0:
                break
        if len(pieces) > 1:
            self.text, self.position = "\n".join(pieces), 0
        return len(pieces) > 1

    def _refusal(self, error: json.JSONDecodeError) -> OnomaError:
        line = self.line + self.text.count("\n", self.position, error.pos)
        where = f" on line {line}" if line != self.line else ""
        found = error.doc[error.pos : error.pos + 30].partition("\n")[0]
        return self.source.error(
            self.line,
            f"This row is not valid JSON: {error.msg.removesuffix(' at')} at "
            f"{excerpt(found) if found else 'the end'}{where}. Correct it or remove it.",
        )
