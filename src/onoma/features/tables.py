"""The learned tables of lookup embedders, which are summed before the network proper begins.

Most features apply to few tokens. Skipping the rest makes this several times as fast as a gather
in PyTorch or ONNX Runtime, and lets training move only the rows that a batch used.
"""

import numpy as np

from onoma.arrays import Arrays, Floats, Ints, compiled


def tables_among(weights: Arrays) -> Arrays:
    """Each table, by the number of its embedder."""
    return {name.split(".")[1]: array for name, array in weights.items() if is_table(name)}


def is_table(name: str) -> bool:
    return name.startswith("embedders.") and name.endswith(".table")


def with_sums(features: Arrays, tables: Arrays) -> Arrays:
    """Replace each embedder's `rows`, [tokens, features], by their `sums`, [tokens, width]."""
    inputs = dict(features)
    for number, table in tables.items():
        rows = inputs.pop(f"{number}.rows")
        inputs[f"{number}.sums"] = sums = np.zeros((len(rows), table.shape[1]), np.float32)
        _add_rows(table, rows, sums)
    return inputs


@compiled
def _add_rows(table: Floats, rows: Ints, sums: Floats) -> None:
    for token in range(rows.shape[0]):
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            if row > 0:
                for column in range(table.shape[1]):
                    sums[token, column] += table[row, column]
