import pytest

import onoma


@pytest.fixture
def rules_file(tmp_path):
    def write(toml, name="rules.toml", **files):
        for stem, content in files.items():
            (tmp_path / stem.replace("_", ".")).write_text(content, encoding="utf-8")
        (tmp_path / name).write_text(toml, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def alone(rules_file):
    """A recognizer of rules alone."""
    return lambda toml, **files: onoma.load("none", rules=rules_file(toml, **files))


@pytest.fixture
def found():
    def found(recognizer, text, *fields):
        entities = recognizer.tag(text).entities
        return [tuple(getattr(e, name) for name in ("text", "label", *fields)) for e in entities]

    return found
