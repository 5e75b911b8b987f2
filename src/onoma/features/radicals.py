"""The components of Chinese characters; scripts/build_radicals.py makes the table."""

from functools import cache
from importlib.resources import files


@cache
def components() -> dict[str, str]:
    """Each character's components in writing order, at most eight: 朝 gives 十日十月.

    A radical, or any other character that does not divide, gives itself.
    """
    table = files("onoma").joinpath("data/radicals.txt").read_text(encoding="utf-8")
    return {line[0]: line[1:] for line in table.split()}
