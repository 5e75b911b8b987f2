"""`onoma serve`."""

from functools import partial
from pathlib import Path

import click

from onoma.cli.options import knowledge_options
from onoma.errors import require_extra
from onoma.server.limits import Limits


@click.command("serve", context_settings={"show_default": True})
@click.argument("model")
@click.option("--host", default="127.0.0.1", help="Any but loopback needs ONOMA_API_KEY.")
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), metavar="N", help="0 takes a free one."
)
@knowledge_options
@click.option(
    "--max-body",
    default=Limits().body,
    type=click.IntRange(1),
    metavar="BYTES",
    help="A larger request gets 413.",
)
@click.option(
    "--max-queue",
    default=Limits().queue,
    type=click.IntRange(1),
    metavar="N",
    help="With this many requests unanswered, another gets 503.",
)
def command(
    model: str,
    host: str,
    port: int,
    rules: tuple[str, ...],
    kb: str | None,
    max_body: int,
    max_queue: int,
) -> None:
    """Tag text over HTTP, and on a page in the browser.

    MODEL is a folder, zh-judicial, a Hugging Face model, or none. If ONOMA_API_KEY is set, clients
    must send it as `Authorization: Bearer KEY`.
    """
    require_extra("serve", "Serving")
    from onoma.loading import load
    from onoma.server.running import serve

    name = Path(model).absolute().name
    serve(partial(load, model, rules=rules, kb=kb), name, host, port, Limits(max_body, max_queue))
