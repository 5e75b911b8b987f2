"""Peak memory of tagging much text and of training on a large corpus."""

from collections.abc import Iterator
from functools import partial

from benchmarks import samples, timing
from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.report import Table, Target


def jobs(plan: Plan) -> list[Job]:
    return [plan.job("resume", "standard"), *[plan.job("msra", "standard")] * (not plan.quick)]


def report(plan: Plan) -> Iterator[Table | Target]:
    job = plan.job("resume", "standard")
    source = samples.texts("resume", plan.store.corpora)
    megabytes, characters = (2, 100_000) if plan.quick else (100, 2_000_000)
    lines = partial(samples.write_lines, source=source, n_bytes=megabytes * 10**6)
    one_text = partial(samples.write_one_text, source=source, n_characters=characters)
    costs = {
        f"{megabytes} MB of lines": timing.tag_file(plan, job, lines),
        f"one text of {characters:,} characters": timing.tag_file(plan, job, one_text, "--whole"),
    }
    rows: list[list[str | float]] = [[name, c.seconds, c.peak_mb] for name, c in costs.items()]
    note = "Resume's sentences, repeated. They hold an entity for every ten characters or so."
    yield Table("`onoma tag` with `standard`, two cores", ["Input", "s", "Peak MB"], rows, note)
    for name, cost in costs.items():
        yield Target(f"Peak MB, tagging {name}", cost.peak_mb, "under", 400)
    peak = plan.mean([plan.job("msra", "standard")], lambda result: result.cost.peak_mb)
    yield Target("Peak MB, training `standard` on MSRA", peak, "under", 2000)
