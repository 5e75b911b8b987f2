"""The annotation loop, simulated with a corpus's own labels: `suggest` against random choice.

$ONOMA_ANNOTATING_PRESET names the preset to train, which is otherwise `fast`.
"""

import math
import os
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

import onoma
from benchmarks.corpora import CORPORA
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target
from onoma import Doc

_FIRST_CHARACTERS = {"resume": 2000, "cluener": 4000}
_GROWTH = 1.5
_ROUNDS = 7
_FEWEST_SEEDS = 3

Curve = list[tuple[float, float]]
"""For each round, the characters annotated so far and the test F1."""


def jobs(plan: Plan) -> list[Job]:
    return []


def report(plan: Plan) -> Iterator[Table | Target]:
    preset = os.environ.get("ONOMA_ANNOTATING_PRESET", "fast")
    rounds, seeds = (3, 1) if plan.quick else (_ROUNDS, max(plan.seeds, _FEWEST_SEEDS))
    for name, first in _FIRST_CHARACTERS.items():
        corpus = CORPORA[name]
        # Without repeats, which would only waste random choice's characters.
        pool = list({d.text: d for d in corpus.read(plan.store.corpora, corpus.train)}.values())
        test = corpus.read(plan.store.corpora, corpus.test)
        budgets = [round(first * _GROWTH**number) for number in range(rounds)]
        simulate = partial(_simulate, pool, test, budgets, preset)
        by_chance, suggested = (
            np.mean([simulate(seed, suggesting) for seed in range(seeds)], axis=0).tolist()
            for suggesting in (False, True)
        )
        rows, shares = [], []
        for (size, f1), (_, own_f1) in zip(by_chance, suggested, strict=True):
            needed = _characters_for(f1, suggested)
            shares.append(100 * needed / size)
            rows.append([size, f1, own_f1, needed, shares[-1]])
        header = ["Characters", "F1, random", "F1, suggested", "Needed for random's F1", "Share, %"]
        note = (
            f"`{preset}`, the mean of {seeds} seeds. Both start from the same random sentences. "
            "Each round trains anew, with its dev data held out of what has been annotated. The "
            "characters needed are interpolated between rounds."
        )
        yield Table(f"Choosing what to annotate: {name}", header, rows, note)
        later = float(np.mean(shares[rounds // 2 :]))
        yield Target(f"Share of characters in the later rounds, %: {name}", later, "at most", 66.7)


def _simulate(
    pool: Sequence[Doc],
    test: Sequence[Doc],
    budgets: Sequence[int],
    preset: str,
    seed: int,
    suggesting: bool,
) -> Curve:
    gold = {doc.text: doc for doc in pool}
    at_random = iter(random.Random(seed).sample(pool, len(pool)))
    labelled: list[Doc] = []
    curve, size, model = [], 0, None
    for budget in budgets:
        picks = at_random
        if suggesting and model:
            picks = iter(onoma.suggest(model, list(gold), labelled=labelled, budget=budget - size))
        while size < budget:
            labelled.append(gold[next(picks).text])
            size += len(labelled[-1].text)
        model = onoma.train(labelled, preset=preset, seed=seed, on_problem=id)
        curve.append((size, 100 * onoma.evaluate(model, test).f1))
    return curve


def _characters_for(f1: float, curve: Curve) -> float:
    """Where the curve first reaches `f1`, taking it as straight in the logarithm of the size."""
    if curve[0][1] >= f1:
        return curve[0][0]
    for (size, low), (later_size, high) in pairwise(curve):
        if high >= f1:
            return size * (later_size / size) ** ((f1 - low) / (high - low))
    return math.inf
