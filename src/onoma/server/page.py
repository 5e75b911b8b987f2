"""The page's assets, and the work that it leaves to Onoma's own readers and writers."""

import asyncio
import re
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec
from fastapi import Request, Response
from msgspec.structs import replace
from starlette.routing import Route

from onoma.doc import Doc, Entity
from onoma.errors import OnomaError, Problem
from onoma.formats import write
from onoma.formats.files import open_bytes, suffix_of
from onoma.formats.highlight import Palette, as_html, stylesheet
from onoma.formats.texts import read_texts
from onoma.server.gate import body_of, too_large
from onoma.server.limits import MAX_TEXTS, Limits
from onoma.server.messages import as_json_list, checked, parse

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    # Marks carry their colour in a style attribute.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Upload(msgspec.Struct):
    """A file's name, and the options of `read_texts`."""

    name: str = "file"
    whole: bool = False
    column: str | None = None
    encoding: Literal["utf-8", "gb18030", "big5", "utf-16", "cp1252"] | None = None
    format: Literal["text"] | None = None


class _Result(msgspec.Struct):
    """A document, or the stretch of it to show."""

    text: str
    entities: list[Entity]
    id: str | int | None = None
    meta: dict[str, Any] | None = None
    start: int = 0
    end: int | None = None

    def doc(self) -> Doc:
        # Were it filled in, a small body could ask for any number of copies of a long text.
        if not all(entity.text for entity in self.entities):
            raise OnomaError("Each entity needs its text.")
        return Doc(self.text, self.entities, self.id, meta=self.meta)


class _Table(msgspec.Struct):
    format: Literal["csv", "xlsx"]
    documents: list[_Result]


class Page:
    """The server keeps nothing between requests, so the page sends back what it wants laid out."""

    TAKING_RESULTS = ("/page/marks", "/page/table")

    def __init__(
        self,
        labels: Sequence[str],
        limits: Limits,
        tagged: Callable[[Request, Sequence[Doc]], Awaitable[list[Doc]]],
    ) -> None:
        self._limits, self._tagged = limits, tagged
        self._palette = Palette((label, number) for number, label in enumerate(labels))
        self._reader = ThreadPoolExecutor(1)  # PDFium allows one thread at a time.

    def routes(self) -> Iterator[Route]:
        yield Route("/assets/marks.css", partial(_asset, stylesheet().encode(), "text/css"))
        for file in files("onoma.server").joinpath("assets").iterdir():
            if kind := _TYPES.get(suffix_of(file.name)):
                path = "/" if file.name == "index.html" else f"/assets/{file.name}"
                yield Route(path, partial(_asset, file.read_bytes(), kind))
        yield Route("/page/file", self._file, methods=["POST"])
        for path, work in zip(self.TAKING_RESULTS, (self._marks, _table), strict=True):
            yield Route(path, partial(_in_thread, work), methods=["POST"])

    async def _file(self, request: Request) -> Response:
        upload = checked(dict(request.query_params), _Upload, strict=False)
        reading = self._reader.submit(_read, body_of(request), upload, self._limits.body)
        docs, problems = await asyncio.wrap_future(reading)
        documents = msgspec.Raw(as_json_list(await self._tagged(request, docs)))
        return _json({"documents": documents, "problems": problems})

    def _marks(self, body: bytearray) -> Response:
        palette = Palette(self._palette)
        html = [
            as_html(part.text, part.doc().entities, palette, part.start, part.end)
            for part in checked(parse(body), list[_Result])
        ]
        return _json({"html": html, "hues": {label: palette.hue(label) for label in self._palette}})


def _read(data: bytearray, upload: _Upload, limit: int) -> tuple[list[Doc], list[str]]:
    problems: list[Problem] = []
    docs: list[Doc] = []
    suffix = suffix_of(upload.name)
    with _scratch(upload.name, suffix if re.fullmatch(r"\.[a-z]{1,8}", suffix) else "") as path:
        path.write_bytes(data)
        with open_bytes(path) as unpacked:
            if len(unpacked.read(limit + 1)) > limit:
                raise too_large("The unpacked file", limit, "bytes")
        options, size = msgspec.structs.asdict(upload), 0
        del options["name"]
        for doc in read_texts(path, on_problem=problems.append, **options):
            docs.append(replace(doc, id=upload.name) if doc.id == str(path) else doc)
            if (size := size + len(doc.text)) > limit:
                raise too_large("The file's text", limit, "characters")
            if len(docs) > MAX_TEXTS:
                raise too_large("The file", MAX_TEXTS, "texts")
        if not size:
            raise OnomaError(f"{path}: The file is empty: it holds no text to tag.")
    return docs, [_reworded(problem, path, upload.name) for problem in problems]


def _table(body: bytearray) -> Response:
    table = checked(parse(body), _Table)
    with _scratch("The table", f".{table.format}") as path:
        write(map(_Result.doc, table.documents), path)
        return Response(path.read_bytes(), media_type="application/octet-stream")


@contextmanager
def _scratch(name: str, suffix: str) -> Iterator[Path]:
    """A path that only this user can read, and that errors call by `name`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"file{suffix}")
        try:
            yield path
        except OnomaError as error:
            raise OnomaError(_reworded(error, path, name)) from None


def _reworded(message: object, path: Path, name: str) -> str:
    """The page has a field for each of these options."""
    named = str(message).replace(str(path), name).replace(f"{path.parent}/", "")
    return re.sub(r"--(column|encoding|format)\b", r"the field “\1”", named)


async def _asset(content: bytes, kind: str, _: Request) -> Response:
    return Response(content, headers=_HEADERS, media_type=kind)


async def _in_thread(work: Callable[[bytearray], Response], request: Request) -> Response:
    return await asyncio.to_thread(work, body_of(request))


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
