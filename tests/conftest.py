import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from onoma.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which is not part of the repository."""
    folder = Path(os.environ.get("ONOMA_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
    if not folder.is_dir():
        pytest.skip("the corpora are absent; set ONOMA_CORPORA")
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs `onoma` in this process; the result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)

    return run
