"""Fitting a model's features to its training data."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from onoma.arrays import Arrays, Ints, under, within
from onoma.config import Config, Embedder, Lookup, Radicals, parse_feature
from onoma.errors import OnomaError, log
from onoma.features.builtin import builtin_table, builtin_vectors
from onoma.features.featuriser import USER_VECTORS, Featuriser, LookupInputs
from onoma.features.keys import needs_lexicon
from onoma.features.parts import component_arrays
from onoma.features.pieces import Pieces
from onoma.features.vectors import Vectors
from onoma.features.words import CHINESE_WORDS
from onoma.paths import StrPath
from onoma.text.tokens import START, Reading, script_shares, tokenise
from onoma.training.batches import Corpus

# A language with a smaller share of the tokens does not get its tables, which cost time and space.
_LEAST_SHARE = 0.02
_ENGLISH_SHARES = {"english": _LEAST_SHARE, "english-cased": _LEAST_SHARE, "english-words": 0.1}
_NO_KEYS = np.zeros(0, np.uint32)


def starting_features(
    config: Config,
    corpus: Corpus,
    reading: Reading,
    vectors: StrPath | None,
    known: Arrays,
) -> tuple[Config, Arrays]:
    """Fit the configuration to the data's languages and columns, and fetch its tables.

    `known` is the features of a model that is being continued, all of which stay.
    """
    han, latin = script_shares(corpus.tokens)
    had = {part for name in known for part in name.split(".")}
    chinese = han >= _LEAST_SHARE or bool(had & {"chinese", "lexicon"})
    tables = had | {"chinese", CHINESE_WORDS} if chinese else had
    tables |= {name for name, least in _ENGLISH_SHARES.items() if latin >= least}
    arrays: Arrays = {}
    embedders: list[Embedder] = []
    for number, part in enumerate(config.embedders):
        own: Arrays = {"keys": _NO_KEYS}
        if isinstance(part, Radicals):
            from onoma.features.radicals import components

            own |= component_arrays(components())
        if isinstance(part, Lookup):
            first = not any(isinstance(other, Lookup) for other in embedders)
            part = _with_columns(part, reading.n_columns, add=first, linear=config.is_linear)
            if first and vectors:
                table = _user_vectors(vectors, part, corpus, reading)
                part = replace(part, vector_width=table.width)
                own |= under(USER_VECTORS, table.arrays)
            elif first and USER_VECTORS in had:
                part = replace(part, vector_width=known[f"{number}.{USER_VECTORS}.values"].shape[1])
            elif part.vector_width:
                raise OnomaError("`vector_width` belongs in the first lookup, and needs --vectors.")
            part = _for_languages(part, tables, chinese=chinese)
            for name in part.pretrained:
                own |= under(name, builtin_vectors(name, part.pretrained_width))
            if CHINESE_WORDS in part.pretrained or any(map(needs_lexicon, part.features)):
                arrays |= under("lexicon", builtin_table("lexicon"))
        arrays |= under(str(number), own)
        embedders.append(part)
    return replace(config, embedders=tuple(embedders)), arrays | known


def with_vocabularies(
    config: Config, arrays: Arrays, corpus: Corpus
) -> tuple[Featuriser, list[Ints]]:
    """Add the corpus's features after those known already. Also gives each row's count."""
    arrays = dict(arrays)
    counts: list[Ints] = []
    for number, inputs in enumerate(Featuriser(config, arrays).embedders):
        part = config.embedders[number]
        if isinstance(inputs, Pieces):
            counts.append(_NO_KEYS)
            continue
        if isinstance(inputs, LookupInputs):
            assert isinstance(part, Lookup)
            slots = np.concatenate([inputs.keys(batch) for batch, _ in corpus.in_order()]).T
            least = [1 if f.startswith("token") else part.min_count for f in part.features]
            tallies = [np.unique(keys, return_counts=True) for keys in slots]
        else:
            parts = [inputs.keys(batch)[0].ravel() for batch, _ in corpus.in_order()]
            tallies, least = [np.unique(np.concatenate(parts), return_counts=True)], [1]
        keys, seen = _frequent(tallies, least)
        known = within(arrays, str(number))["keys"]
        rows = inputs.vocabulary.rows(keys)
        new = rows == 0
        arrays[f"{number}.keys"] = np.concatenate([known, keys[new]])
        # Features from an earlier training count as common.
        earlier = 10 + np.bincount(rows[~new], seen[~new], len(known) + 1).astype(np.int64)
        counts.append(np.concatenate([earlier, seen[new]]))
    return Featuriser(config, arrays), counts


def _frequent(tallies: Sequence[tuple[Ints, Ints]], least: Sequence[int]) -> tuple[Ints, Ints]:
    """Commonest first, so that the rows most used lie together in memory."""
    kept = [
        (keys[n >= fewest], n[n >= fewest])
        for (keys, n), fewest in zip(tallies, least, strict=True)
    ]
    keys = np.concatenate([_NO_KEYS, *(keys for keys, _ in kept)])
    counts = np.concatenate([np.zeros(0, np.int64), *(n for _, n in kept)])
    order = np.argsort(-counts, kind="stable")
    order = order[keys[order] != 0]
    return keys[order], counts[order]


def _for_languages(part: Lookup, wanted: set[str], *, chinese: bool) -> Lookup:
    tables = tuple(name for name in part.pretrained if name in wanted)
    features = tuple(name for name in part.features if chinese or not needs_lexicon(name))
    if not (tables or features or part.vector_width):
        if not (part.features or part.pretrained):
            raise OnomaError("A lookup with no `features` needs `pretrained` or --vectors.")
        return part
    return replace(part, pretrained=tables, features=features)


def _with_columns(part: Lookup, n_columns: int, *, add: bool, linear: bool) -> Lookup:
    named = {name for name, _ in map(parse_feature, part.features) if name.startswith("column-")}
    present = [f"column-{number}" for number in range(1, n_columns + 1)]
    if missing := named.difference(present):
        raise OnomaError(
            f"The configuration uses {min(missing)}, but the data has {n_columns} extra "
            "column(s). Name each with --feature-column."
        )
    shifts = ("@-2", "@-1", "", "@+1", "@+2") if linear else ("",)
    added = [name + shift for name in present if add and name not in named for shift in shifts]
    return replace(part, features=(*part.features, *added))


def _user_vectors(path: StrPath, part: Lookup, corpus: Corpus, reading: Reading) -> Vectors:
    from onoma.formats.vectors import read_vectors

    words, values = read_vectors(path, width=part.vector_width)
    # An entry of several tokens, such as a Chinese word, could never be looked up.
    tokens = tokenise(words, reading.unit)
    single = np.flatnonzero(np.diff(tokens.table[:, START].searchsorted(tokens.text_starts)) == 1)
    n_found = 0
    if len(single):
        vectors = Vectors.of([words[index] for index in single], values[single])
        n_found = sum(vectors.look_up(b).any(axis=1).sum() for b, _ in corpus.in_order(10_000))
    if not n_found:
        raise OnomaError(
            f"{path}: None of the {len(words):,} vectors is for a token of the training data. "
            "Chinese needs vectors of single characters, and English of words."
        )
    log.info(
        "Vectors: %s of %s are for single tokens. Their coverage of the training tokens is %.1f%%.",
        *(f"{len(single):,}", f"{len(words):,}", 100 * n_found / len(corpus)),
    )
    return vectors
