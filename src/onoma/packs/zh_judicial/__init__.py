"""Chinese court documents. docs/judicial.md describes the labels and their values."""

from pathlib import Path

from onoma.packs.zh_judicial.case_numbers import case_number
from onoma.packs.zh_judicial.cells import within_cells
from onoma.rules import Pack

_FOLDER = Path(__file__).parent

PACK = Pack(
    name="zh-judicial",
    description="Parties and their roles, courts, cases and hearings in Chinese court documents",
    rules=_FOLDER / "rules.toml",
    model=_FOLDER / "model",
    validators={"case_number": case_number},
    mend=within_cells,
)
