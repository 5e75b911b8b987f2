"""Reading a file of templates."""

from collections.abc import Mapping

from onoma.doc import Doc, Origin
from onoma.errors import OnomaError
from onoma.formats.files import name_of, numbered_lines
from onoma.formats.markup import parse_markup
from onoma.paths import StrPath

_UNLABELLED = "(no label)"


def read_templates(
    path: StrPath, brackets: Mapping[str, str] | None = None, encoding: str | None = None
) -> list[Doc]:
    """A marked-up sentence a line. A line that starts with # and a space is a comment.

    In markup, brackets without a label are text. Here they are refused, because a slot that was
    overlooked would teach the model, in every copy, that the name in it is no entity.
    """
    name, given = name_of(path), brackets or {}
    pairs = ["[]", "{}", "()"] if given else ["[]", "{}"]
    free = [pair for pair in pairs if not set(pair) & set("".join(given))]
    labels = {**dict.fromkeys(free, _UNLABELLED), **given}
    templates = []
    for number, line in numbered_lines(path, encoding):
        if not line.strip() or line.split()[0] == "#":
            continue
        doc = parse_markup(line.strip(), labels, Origin(name, number))
        for entity in doc.entities:
            if entity.label == _UNLABELLED:
                raise OnomaError(
                    f"{doc.place()}: The brackets around {entity.text[:40]!r} have no label. Write "
                    "[words](LABEL), or assign the pair with --brackets, as in '{}=CITY'. If they "
                    "are part of the text, put a backslash before each."
                )
        templates.append(doc)
    if not templates:
        raise OnomaError(f"{name}:1: There are no templates. Write one as: I am [Mira](NAME).")
    return templates
