"""The benchmark's command: train what is missing, then report each suite in Markdown."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import click

from benchmarks.jobs import Job
from benchmarks.plan import Plan
from benchmarks.processes import CHECKOUT, CORES, CommandError
from benchmarks.report import Table, Target, machine, markdown, targets_table
from benchmarks.store import Store
from benchmarks.suites import QUICK_SUITES, SUITES, suite
from benchmarks.trainings import trainings_table

_AVERAGED = ("accuracy", "tradeoff")


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
@click.option("--quick", is_flag=True, help="Few epochs and one seed; targets are not judged.")
@click.option(
    "--corpora",
    envvar="ONOMA_CORPORA",
    default=CHECKOUT.parent / "shared/corpora",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder of corpora. Default: $ONOMA_CORPORA, or ../shared/corpora.",
)
@click.option(
    "--fresh",
    type=click.Choice(["onoma", "all"]),
    is_flag=False,
    flag_value="onoma",
    help="Train again: Onoma's models (needed after its code changes), or the peers' too.",
)
@click.option("--jobs", type=click.IntRange(1), default=len(CORES), help="Trainings at once.")
@click.option(
    "--only",
    multiple=True,
    metavar="PATTERN",
    help="Train only the jobs that match, such as 'resume.*' or '*.fast.seed0'. Repeatable.",
)
@click.option(
    "--seeds", type=click.IntRange(1), help="Default: 3 for accuracy and tradeoff, else 1."
)
@click.option("--untimed", is_flag=True, help="Skip the timings, as on a busy machine.")
@click.option("--list", "listing", is_flag=True, help="Name the jobs and stop.")
def main(
    names: Sequence[str],
    quick: bool,
    corpora: Path,
    fresh: str | None,
    jobs: int,
    only: Sequence[str],
    seeds: int | None,
    untimed: bool,
    listing: bool,
) -> None:
    """Measure Onoma beside its peers, in the suites named or in all of them.

    Trained models are kept in build/bench and reused. Timings are always measured anew, by the
    clock, and need a machine with nothing else to do.
    """
    store = Store(CHECKOUT / "build/bench", corpora)
    plans = {
        name: Plan(
            store, seeds or (3 if name in _AVERAGED and not quick else 1), quick, not untimed
        )
        for name in names or (QUICK_SUITES if quick else SUITES)
    }
    needed = list(dict.fromkeys(j for name, plan in plans.items() for j in suite(name).jobs(plan)))
    chosen = [job for job in needed if any(fnmatchcase(job.name, p) for p in only or ["*"])]
    if only and not chosen:
        raise click.UsageError(f"No job matches {' or '.join(only)}; --list names them.")
    if listing:
        for job in chosen:
            click.echo(f"{job.name}\t{'kept' if store.result(job) else 'to do'}")
        return
    with ThreadPoolExecutor(jobs) as pool:
        done = list(pool.map(lambda job: _train(store, job, fresh), chosen))
    click.echo(f"# Benchmarks\n\n{machine()}")
    if quick:
        click.echo("Quick mode: models are trained only briefly, and targets are not judged.\n")
    done += [_report(name, plan) for name, plan in plans.items()]
    if needed:
        click.echo(markdown(trainings_table(store, needed)))
    sys.exit(0 if all(done) else 1)


def _train(store: Store, job: Job, fresh: str | None) -> bool:
    again = fresh == "all" or (fresh == "onoma" and not job.is_peer)
    if not again and store.result(job):
        return True
    click.echo(f"{job.name}: training", err=True)
    try:
        result = store.run(job, again)
    except CommandError as error:
        click.echo(f"{job.name}: {error}", err=True)
        return False
    summary = f"F1 {100 * result.counts.f1:.2f} in {result.cost.cpu_seconds:.0f} CPU seconds"
    click.echo(f"{job.name}: {summary}", err=True)
    return True


def _report(name: str, plan: Plan) -> bool:
    click.echo(f"## {name.title()}\n")
    targets: list[Target] = []
    try:
        for part in suite(name).report(plan):
            if isinstance(part, Table):
                click.echo(markdown(part))
            else:
                targets.append(part)
    except CommandError as error:
        click.echo(f"The suite stopped here: {error}\n")
        return False
    click.echo(markdown(targets_table(targets, judged=not plan.quick)))
    return True


if __name__ == "__main__":
    main()
