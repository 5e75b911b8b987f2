"""transformers' own token classification through its Trainer, trained as the preset `bert` is."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from benchmarks.peers import Found, Tagger, Unit
from benchmarks.peers.selection import Budget, Check, Curve
from benchmarks.peers.sequences import f1, to_tags, token_spans
from onoma import Doc, schemes

_ENCODERS = {"character": "google-bert/bert-base-chinese", "word": "google-bert/bert-base-cased"}
_BATCH_TOKENS = 512
_TO_BIO = str.maketrans("SE", "BI")
BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def train(
    docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
) -> Curve:
    """Keeps the epoch with the best dev F1."""
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(_ENCODERS[unit])
    tagged = [to_tags(doc, token_spans(doc, unit)) for doc in docs]
    tagged = [[tag[0].translate(_TO_BIO) + tag[1:] for tag in row] for row in tagged]
    names = sorted({tag for row in tagged for tag in row})
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        _ENCODERS[unit], id2label=dict(enumerate(names))
    )
    rows = []
    for doc, tags in zip(docs, tagged, strict=True):
        encoded = _encode(tokenizer, [doc], unit)
        firsts = dict(_firsts(encoded.word_ids()))
        labels = [
            names.index(tags[firsts[at]]) if at in firsts else -100
            for at in range(len(encoded.word_ids()))
        ]
        rows.append({"input_ids": encoded["input_ids"][0], "labels": labels})
    keeper = _Keeper(lambda: f1(dev, _tag(model, tokenizer, dev, unit)), folder)
    with tempfile.TemporaryDirectory() as scratch:
        settings = transformers.TrainingArguments(
            scratch,
            num_train_epochs=budget.epochs,
            per_device_train_batch_size=round(_BATCH_TOKENS * len(docs) / sum(map(len, tagged))),
            train_sampling_strategy="group_by_length",
            learning_rate=5e-5,
            warmup_steps=0.1,
            weight_decay=0.01,
            bf16=BFLOAT16,
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorForTokenClassification(tokenizer)
        transformers.Trainer(model, settings, collator, rows, callbacks=[keeper]).train()
    tokenizer.save_pretrained(folder)
    return Curve(tuple(keeper.checks))


def load(folder: Path, unit: Unit) -> Tagger:
    """A word takes the tag of its first piece."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return lambda docs: _tag(model, tokenizer, docs, unit)


class _Keeper(transformers.TrainerCallback):
    def __init__(self, dev_f1: Any, folder: Path) -> None:
        self.checks: list[Check] = []
        self._dev_f1, self._folder = dev_f1, folder

    def on_epoch_begin(self, *_: Any, **__: Any) -> None:
        self._began = time.perf_counter()

    def on_epoch_end(self, *_: Any, model: Any, **__: Any) -> None:
        seconds = time.perf_counter() - self._began
        check = Check(len(self.checks) + 1, self._dev_f1(), seconds)
        if all(check.dev_f1 >= earlier.dev_f1 for earlier in self.checks):
            model.save_pretrained(self._folder)
        self.checks.append(check)


def _encode(tokenizer: Any, docs: Sequence[Doc], unit: Unit, **options: Any) -> Any:
    words = [[doc.text[start:end] for start, end in token_spans(doc, unit)] for doc in docs]
    return tokenizer(words, is_split_into_words=True, truncation=True, **options)


def _firsts(word_ids: Sequence[int | None]) -> Iterator[tuple[int, int]]:
    """The place of each word's first piece, and the word's number."""
    for at, word in enumerate(word_ids):
        if word is not None and word != word_ids[at - 1]:
            yield at, word


@torch.no_grad()
def _tag(model: Any, tokenizer: Any, docs: Sequence[Doc], unit: Unit) -> list[list[Found]]:
    answers: list[list[Found]] = [[] for _ in docs]
    order = sorted(range(len(docs)), key=lambda index: len(docs[index].text))
    for batch in (order[first : first + 16] for first in range(0, len(order), 16)):
        encoded = _encode(
            tokenizer, [docs[i] for i in batch], unit, padding=True, return_tensors="pt"
        )
        best = model.eval()(**encoded).logits.argmax(dim=2).tolist()
        for row, index in enumerate(batch):
            spans = token_spans(docs[index], unit)
            tags = ["O"] * len(spans)
            for at, word in _firsts(encoded.word_ids(row)):
                tags[word] = model.config.id2label[best[row][at]]
            answers[index] = [(spans[a][0], spans[b - 1][1], x) for a, b, x in schemes.decode(tags)]
    return answers
