"""Scores, their report, and the checking of data."""

from functools import partial

import onoma
from benchmarks.cases import Case, Sample, Work, ignore
from benchmarks.peers.sequences import to_tags
from onoma.evaluation.audit import audit
from onoma.reports.page import write_page
from onoma.reports.tables import Report


def cases() -> list[Case]:
    seqeval = "seqeval's report", _seqeval
    return [
        Case("Score by label", _score, *seqeval),
        Case("Score, with every figure", _all_figures, *seqeval),
        Case("Write the HTML report", _page),
        Case("Check", _check),
    ]


def _score(sample: Sample) -> Work:
    predicted = sample.predicted
    return lambda: onoma.score(sample.docs, predicted).labels


def _all_figures(sample: Sample) -> Work:
    predicted = sample.predicted
    return lambda: onoma.score(sample.docs, predicted).as_dict()


def _page(sample: Sample) -> Work:
    predicted, path = sample.predicted, sample.folder / "report.html"
    return lambda: write_page(Report(onoma.score(sample.docs, predicted), "", []), path)


def _check(sample: Sample) -> Work:
    return partial(audit, [("train", sample.docs[::2]), ("test", sample.docs[1::2])], ignore)


def _seqeval(sample: Sample) -> Work:
    from seqeval.metrics import classification_report

    sides = sample.docs, sample.predicted
    tags = [[to_tags(doc, doc.tokens or ()) for doc in side] for side in sides]
    return partial(classification_report, *tags, zero_division=0)
