"""The `onoma` command. Each subcommand is `command` in the module of its name."""

import atexit
import gc
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from onoma.errors import OnomaError, log

COMMANDS = [
    *("train", "tag", "evaluate", "score", "convert", "check"),
    *("generate", "pretrain", "distill", "suggest", "serve", "info"),
]


class _Commands(click.Group):
    """Imports only the command that runs, and turns users' mistakes into status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"onoma.cli.{cmd_name}").command
        # By default, the list of commands cuts each summary off at the line's end.
        command.short_help = (command.help or "").partition(".")[0] + "."
        return command

    def invoke(self, ctx: click.Context) -> Any:
        handler = _StandardError()
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants. Keep the final flush quiet too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except OnomaError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {place}{error.strerror or error}.", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        finally:
            log.removeHandler(handler)


class _StandardError(logging.Handler):
    """Looks up `sys.stderr` for each message, so that a progress bar can redirect it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="onoma")
def main() -> None:
    """Named-entity recognition for Chinese and English."""


def program() -> None:
    """`main`, as a process of its own."""
    # Imports and corpora are millions of objects with no cycles among them. Looking for cycles at
    # the usual rate, and again on the way out, would take a third of a short run.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(_skip_last_collection)
    main()


def _skip_last_collection() -> None:
    # Triton, which PyTorch's CUDA builds load, would print each of its objects as a leak.
    if "triton" not in sys.modules:
        gc.freeze()
