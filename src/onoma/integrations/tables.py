"""Tagging a column of an Arrow table, which is how pandas, datasets and Ray Data hand one over."""

from typing import TYPE_CHECKING

from onoma.formats.parquet import texts_of, with_entities
from onoma.recognizer import Recognizer

if TYPE_CHECKING:
    import pyarrow as pa


def tag_table(
    model: Recognizer, table: "pa.Table", column: str = "text", workers: int | None = 1
) -> "pa.Table":
    """The table with a column `entities`, whose type is the same even if nothing is found.

    The caller usually has a process on each core, and so one worker is the default.
    """
    return with_entities(table, list(model.tag_many(texts_of(table, column), workers)))
