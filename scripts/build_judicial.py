"""Rebuild the model of zh-judicial. Run `make judicial REPORTS=unlabelled.jsonl.gz`.

It is trained on the pack's templates, and on weak labels over a file of unlabelled case reports.
No annotated text takes part, not even as development data.
"""

import argparse
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from judicial.layout import laid_out
from judicial.weak_labels import label_reports
from judicial.words import PACK, TEMPLATES, dictionary, template_lists

import onoma
from onoma import Doc
from onoma.features.hashing import hash_strings
from onoma.formats.texts import read_texts
from onoma.generation import Grammar
from onoma.generation.replacing import replace_spans
from onoma.runtime.folder import Bundle, write_folder

CONFIG = Path(__file__).parent / "judicial/model.toml"
MOST_BYTES = 5_000_000
_DEV = 600
_LEAST_FREQUENCY = 5
"""Of the dictionary words that the model keeps. The whole dictionary would take 3 MB."""
_PHRASES = {"PERSON": "P", "ORG": "O", "COURT": "C", "CAUSE": "cause"}


def passages(reports: Sequence[str], grammar: Grammar, share: float, rng: Random) -> Iterator[Doc]:
    """Organisations are the hardest and the rarest, so their passages are taken most."""
    for report in label_reports(reports):
        for passage in report.passages():
            labels = {entity.label for entity in passage.entities}
            chance = 1 if "ORG" in labels else 0.3 if labels - {"COURT"} else 0.13
            if rng.random() < chance * share:
                yield renamed(passage, grammar, rng) if rng.random() < 0.4 else passage


def renamed(passage: Doc, grammar: Grammar, rng: Random) -> Doc:
    """Real wording around invented names, most of which are not masked."""
    new: dict[str, Doc] = {}
    for entity in passage.entities:
        if entity.text not in new:
            label = "ORG" if entity.label == "PERSON" and rng.random() < 0.1 else entity.label
            phrase = "Z" if label == "CAUSE" and entity.text.endswith("罪") else _PHRASES[label]
            new[entity.text] = grammar.sample(phrase, rng)
    return replace_spans(
        Doc(passage.text), [((e.start, e.end), new[e.text]) for e in passage.entities]
    )


def with_common_words(bundle: Bundle) -> Bundle:
    words = [word for word, (n, _) in dictionary().items() if n >= _LEAST_FREQUENCY]
    prefixes = sorted({word[:size] for word in words for size in range(1, len(word) + 1)})
    keys, entries = bundle.features["lexicon.keys"], bundle.features["lexicon.entries"]
    kept = np.isin(keys, hash_strings(prefixes))
    lexicon = {"lexicon.keys": keys[kept], "lexicon.entries": entries[np.append(True, kept)]}
    return bundle._replace(features=bundle.features | lexicon)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", help="JSONL with a whole case report as each line's text")
    parser.add_argument("-o", "--output", type=Path, default=PACK / "model")
    parser.add_argument("--share", type=float, default=1, help="of the data, for a trial")
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    rng, grammar = Random(0), Grammar(TEMPLATES, template_lists())
    reports = [doc.text for doc in read_texts(arguments.reports)]
    docs = [laid_out(doc, rng, 0.6) for doc in passages(reports, grammar, arguments.share, rng)]
    for _ in range(int(26_000 * arguments.share)):
        docs.append(laid_out(grammar.sample("announcement", rng), rng, 0.1))
    rng.shuffle(docs)
    model = onoma.train(docs[_DEV:], dev=docs[:_DEV], config=CONFIG, epochs=arguments.epochs)
    write_folder(with_common_words(model.bundle), arguments.output)
    size = sum(path.stat().st_size for path in arguments.output.iterdir())
    print(f"{arguments.output}: {size / 1e6:.2f} MB")
    if size > MOST_BYTES:
        raise SystemExit(f"That is too large. Raise a min_count in {CONFIG}.")


if __name__ == "__main__":
    main()
