"""A plain PyTorch BiLSTM with pytorch-crf at the sizes of `char-lstm-crf`, from random vectors.

The input is a character or a lower-cased word (100) and, for words, its case (20).
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

from benchmarks.peers import Found, Tagger, Unit
from benchmarks.peers.selection import Budget, Curve, keep_best
from benchmarks.peers.sequences import f1, from_tags, to_tags, token_spans
from onoma import Doc
from onoma.doc import Span

_PADDING, _UNKNOWN = 0, 1
_TRAINING_BATCH, _TAGGING_BATCH = 20, 128
_DIGIT = re.compile(r"\d")


class Network(nn.Module):
    def __init__(self, forms: list[str], tags: list[str], unit: Unit) -> None:
        super().__init__()
        self.ids = {form: index for index, form in enumerate(forms, _UNKNOWN + 1)}
        self.tags, self.unit = tags, unit
        self.forms = nn.Embedding(len(forms) + 2, 100)
        nn.init.uniform_(self.forms.weight, -(0.03**0.5), 0.03**0.5)
        self.cases = nn.Embedding(5, 20) if unit == "word" else None
        self.dropout = nn.Dropout(0.5)
        self.lstm = nn.LSTM(120 if unit == "word" else 100, 100, bidirectional=True)
        self.project = nn.Sequential(nn.Linear(200, 100), nn.Tanh(), nn.Linear(100, len(tags)))
        self.crf = CRF(len(tags))

    def encode(self, doc: Doc, spans: Sequence[Span]) -> Tensor:
        """(tokens, 1) for characters; (tokens, 2), form and case, for words."""
        ids = torch.tensor([self.ids.get(form, _UNKNOWN) for form in _forms(doc, spans, self.unit)])
        if self.cases is None:
            return ids[:, None]
        return torch.stack([ids, torch.tensor([_case(doc.text[a:b]) for a, b in spans])], 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Emissions and mask, each (tokens, batch, ...), of a batch with the longest first."""
        mask = inputs[..., 0] != _PADDING
        vectors = self.forms(inputs[..., 0])
        if self.cases is not None:
            vectors = torch.cat([vectors, self.cases(inputs[..., 1])], -1)
        states, _ = self.lstm(pack_padded_sequence(self.dropout(vectors), mask.sum(0)))
        return self.project(pad_packed_sequence(states)[0]), mask

    @torch.inference_mode()
    def tag(self, docs: Sequence[Doc]) -> list[list[Found]]:
        self.eval()
        spans = [token_spans(doc, self.unit) for doc in docs]
        answers: list[list[Found]] = [[] for _ in docs]
        for batch in _batches(spans, _TAGGING_BATCH):
            inputs = pad_sequence([self.encode(docs[index], spans[index]) for index in batch])
            for index, path in zip(batch, self.crf.decode(*self(inputs)), strict=True):
                answers[index] = from_tags([self.tags[tag] for tag in path], spans[index])
        return answers


def train(
    docs: Sequence[Doc], dev: Sequence[Doc], unit: Unit, budget: Budget, folder: Path
) -> Curve:
    random.seed(0)
    torch.manual_seed(0)
    spans = [token_spans(doc, unit) for doc in docs]
    tagged = [to_tags(doc, own) for doc, own in zip(docs, spans, strict=True)]
    counts = Counter(f for d, own in zip(docs, spans, strict=True) for f in _forms(d, own, unit))
    tags = sorted({tag for row in tagged for tag in row})
    (folder / "vocabulary.json").write_text(json.dumps([list(counts), tags]))
    network = Network(list(counts), tags, unit)
    tag_ids = {tag: index for index, tag in enumerate(tags)}
    batches = [
        (
            pad_sequence([network.encode(docs[index], spans[index]) for index in batch]),
            pad_sequence([torch.tensor([tag_ids[tag] for tag in tagged[i]]) for i in batch]),
        )
        for batch in _batches(spans, _TRAINING_BATCH)
    ]
    rare = torch.tensor([False, False, *(seen == 1 for seen in counts.values())])
    return keep_best(
        _epochs(network, batches, rare),
        lambda: f1(dev, network.tag(dev)),
        lambda: torch.save(network.state_dict(), folder / "weights.pt"),
        budget,
    )


def load(folder: Path, unit: Unit) -> Tagger:
    forms, tags = json.loads((folder / "vocabulary.json").read_text())
    network = Network(forms, tags, unit)
    network.load_state_dict(torch.load(folder / "weights.pt"))
    return network.tag


def _epochs(network: Network, batches: list[tuple[Tensor, Tensor]], rare: Tensor) -> Iterator[int]:
    optimizer = torch.optim.Adam(network.parameters(), lr=0.001)
    for epoch in count(1):
        network.train()
        random.shuffle(batches)
        for clean, tags in batches:
            # Half of the time, a form seen only once stands in for the unknown ones.
            inputs = clean.clone()
            ids = inputs[..., 0]
            ids[rare[ids] & (torch.rand(ids.shape) < 0.5)] = _UNKNOWN
            emissions, mask = network(inputs)
            optimizer.zero_grad()
            (-network.crf(emissions, tags, mask, reduction="mean")).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()
        yield epoch


def _batches(spans: Sequence[Sequence[Span]], size: int) -> list[list[int]]:
    order = sorted((i for i, own in enumerate(spans) if own), key=lambda i: -len(spans[i]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def _forms(doc: Doc, spans: Sequence[Span], unit: Unit) -> Sequence[str]:
    text = _DIGIT.sub("0", doc.text)
    return text if unit == "character" else [text[start:end].lower() for start, end in spans]


def _case(word: str) -> int:
    if word.islower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3 if word.lower() != word else 4
