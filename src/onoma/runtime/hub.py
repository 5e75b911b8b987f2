"""Which names stand for Hugging Face models, and where their converted copies are kept."""

import hashlib
import os
import re
from pathlib import Path

from onoma.paths import StrPath
from onoma.runtime.card import FORMAT_VERSION
from onoma.runtime.folder import CARD

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def is_foreign(model: StrPath) -> bool:
    """Whether this is a folder that transformers saved, or a name such as `dslim/bert-base-NER`.

    A name whose first part is a folder here is a mistyped path, and is not sent to the Hub.
    """
    path = Path(model)
    if path.exists():
        return (path / "config.json").is_file() and not (path / CARD).exists()
    return isinstance(model, str) and bool(_HUB_NAME.fullmatch(model)) and not path.parent.exists()


def converted_folder(name: str) -> Path:
    """A Hub model's copy lasts until it is deleted; a folder's, until that folder changes."""
    source = Path(name).resolve()
    identity: list[object] = [FORMAT_VERSION, name]
    if source.is_dir():
        files = [(path.name, path.stat()) for path in sorted(source.iterdir()) if path.is_file()]
        identity[1:] = [source, *((file, s.st_size, s.st_mtime_ns) for file, s in files)]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "onoma")
    digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]
    return Path(os.environ.get("ONOMA_CACHE") or cache, f"{source.name}-{digest}")
