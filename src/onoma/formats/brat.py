"""brat's standoff format: a .txt file for each document, with its entities in a .ann file."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from onoma.doc import Doc, Origin, Span
from onoma.errors import OnomaError, OnProblem, Problem
from onoma.formats.files import is_hidden, natural_order, numbered_lines, open_text
from onoma.formats.offsets import Mention, Record, resolve
from onoma.formats.problems import SKIPPED_ROW, UNREADABLE_ROW
from onoma.formats.source import ReadOptions, excerpt
from onoma.formats.target import Target

_ENTITY = re.compile(
    r"T\S*[\t ]+(\S+)[\t ]+(\d{1,12}[\t ]+\d{1,12}(?: ?; ?\d{1,12} +\d{1,12})*)(?:[\t ](.*))?"
)
_OTHER = re.compile(r"([REAMN#]\w*|\*)\s")
"""Relations, events, attributes, links and notes."""
_SAFE_NAME = re.compile(r"\w[\w.-]{0,59}")
_LINE_BREAK = re.compile(r"[\r\n\t]")


def annotation_files(path: str) -> list[Path]:
    """The .ann files that a path stands for: those in a folder, itself, or the one beside it."""
    given = Path(path)
    if given.is_dir():
        found = (file for file in given.rglob("*.ann") if not _is_hidden(file.relative_to(given)))
        return sorted(found, key=natural_order)
    if given.suffix in (".ann", ".txt") and given.with_suffix(".ann").is_file():
        return [given.with_suffix(".ann")]
    return []


def read_brat(
    path: str, encoding: str | None, options: ReadOptions, on_problem: OnProblem
) -> Iterator[Doc]:
    files = annotation_files(path)
    if not files:
        raise OnomaError(f"{path}: There is no .ann file here. Give a brat folder, or one file.")
    if Path(path).is_dir():
        for text in sorted(Path(path).rglob("*.txt")):
            if not text.with_suffix(".ann").exists() and not _is_hidden(text.relative_to(path)):
                message = "There is no .ann file beside this text, so it was left out."
                on_problem(Problem(SKIPPED_ROW, message, str(text)))
    for file in files:
        if not file.with_suffix(".txt").is_file():
            message = f"Its text, {file.stem}.txt, is missing. Put it beside it."
            options.on_error(Problem(UNREADABLE_ROW, message, str(file)))
            continue
        with open_text(file.with_suffix(".txt"), encoding) as opened:
            doc = Doc(opened.read(), id=file.stem, origin=Origin(str(file), 1))
        # Line ends and byte-order marks differ from file to file, so each has its own convention.
        record = Record(doc, list(_mentions(file, encoding, options.on_error)))
        yield from resolve([record], options, on_problem, lenient=True)


def write_brat(docs: Iterable[Doc], target: Target) -> None:
    if target.path in (None, "-"):
        raise OnomaError("brat needs a file for each document. Name a folder with -o.")
    folder = Path(str(target.path)).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OnomaError(f"{target.path} is in use. Give a new or empty folder for brat's files.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".onoma-", dir=folder.parent) as scratch:
        draft = Path(scratch, "brat")
        draft.mkdir()
        labels: set[str] = set()
        for number, doc in enumerate(docs, 1):
            name = str(doc.id) if doc.id is not None else f"{number:06}"
            name = name if _SAFE_NAME.fullmatch(name) else f"{number:06}"
            while (draft / f"{name}.txt").exists():
                name += f"-{number}"
            (draft / f"{name}.txt").write_bytes(doc.text.encode())
            (draft / f"{name}.ann").write_bytes("".join(_lines(doc, target, labels)).encode())
        sections = ["[entities]", *sorted(labels), "[relations]", "[events]", "[attributes]", ""]
        (draft / "annotation.conf").write_bytes("\n".join(sections).encode())
        if folder.exists():
            for file in draft.iterdir():
                file.replace(folder / file.name)
        else:
            draft.replace(folder)


def _lines(doc: Doc, target: Target, labels: set[str]) -> Iterator[str]:
    for number, entity in enumerate(doc.entities, 1):
        if entity.label.split() != [entity.label]:
            target.lose(doc, entity, "A label in brat cannot have a space")
            continue
        labels.add(entity.label)
        spans = ";".join(f"{start} {end}" for start, end in entity.spans)
        yield f"T{number}\t{entity.label} {spans}\t{_LINE_BREAK.sub(' ', entity.text)}\n"


def _mentions(file: Path, encoding: str | None, on_error: OnProblem) -> Iterator[Mention]:
    mention = None
    with closing(numbered_lines(file, encoding)) as lines:
        for number, line in lines:
            match = _ENTITY.fullmatch(line)
            if mention and not match and not _OTHER.match(line) and _is_unfinished(mention):
                mention.quote = f"{mention.quote}\n{line}"
            elif match:
                if mention:
                    yield mention
                numbers = [int(digits) for digits in re.findall(r"\d+", match[2])]
                spans = list(zip(numbers[::2], numbers[1::2], strict=True))
                mention = Mention(
                    sorted(spans), match[1], _sorted_quote(match[3], spans), {}, number
                )
            elif line.strip() and not _OTHER.match(line):
                message = (
                    f"The line {excerpt(line)} is not a brat annotation. An "
                    "entity is an ID such as T1, a tab, label, start and end, a tab, and its text."
                )
                on_error(Problem(UNREADABLE_ROW, message, f"{file}:{number}"))
    if mention:
        yield mention


def _is_unfinished(mention: Mention) -> bool:
    """Some tools leave the line breaks in a quote."""
    length = sum(end - start for start, end in mention.spans)
    return mention.quote is not None and len(mention.quote) < length


def _sorted_quote(quote: str | None, spans: list[Span]) -> str | None:
    """The quote follows the fragments in the order of the file, which need not be the text's."""
    if not quote or spans == sorted(spans):
        return quote or None
    pieces, position = {}, 0
    for start, end in spans:
        pieces[start, end] = quote[position : position + end - start]
        position += end - start + 1
    return " ".join(pieces[span] for span in sorted(spans))


def _is_hidden(file: Path) -> bool:
    return any(map(is_hidden, file.parts))
