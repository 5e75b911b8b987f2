"""The options that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from onoma.formats import READ_FORMATS, WRITE_FORMATS
from onoma.formats.conventions import CONVENTIONS
from onoma.formats.source import Column
from onoma.schemes import SCHEMES

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def stacked(*options: Decorator) -> Decorator:
    """Several options as one decorator, in the order of the help."""
    return lambda command: functools.reduce(lambda it, add: add(it), reversed(options), command)


workers_option = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Cores to use. [default: all]"
)
knowledge_options = stacked(
    click.option(
        "--rules",
        multiple=True,
        metavar="FILE.toml",
        help="Dictionaries and patterns; alone, if MODEL is `none`. May be repeated.",
    ),
    click.option("--kb", metavar="FILE", help="A knowledge base to link entities to."),
)


def _column(name: str) -> Column:
    name = name.strip()
    return int(name) if name.removeprefix("-").isdecimal() and len(name) < 9 else name


def _columns(values: Sequence[str]) -> list[Column]:
    return [_column(name) for value in values for name in value.split(",")]


def _tag_column(value: str) -> Column | list[Column]:
    return _columns([value]) if "," in value else _column(value)


def parse_brackets(values: Sequence[str]) -> dict[str, str]:
    """`[]=NAME`, several to a value with commas between, as a mapping from pair to label."""
    assigned = [item.strip() for value in values for item in value.split(",")]
    for item in assigned:
        if item[2:3] != "=" or len(item) < 4:
            raise click.BadParameter(f"{item!r} is not two brackets, = and a label, as in []=NAME.")
    return {item[:2]: item[3:] for item in assigned}


def _option(*names: str, parse: Callable[[Any], Any] = lambda value: value, **settings: Any) -> Any:
    return click.option(*names, callback=lambda _, __, value: value and parse(value), **settings)


_READING = {
    "format": _option(
        "--format",
        "reading_format",
        metavar="NAME",
        help=f"The input's format, if its content does not show it: {', '.join(READ_FORMATS)}.",
    ),
    "encoding": _option(
        "--encoding", "reading_encoding", metavar="NAME", help="The input's encoding, such as gbk."
    ),
    "tag_column": _option(
        "--tag-column",
        "reading_tag_column",
        parse=_tag_column,
        metavar="N",
        help="The column of tags, from 1 (-1 is the last) or by name. 2,3 reads two layers; "
        "'words' makes each token an entity.",
    ),
    "token_column": _option(
        "--token-column",
        "reading_token_column",
        parse=_column,
        metavar="N",
        help="The column of tokens.",
    ),
    "feature_columns": _option(
        "--feature-column",
        "reading_feature_columns",
        parse=_columns,
        multiple=True,
        metavar="N",
        help="A further column of input for the model. May be repeated.",
    ),
    "tag_names": _option(
        "--tag-names",
        "reading_tag_names",
        parse=lambda value: [name.strip() for name in value.split(",")],
        metavar="O,B-PER,...",
        help="What the tags 0, 1, 2... stand for.",
    ),
    "offsets": _option(
        "--offsets",
        "reading_offsets",
        type=click.Choice(list(CONVENTIONS)),
        metavar="NAME",
        help=f"How offsets count, if the file does not show it: {', '.join(CONVENTIONS)}.",
    ),
    "brackets": _option(
        "--brackets",
        "reading_brackets",
        parse=parse_brackets,
        multiple=True,
        metavar="[]=LABEL",
        help="The label of a pair of brackets in markup. May be repeated.",
    ),
}

_WRITING = {
    "format": _option(
        "--to",
        "writing_format",
        metavar="FORMAT",
        help=f"{', '.join(WRITE_FORMATS)}. By default the extension of -o decides, or else jsonl.",
    ),
    "path": _option(
        "-o", "--output", "writing_path", metavar="OUT", help="By default, standard output."
    ),
    "scheme": _option(
        "--scheme",
        "writing_scheme",
        metavar="NAME",
        help=f"The tags of columns: {', '.join(SCHEMES)} or plain. By default, BIO.",
    ),
    "characters": _option(
        "--characters",
        "writing_characters",
        is_flag=True,
        help="In columns, make every character a token, spaces too.",
    ),
    "keep_text": _option(
        "--keep-text",
        "writing_keep_text",
        is_flag=True,
        help="In columns, put each sentence's exact text in a comment.",
    ),
    "allow_loss": _option(
        "--allow-loss",
        "writing_allow_loss",
        is_flag=True,
        help="Leave out, with a warning, entities that the format cannot hold.",
    ),
}


def reading_options(command: Command) -> Command:
    """Passes the options that were given as one dict, for `read(path, **reading)`."""
    return _gathered(command, "reading", _READING)


def writing_options(command: Command) -> Command:
    """Passes the options that were given as one dict, for `write(docs, **writing)`."""
    return _gathered(command, "writing", _WRITING)


def _gathered(command: Command, group: str, options: dict[str, Any]) -> Command:
    @functools.wraps(command)
    def wrapper(*arguments: Any, **given: Any) -> Any:
        values = {name: given.pop(f"{group}_{name}") for name in options}
        given[group] = {name: value for name, value in values.items() if value not in (None, ())}
        return command(*arguments, **given)

    return stacked(*options.values())(wrapper)
