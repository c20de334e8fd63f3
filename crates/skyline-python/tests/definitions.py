"""The answers by brute force, for rows that are dicts, with `min="a", max="b", by="g"`."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import strategies as st

QUERY = {"min": "a", "max": "b", "by": "g"}
COLUMNS = ["n", "a", "b", "g", "id", "ts", "until"]


@st.composite
def feeds(draw):
    """Rows full of ties, in time order. `n` is the position."""
    small = st.integers(0, 4)
    drawn = draw(st.lists(st.tuples(small, small, st.integers(0, 1), small, small), max_size=30))
    return [
        dict(zip(COLUMNS, [n, a, b, g, key, n // 2, n // 2 + 1 + life], strict=True))
        for n, (a, b, g, key, life) in enumerate(drawn)
    ]


def _columns(rows):
    return {name: np.array([row[name] for row in rows], np.int64) for name in COLUMNS}


def _structured(rows):
    return np.array([tuple(row.values()) for row in rows], [(name, "i8") for name in COLUMNS])


#: For each kind of table, a function that makes it from dicts, and one that turns it back.
KINDS = {
    "dicts": (list, list),
    "pandas": (lambda rows: pd.DataFrame(_columns(rows)), lambda it: it.to_dict("records")),
    "polars": (lambda rows: pl.DataFrame(_columns(rows)), pl.DataFrame.to_dicts),
    "table": (lambda rows: pa.table(_columns(rows)), pa.Table.to_pylist),
    "batch": (lambda rows: pa.record_batch(_columns(rows)), pa.RecordBatch.to_pylist),
    "fields": (
        _structured,
        lambda it: [dict(zip(it.dtype.names, row, strict=True)) for row in it.tolist()],
    ),
}

#: Pairs of query arguments and a test of whether a row is live under them, given the later rows.
SCOPES = [
    ({}, lambda row, later: True),
    ({"where": "id>0"}, lambda row, later: row["id"] > 0),
    ({"window": 5}, lambda row, later: len(later) < 5),
    (
        {"window": 3, "per_group": True},
        lambda row, later: sum(it["g"] == row["g"] for it in later) < 3,
    ),
    (
        {"window": "3s", "time": "ts"},
        lambda row, later: all(it["ts"] < row["ts"] + 3 for it in later),
    ),
    (
        {"until": "until", "time": "ts"},
        lambda row, later: all(it["ts"] < row["until"] for it in later),
    ),
    ({"key": "id"}, lambda row, later: all(it["id"] != row["id"] for it in later)),
]


def live(rows, is_live):
    return [row for row in rows if is_live(row, rows[row["n"] + 1 :])]


def beats(x, y):
    at_least = x["a"] <= y["a"] and x["b"] >= y["b"]
    return x["g"] == y["g"] and at_least and (x["a"], x["b"]) != (y["a"], y["b"])


def front(rows, beats=beats):
    return [row for row in rows if not any(beats(other, row) for other in rows)]


def ranks(rows, beats=beats):
    """Each row's rank, keyed by its position `n`."""
    best = front(rows, beats)
    deeper = ranks([row for row in rows if row not in best], beats) if rows else {}
    return {row["n"]: 1 for row in best} | {n: rank + 1 for n, rank in deeper.items()}
