"""Regular expressions: compiling them, and running them against the clock."""

import re
import time
from typing import Any

import regex

from onoma.errors import OnomaError
from onoma.formats.source import excerpt
from onoma.rules.book import Options, Rule
from onoma.text.views import WIDTHS

MAX_SIZE = 1_000_000
"""Characters in a regex, once its terms and counted repeats are written out."""
_CHARACTERS_PER_TIMEOUT = 100_000

_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(\d{1,18})(?:,\d*)?\}|.", re.DOTALL)
_WIDE = re.compile(rf"\\?([{''.join(map(chr, WIDTHS))}])|\\.", re.DOTALL)


def compile_pattern(source: str, options: Options) -> Any:
    """Raises ValueError, with the fault, if the regex is unusable."""
    if "\b" in source:
        raise ValueError(r"""between "double quotes", \b is a backspace; use 'single quotes'""")
    if _size(source) > MAX_SIZE:
        raise ValueError(f"written out, it would exceed the limit of {MAX_SIZE:,} characters")
    if options.ignore_width:
        source = _WIDE.sub(lambda m: re.escape(m[1].translate(WIDTHS)) if m[1] else m[0], source)
    try:
        return regex.compile(source, regex.IGNORECASE * options.ignore_case)
    except regex.error as error:
        near = f", after {source[max(0, error.pos - 20) : error.pos]!r}" if error.pos else ""
        raise ValueError(error.msg + near) from None
    except (RecursionError, OverflowError, KeyError):
        raise ValueError("it is nested too deeply, or its flags or counts are impossible") from None


def matches(pattern: Any, text: str, rule: Rule) -> list[Any]:
    allowed = limit = rule.options.timeout * (1 + len(text) / _CHARACTERS_PER_TIMEOUT)
    began = None
    while True:
        try:
            # Handing over the GIL at each match would cost more than it frees.
            return list(pattern.finditer(text, concurrent=False, timeout=limit))
        except TimeoutError:
            # The library counts the time of all threads, so try again and count this one's.
            if began is not None and time.thread_time() - began >= allowed / 2:
                fault = f"ran for more than {allowed:.3g} s"
                break
            began, limit = time.thread_time(), limit * (1 if began is None else 2)
        except MemoryError:
            fault = "ran out of memory"
            break
    raise OnomaError(
        f"{rule.place}: The rule {rule.name!r} {fault} on the text {excerpt(text, 40)}. Rewrite "
        "repeats inside repeats, such as (a+)+, and put a bound on .* or else raise its timeout."
    )


def _size(source: str) -> int:
    """The library unrolls each counted repeat, so a short regex could take gigabytes."""
    totals, last = [0], 0
    for piece in _PIECE.finditer(source):
        if piece[0] == "(":
            totals.append(0)
            continue
        if piece[1]:
            last *= max(int(piece[1]) - 1, 0)
        else:
            last = totals.pop() if piece[0] == ")" and len(totals) > 1 else 1
        totals[-1] = min(totals[-1] + last, MAX_SIZE + 1)
    return sum(totals)
