from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pyarrow as pa
import pytest

from onoma import OnomaError
from onoma.integrations.tables import tag_table

# The first process finds nothing, which must not decide the column's type.
TEXTS = ["", None, "张伟住在北京。", "Now Bob lives in Oslo."]
FOUND = [[], [], ["张伟", "北京"], ["Bob", "Oslo"]]


def names(column):
    return [[entity["text"] for entity in entities] for entities in column]


def test_a_table_keeps_its_columns_and_gets_new_entities(model):
    table = pa.table({"entities": [1] * 4, "body": TEXTS, "n": pa.array(range(4), pa.int8())})
    tagged = tag_table(model, table, "body")
    assert tagged.drop_columns("entities") == table.drop_columns("entities")
    assert names(tagged["entities"].to_pylist()) == FOUND
    with pytest.raises(OnomaError, match="no column 'text'"):
        tag_table(model, table)


def test_pandas_in_fresh_processes(model):
    import pandas as pd

    frame = pd.DataFrame({"text": TEXTS}, index=[9, 7, 5, 3])
    parts = [pa.table(frame[start : start + 2]) for start in range(0, len(frame), 2)]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        tagged = pa.concat_tables(pool.map(partial(tag_table, model), parts))
    frame["entities"] = tagged["entities"].to_pylist()
    assert names(frame["entities"]) == FOUND


def test_datasets_in_several_processes(model):
    from datasets import Dataset

    dataset = Dataset.from_dict({"text": TEXTS}).with_format("arrow")
    tagged = dataset.map(partial(tag_table, model), batched=True, num_proc=2).with_format(None)
    assert names(tagged["entities"]) == FOUND
