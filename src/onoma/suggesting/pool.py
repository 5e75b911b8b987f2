"""One pass over a pool of texts, of which only the best so far are held."""

from collections.abc import Iterable, Iterator
from math import inf
from os import PathLike

from onoma.doc import Doc
from onoma.errors import OnomaError, log
from onoma.formats.splits import plain_text
from onoma.formats.texts import find_files, has_column, read_texts
from onoma.loading import load
from onoma.paths import StrPath
from onoma.recognizer import Recognizer
from onoma.suggesting.choice import Ranking

_COUNT = 100
_BATCH_CHARACTERS = 500_000


def suggest(
    model: Recognizer | StrPath,
    texts: StrPath | Iterable[str | Doc],
    *,
    labelled: StrPath | Iterable[StrPath | Doc] = (),
    column: str | None = None,
    count: int | None = None,
    budget: int | None = None,
    workers: int | None = None,
) -> list[Doc]:
    """The texts most worth annotating, best first, with the entities that the model finds.

    `texts` is a file or folder, or else strings or documents as for `tag_many`. Repeats are left
    out, and so are the texts of the `labelled` files or documents. The list ends at `count`
    documents, or once it has `budget` characters; with neither, at 100 documents. `column`
    names the column of text in `texts`, and in the `labelled` files that have it.
    """
    if any(limit is not None and limit < 1 for limit in (count, budget)):
        raise OnomaError(f"count and budget must be at least 1, not {count} and {budget}.")
    most = count or (inf if budget else _COUNT)
    if not isinstance(model, Recognizer):
        model = load(model)
    ranking = Ranking()
    known: set[str] = set()
    examples = _examples(labelled, column)
    while examples_batch := _take(examples, inf, _BATCH_CHARACTERS):
        ranking.add_labelled([Doc(doc.text) for doc in examples_batch])
        known.update(plain_text(doc.text) for doc in examples_batch)
    pool = (
        _file_texts(texts, column)
        if isinstance(texts, str | PathLike)
        else map(_as_document, texts)
    )
    chosen: list[Doc] = []
    n_labelled = 0
    # The chosen are ranked again with each batch, so a batch must outweigh them.
    while batch := _take(pool, inf, max(_BATCH_CHARACTERS, 4 * _size(chosen))):
        held = {"", *(plain_text(doc.text) for doc in chosen)}
        fresh: dict[str, Doc] = {}
        for doc in batch:
            if (key := plain_text(doc.text)) in held:
                continue
            if key in known:
                n_labelled += 1
            else:
                fresh.setdefault(key, doc)
        scored = list(model.candidates(fresh.values(), workers))
        chosen = _take(ranking.best_first(chosen, scored), most, budget or inf)
    if known:
        log.info("Left out %s texts that are labelled already.", f"{n_labelled:,}")
    return list(model.tag_many(chosen, workers))


def _file_texts(place: StrPath, column: str | None) -> Iterator[Doc]:
    for path in find_files([place], tables_only=column is not None):
        yield from read_texts(path, column=column)


def _examples(given: StrPath | Iterable[StrPath | Doc], column: str | None) -> Iterator[Doc]:
    """They may be rows of the pool's table, or an export, which has no such column."""
    for item in [given] if isinstance(given, str | PathLike) else given:
        if isinstance(item, Doc):
            yield item
            continue
        for path in find_files([item]):
            name = column if column is not None and has_column(path, column) else None
            # Flaws in labels do not matter here.
            yield from read_texts(path, column=name, on_problem=lambda problem: None)


def _as_document(text: str | Doc) -> Doc:
    return text if isinstance(text, Doc) else Doc(text)


def _take(docs: Iterator[Doc], count: float, characters: float) -> list[Doc]:
    """The next documents, until there are enough by either measure."""
    taken = []
    for doc in docs:
        taken.append(doc)
        characters -= len(doc.text) or 1
        if len(taken) >= count or characters <= 0:
            break
    return taken


def _size(docs: Iterable[Doc]) -> int:
    return sum(len(doc.text) for doc in docs)
