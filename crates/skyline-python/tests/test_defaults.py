"""Calls that must not give a wrong answer in silence."""

import datetime as dt
import enum
import pickle
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skyline

ID = uuid.UUID(int=10)
FLOAT32 = np.float32([0.1])


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (pd.DataFrame({"id": FLOAT32, "x": [1]}), [FLOAT32[0], FLOAT32, FLOAT32.tolist(), 0.1]),
        (pl.DataFrame({"id": FLOAT32, "x": [1]}), [FLOAT32[0], FLOAT32.tolist(), 0.1]),
        (pa.table({"id": FLOAT32, "x": [1]}), [FLOAT32[0], FLOAT32.tolist(), 0.1]),
        (np.array([(b"ab", 1)], [("id", "S2"), ("x", "i8")]), [b"ab", "ab"]),
        (pl.DataFrame({"id": [dt.time(9, 30, 0, 500)], "x": [1]}), [dt.time(9, 30, 0, 500)]),
        (pa.table({"id": pa.array([ID.bytes], pa.uuid()), "x": [1]}), [ID, str(ID), ID.bytes]),
        (pd.DataFrame({"id": pd.to_datetime(["2024-03-01"]), "x": [1]}), [dt.date(2024, 3, 1)]),
    ],
)
def test_a_key_removes_its_row_in_whatever_type_it_is_given(frame, keys):
    for key in keys:
        live = skyline.Stream(min="x", key="id")
        live.push(frame)
        live.remove(key)
        assert len(live) == 0, key


def test_a_string_is_a_key_even_if_it_reads_as_missing():
    rows = [{"id": "NA", "x": 1}, {"id": "null", "x": 2}, {"id": "NA", "x": 3}]
    assert skyline.front(rows, min="x", key="id") == [rows[1]]


def load(name):
    return pickle.loads(Path(__file__).with_name(name).read_bytes())


def test_a_pickles_keys_groups_and_filters_are_migrated():
    """The first stream had `min="x", key="id", by="id", time="t", lateness="2s"`, and the filters
    `op!=Sold`, `op!=a,b` and `op!=x`. It was pushed the UUIDs 10, 11 and 12 at times 1, 2 and 9.
    """
    live = pickle.loads(pickle.dumps(load("stream-1-uuid.pickle")))
    ids = pa.array([uuid.UUID(int=number).bytes for number in (12, 10, 13)], pa.uuid())
    changes = live.push(pa.table({"t": [10, 10, 20], "id": ids, "op": ["sold"] * 3, "x": [7] * 3}))
    assert changes["_reason"].to_pylist() == ["arrived", *["replaced", "arrived"] * 2]
    assert changes["x"].to_pylist() == [3, 3, 7, 1, 7]

    live = load("stream-1-time.pickle")
    live.remove(dt.time(9, 30, 0, 500_000))
    assert live.front() == [{"at": dt.time(10), "x": 2}]


def test_a_stray_time_costs_one_row():
    days = [dt.date(2024, 3, 1), dt.date(2124, 3, 2), dt.date(2024, 3, 3)]
    rows = [{"t": day, "x": x} for day, x in zip(days, [2, 1, 3], strict=True)]
    query = {"min": "x", "time": "t", "window": "7d"}
    with pytest.raises(skyline.DataError, match="row 1.*30 days"):
        skyline.front(rows, **query)
    assert skyline.front(rows, late="drop", **query) == rows[:1]

    live = skyline.Stream(**query)
    assert len(live.push(rows[:2])) == 1
    live = pickle.loads(pickle.dumps(live))
    with pytest.raises(skyline.DataError, match="2124"):
        live.push(rows[2:])
    assert live.push(rows[2:]) == [] and live.front() == rows[:1]


def test_a_reference_in_a_list_is_refused_if_its_order_is_in_doubt():
    frame = pd.DataFrame({"time": [1.0], "cost": [10.0]})
    for query in [{"min": ["cost", "time"]}, {"min": "cost", "max": "time"}]:
        with pytest.raises(skyline.QueryError, match="dict"):
            skyline.hypervolume(frame, reference=[20, 15], **query)
    with pytest.raises(skyline.QueryError, match="dict"):
        skyline.hypervolume(frame.to_numpy(), min=[1, 0], reference=[20, 15])
    assert skyline.hypervolume(frame, min=["time", "cost"], reference=[15, 20]) == 140
    assert skyline.hypervolume(frame, max="time", min="cost", reference=[0, 20]) == 10
    assert skyline.hypervolume(frame, min=["cost", "time"], reference=[20, 20]) == 190
    assert skyline.hypervolume(frame.to_numpy(), min=1, max=0, reference=[0, 20]) == 10


def test_a_front_of_all_the_rows_is_a_copy():
    values = np.array([[1.0, 2.0], [2.0, 1.0]])
    best = skyline.front(pd.DataFrame(values, columns=["a", "b"], copy=False), min=["a", "b"])
    values[:] = 0
    assert best["a"].tolist() == [1, 2]


@pytest.mark.parametrize("base", [enum.Enum, lambda *it: enum.Enum(*it, type=str)])
def test_a_member_of_an_enum_is_its_value(base):
    state = base("State", {"OPEN": "open", "SOLD": "sold"})
    rows = [{"state": state.OPEN, "x": 2}, {"state": state.SOLD, "x": 1}]
    assert skyline.mask(rows, min="x", where="state!=sold").tolist() == [True, False]
    assert skyline.mask(rows, prefer={"state": list(state)}).tolist() == [True, False]


@pytest.mark.skipif(np.dtype(np.longdouble).itemsize == 8, reason="it is float64 here")
def test_longdoubles_are_never_rounded_into_ties():
    with pytest.raises(TypeError, match="exactly"):
        skyline.mask(list(np.ones((2, 1), np.longdouble)))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "frequency", ["Y", "Y-MAR", "Q", "Q-JAN", "M", "W", "W-TUE", "B", "D", "h"]
)
def test_periods_compare_by_their_start(frequency):
    periods = pd.period_range("1969-12-31", periods=3, freq=frequency)
    frame = pd.DataFrame({"when": periods})
    for data in [frame, pa.table(frame)]:
        for row, period in enumerate(periods):
            chosen = skyline.mask(data, max="when", where=f"when={period.start_time.isoformat()}")
            assert np.flatnonzero(chosen).tolist() == [row]


def test_arrow_dictionaries_of_any_make_are_read():
    sizes = pl.Series(["large", "small"], dtype=pl.Enum(["small", "large"]))
    assert skyline.mask(pa.table(pl.DataFrame({"size": sizes})), min="size").tolist() == [
        False,
        True,
    ]
    first = pa.array([0], pa.int8())
    chunks = [
        pa.DictionaryArray.from_arrays(first, [f"{chunk} {n}" for n in range(64)])
        for chunk in range(3)
    ]
    table = pa.table({"group": pa.chunked_array(chunks), "x": [1, 2, 3]})
    assert skyline.front(table, min="x", by="group").to_pylist() == table.to_pylist()


def test_what_is_not_a_column_is_named_for_what_it_is():
    indexed = pd.DataFrame({"risk": [1, 2]}, index=pd.Index([5, 4], name="cost"))
    with pytest.raises(skyline.QueryError, match="reset_index"):
        skyline.mask(indexed, min=["risk", "cost"])
    nested = pd.DataFrame({("loss", "mean"): [2, 1], ("loss", "std"): [1, 2]})
    with pytest.raises(skyline.QueryError, match="MultiIndex"):
        skyline.mask(nested, min=("loss", "mean"))
    assert skyline.mask(nested, min=[("loss", "mean")]).tolist() == [False, True]
    with pytest.raises(TypeError, match="booleans"):
        skyline.mask(np.eye(2), max=[True, False])


def test_filters_and_refusals_name_the_way_out():
    rows = [{"op": "sold", "to": "a", "x": 1}]
    with pytest.raises(skyline.DataError, match="only in case.*quote"):
        skyline.mask(rows, min="x", where="op!=Sold")
    with pytest.raises(skyline.QueryError, match="two columns"):
        skyline.mask(rows, min="x", where="op!=to")
    with pytest.raises(skyline.QueryError, match="use engine"):
        skyline.mask(rows, min="x", algo="sdrs")


def test_a_plot_holds_only_the_columns_that_the_call_names():
    rows = [{"p": 1, "q": 1, "email": "a@example.org"}, {"p": 2, "q": 2, "email": "b@example.org"}]
    assert "example" not in skyline.plot(rows, min=["p", "q"]).svg
    assert "b@example.org" in skyline.plot(rows, min=["p", "q"], show="email").svg


def test_a_stream_of_layout_2_and_an_archive_go_on():
    live, archive = load("stream-2-archive.pickle")
    assert live.front() == [{"id": "a", "x": 2, "over": 0}]
    live.remove("a")
    assert live.front() == [{"id": "b", "x": 1, "over": 1}]
    archive.add({"x": 1, "y": 2}, "three")
    assert sorted(archive.items) == ["three", "two"]
