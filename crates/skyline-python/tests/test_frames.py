"""What frames really hold, and what is refused."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skyline

BIG = 2**60
DAYS = pd.to_datetime(["2024-03-02", "2024-03-01", "2024-03-03"])

#: In each column, the second value is the least and the third the greatest.
COLUMNS = {
    "float32": np.array([2, 1, 3], "f4"),
    "float16": np.array([2, 1, 3], "f2"),
    "int8": np.array([2, 1, 3], "i1"),
    "big": np.array([BIG + 2, BIG + 1, BIG + 3]),
    "unsigned": np.array([2**64 - 2, 2**64 - 3, 2**64 - 1], "u8"),
    "nullable": pd.array([BIG + 2, BIG + 1, BIG + 3], "Int64"),
    "nullable float": pd.array([2, 1, 3], "Float32"),
    "in arrow": pd.array([2, 1, 3], "int64[pyarrow]"),
    "categorical": pd.Categorical([20, 3, 100]),
    "ordered": pd.Categorical(["mid", "low", "high"], ["low", "mid", "high"], ordered=True),
    "naive": DAYS,
    "zoned": DAYS.tz_localize("Asia/Tokyo"),
    "nanoseconds": DAYS[:1].as_unit("ns").repeat(3) + pd.to_timedelta([2, 1, 3], "ns"),
    "timedelta": pd.to_timedelta([2, 1, 3], "ms"),
    "date": [day.date() for day in DAYS],
    "decimal": [Decimal("1.2"), Decimal("1.1"), Decimal("1.3")],
}


def of_every_library(frame):
    table = pa.Table.from_pandas(frame, preserve_index=False)
    chunked = pa.concat_tables([table[:1], table[1:1], table[1:]])
    return [frame, table, chunked, frame.to_dict("records"), pl.from_arrow(chunked, rechunk=False)]


@pytest.mark.parametrize("name", COLUMNS)
def test_every_type_compares_exactly_and_comes_back_as_it_was(name):
    frame = pd.DataFrame({"x": COLUMNS[name], "note": ["a", "b", "c"]}).set_axis([7, 7, 5])
    pd.testing.assert_frame_equal(skyline.front(frame, min="x"), frame.iloc[[1]])
    pd.testing.assert_frame_equal(skyline.front(frame[:0], min="x"), frame[:0])
    # Lists have no order of categories, and Polars has one only in an Enum.
    for data in of_every_library(frame)[: 3 if name == "ordered" else None]:
        assert skyline.rank(data, min="x").tolist() == [2, 1, 3]
        assert skyline.mask(data, max="x").tolist() == [False, False, True]
        assert skyline.mask(data, min="note", by="x", missing="skip", where="note=z").sum() == 0
        assert skyline.mask(data, prefer={"note": ["a", "b", "c"]}, by="x").all()


@pytest.mark.parametrize(
    "name", ["float32", "nullable", "in arrow", "ordered", "zoned", "timedelta", "date"]
)
def test_a_missing_value_is_named_or_follows_its_rule(name):
    frame = pd.DataFrame({"x": COLUMNS[name]})
    frame.loc[1, "x"] = None
    for data in of_every_library(frame)[: 3 if name == "ordered" else None]:
        with pytest.raises(skyline.DataError, match='row 1, column "x".*missing=') as caught:
            skyline.mask(data, min="x")
        assert (caught.value.row, caught.value.column) == (1, "x")
        assert skyline.rank(data, min="x", missing="skip").tolist() == [1, 0, 2]
        assert skyline.rank(data, max="x", missing="worst").tolist() == [2, 3, 1]


def test_each_librarys_own_types():
    sizes = pl.DataFrame({"x": ["M", "S", "L"]}, {"x": pl.Enum(["S", "M", "L"])})
    assert skyline.front(sizes, max="x").equals(sizes[2:])
    assert skyline.mask(pl.DataFrame({"x": [2, 1]}, {"x": pl.Int128}), min="x").tolist() == [
        False,
        True,
    ]
    bins = pd.DataFrame({"x": pd.cut([5, 1], [0, 2, 10]), 3: pd.array([True, False], "boolean")})
    assert (
        skyline.mask(bins, min="x").tolist() == skyline.mask(bins, min=3).tolist() == [False, True]
    )
    masked = np.ma.array([[1.0], [2.0]], mask=[[True], [False]])
    assert skyline.mask(masked, missing="skip").tolist() == [False, True]
    waits = pd.DataFrame({"x": COLUMNS["timedelta"], "day": DAYS})
    assert skyline.mask(waits, near={"x": dt.timedelta(milliseconds=3)}).tolist() == [
        False,
        False,
        True,
    ]
    assert skyline.mask(waits, near={"day": DAYS[0]}).tolist() == [True, False, False]
    reader = pa.table({"x": [2, 1]}).to_reader()
    assert skyline.front(reader, min="x").to_pydict() == {"x": [1]}


PRICES = pd.DataFrame({"price": [1.0, 2.0], "name": ["a", "b"]})


@pytest.mark.parametrize(
    ("data", "query", "error", "message"),
    [
        (PRICES, {"min": "prize"}, skyline.QueryError, 'the nearest is "price"'),
        (PRICES, {}, skyline.QueryError, "min=, max="),
        (PRICES, {"min": "price", "max": "Price"}, skyline.QueryError, "disagree"),
        (PRICES, {"min": "name"}, skyline.DataError, "row 0.*prefer="),
        (PRICES, {"min": "price", "layer": 2}, TypeError, "did you mean layers="),
        (PRICES, {"min": "price", "top": 0}, skyline.QueryError, "1 or more"),
        (PRICES, {"min": "price", "top": 1.5}, TypeError, "whole number"),
        (PRICES, {"min": "price", "missing": "drop"}, skyline.QueryError, '"skip"'),
        (PRICES, {"min": "price", "window": "7d"}, skyline.QueryError, "time="),
        (PRICES, {"min": "price", "window": -1}, skyline.QueryError, "window="),
        (PRICES, {"min": "price", "algo": "best"}, skyline.QueryError, '"engine"'),
        (PRICES, {"min": "price", "tolerance": 0.1}, TypeError, "a dict"),
        (PRICES, {"near": {"price": np.nan}}, skyline.QueryError, "finite"),
        (PRICES, {"prefer": {"name": {"a", "b"}}}, TypeError, "best first"),
        (PRICES[["price", "price"]], {"min": "price"}, skyline.QueryError, "both called"),
        (PRICES["price"], {}, TypeError, "not Series"),
        (pl.DataFrame({"x": [[1]]}), {"min": "x"}, TypeError, '"x" holds'),
        (np.zeros(3), {}, TypeError, "shape"),
        (np.zeros((3, 0)), {}, skyline.QueryError, "no column"),
        (np.zeros((3, 2), complex), {}, TypeError, "complex"),
        (np.zeros((3, 2)), {"min": 2}, skyline.QueryError, 'called "2"'),
        (np.array([[1], [2**62 + 1]]), {}, skyline.DataError, "row 1.*exactly"),
        ([[10**50]], {}, skyline.DataError, "too many digits"),
        ([[1, 2], [3]], {}, skyline.DataError, "row 1 has 1 values"),
        ([1, 2], {}, TypeError, "row 0"),
    ],
)
def test_what_is_refused_says_why(data, query, error, message):
    with pytest.raises(error, match=message):
        skyline.front(data, **query)


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = sys.modules["polars"] = None
import pandas, skyline
frame = pandas.DataFrame({"x": pandas.array([2, 1, 3], "Int64"), "g": ["a", "a", "b"]})
assert skyline.front(frame, min="x", by="g").index.tolist() == [1, 2]
assert len(skyline.Stream(min="x", by="g").push(frame)) == 4
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_decimals_are_exact_or_refused():
    assert skyline.mask([[1, Decimal("1.50")], [2, Decimal("1.5")]], by=1).tolist() == [True, False]
    with pytest.raises(skyline.DataError, match="row 1.*too many digits"):
        skyline.mask([[Decimal("0.1")], [Decimal("0.10000000000000000001")]])


def test_a_filter_takes_true_as_python_spells_it():
    for data in of_every_library(pd.DataFrame({"ok": [True, False], "x": [2, 1]})):
        assert skyline.mask(data, min="x", where="ok=True").tolist() == [True, False]


def test_arrow_views_runs_and_ordered_numbers():
    table = pa.table(
        {
            "x": pa.array(pd.Categorical([1.0, 2.0, 2.0], [2.0, 1.0], ordered=True)),
            "view": pa.array(["a", "b", "c"], pa.string_view()),
            "runs": pa.RunEndEncodedArray.from_arrays([3], [7]),
        }
    )
    assert skyline.front(table, min="x").equals(table[1:])
    assert skyline.front(table[:0], min="x").equals(table[:0])
    live = skyline.Stream(min="x", by="view")
    live.push(table)
    assert live.push(table)["view"].to_pylist() == ["a", "b", "c"] and len(live.front()) == 6
    assert len(skyline.front(pd.DataFrame({"x": pd.Categorical([], ordered=True)}), min="x")) == 0


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, pd.DataFrame])
def test_a_column_of_nothing_but_nulls_is_read(make):
    frame = make({"a": [1, 2], "x": [None, None]})
    for query in [{"by": "x"}, {"max": "x", "missing": "worst"}, {"where": "x!=q"}]:
        assert skyline.mask(frame, min="a", **query).tolist() == [True, False]
