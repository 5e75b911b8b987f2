"""Every example of the READMEs and the manual runs, in the order of its page.

- `sh` and `console` blocks: each `onoma` command must succeed.
- `python` blocks share one namespace on a page.
- A block whose fence has a file name after its language is saved under that name.
- Any other `toml` block must load, as a configuration or as more rules.
"""

import os
import re
import shlex
import tomllib
from pathlib import Path

import pytest

import onoma
from onoma.cli import main
from onoma.config import load_config

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"])
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
# What does not end by itself, needs a cluster or names another machine. A command is only parsed.
NOT_RUN = re.compile(r"\b(serve|ray|cluster|torchrun|accelerate)\b|--address|://")


def commands(language, code):
    lines = code.replace("\\\n", " ").splitlines()
    if language == "console":
        lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    return filter(None, (shlex.split(line, comments=True) for line in lines))


def follow(words, run):
    match words:
        case ["cd", folder]:
            os.chdir(folder)
        case ["pip", "install", target]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            assert set(re.findall(r"\w+", target)) <= set(extras["optional-dependencies"])
        case ["make", target, *_]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
        case ["curl" | "export", *_]:
            pass  # These go with a server.
        case _ if NOT_RUN.search(" ".join(words)):
            name, *arguments = words[words.index("onoma") + 1 :]
            main.get_command(None, name).make_context(name, arguments)
        case ["tail", "-f", file, "|", "onoma", *arguments]:
            assert run(*arguments, stdin=Path(file).read_bytes()).exit_code == 0
        case ["onoma", *arguments]:
            result = run(*arguments)
            assert result.exit_code == 0, f"{shlex.join(words)}\n{result.stderr}"
        case _:
            pytest.fail(f"This test cannot run: {shlex.join(words)}")


def load_toml(code):
    Path("block.toml").write_text(code, "utf-8")
    if "preset" in tomllib.loads(code):
        load_config("block.toml")
    else:
        with Path("block.toml").open("a", encoding="utf-8") as file:
            file.write(Path("rules.toml").read_text("utf-8"))
        onoma.load("none", rules="block.toml")


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, run):
    names = {"onoma": onoma}
    for language, file, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).write_text(code, "utf-8")
        elif language in ("sh", "console"):
            for words in commands(language, code):
                follow(words, run)
        elif language == "python" and not NOT_RUN.search(code):
            exec(compile(code, page.name, "exec"), names)
        elif language == "toml":
            load_toml(code)
