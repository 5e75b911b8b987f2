"""Rebuild the weights that `standard` and `fast` start from in a language. Run `make starts`.

It takes about fifteen minutes of one core. The labelled text is kept in build/starts.
"""

import argparse
import logging
from pathlib import Path

import msgspec
import torch
from sources import store
from starts.lessons import Course
from starts.student import pretrained
from starts.texts import Texts, gather

from onoma.config import load_preset

BUILD = Path(__file__).parents[1] / "build/starts"
_COPIES = {"chinese": 3, "english": 6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=_COPIES)
    parser.add_argument("corpora", type=Path, help="the benchmarks' folder of corpora")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    language = arguments.language
    if not (cache := BUILD / f"{language}.json").exists():
        BUILD.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(msgspec.json.encode(gather(language, arguments.corpora)))
    course = Course(msgspec.json.decode(cache.read_bytes(), type=Texts))
    lessons = course.lessons(_COPIES[language])
    torch.manual_seed(0)
    for preset in ("standard", "fast"):
        weights = pretrained(load_preset(preset), language, lessons, course.n_tags)
        store(f"{preset}-{language}", weights)


if __name__ == "__main__":
    main()
