"""A stream against the definition after every push, and what else it promises."""

import datetime as dt
import pickle
from pathlib import Path

import definitions as by_definition
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skyline
from definitions import COLUMNS, KINDS, QUERY, SCOPES, feeds
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize("kind", KINDS)
@given(feeds(), st.sampled_from(SCOPES), st.integers(1, 7), st.sampled_from([None, "naive"]))
def test_the_changes_add_up_to_the_front_after_every_push(kind, rows, scope, step, algo):
    make, as_dicts = KINDS[kind]
    live, members = skyline.Stream(algo=algo, **QUERY, **scope[0]), {}
    for end in range(step, len(rows) + step, step):
        frame = make(rows[end - step : end])
        changes = live.push(frame)
        assert type(changes) is type(frame)
        for change in as_dicts(changes):
            assert list(change) == ["_at", "_diff", "_reason", "_row", *COLUMNS]
            row = {name: change[name] for name in COLUMNS}
            assert members.pop(change["_row"], None) == (None if change["_diff"] == 1 else row)
            members |= {change["_row"]: row} if change["_diff"] == 1 else {}
        expected = by_definition.front(by_definition.live(rows[:end], scope[1]))
        assert as_dicts(live.front()) == [members[row] for row in sorted(members)] == expected
        assert len(live) == len(expected)
        if end % 3 == 0:
            live = pickle.loads(pickle.dumps(live))


def reasons(changes):
    return [(change["_at"], change["_reason"], change["x"]) for change in changes]


def test_late_rows_wait_for_their_turn_across_a_pickle():
    live = skyline.Stream(min="x", time="t", window="10s", lateness=dt.timedelta(seconds=5))
    assert live.push([{"t": 4, "x": 1}, {"t": 2, "x": 2}]) == []
    live = pickle.loads(pickle.dumps(live))
    assert reasons(live.advance(8)) == [(2, "arrived", 2)]
    assert reasons(live.advance(19)) == [(4, "dominated", 2), (4, "arrived", 1), (14, "expired", 1)]
    with pytest.raises(skyline.DataError, match='row 0.*lateness="6s"'):
        live.push([{"t": 13, "x": 0}])


def test_time_may_pass_before_the_first_row():
    live = skyline.Stream(min="x", time="t", window="10s", late="drop")
    with pytest.raises(skyline.DataError, match="soon"):
        live.advance("soon")
    assert live.advance(5) == live.front() == []
    assert reasons(live.push([{"t": 4, "x": 1}, {"t": 5.5, "x": 2}])) == [(5.5, "arrived", 2)]


def test_keys_are_removed_however_they_are_given():
    day = dt.date(2024, 3, 1)
    frame = pl.DataFrame({"id": [1, 2, 3], "day": [day] * 3, "x": [1, 2, 3]})
    for key, keys in [
        ("id", 1),
        ("id", {"id": 1}),
        ("id", frame["id"][:1]),
        (["id", "day"], (1, day)),
        ("id", np.array([1, 9])),
        ("id", frame[:1]),
        (["id", "day"], [(1, day)]),
    ]:
        live = skyline.Stream(min="x", key=key)
        assert live.remove(keys) == []
        live.push(frame)
        assert reasons(live.remove(keys).to_dicts()) == [(3, "removed", 1), (3, "promoted", 2)]


def test_changes_keep_the_zone_the_index_and_the_types():
    times = pd.to_datetime(["2024-03-01 09:00", "2024-03-01 11:00"]).tz_localize("Asia/Tokyo")
    frame = pd.DataFrame({"t": times, "x": pd.array([1, 2], "Int8")}, index=["a", "a"])
    expected = [times[0], times[0] + pd.Timedelta("1h"), times[1]]
    changes = skyline.Stream(min="x", time="t", window=pd.Timedelta("1h")).push(frame)
    pd.testing.assert_frame_equal(changes[["t", "x"]], frame.iloc[[0, 0, 1]])
    assert changes["_at"].tolist() == expected and changes["_at"].dt.tz == times.tz
    for data in [pl.from_pandas(frame), pa.table(frame.reset_index(drop=True))]:
        changes = skyline.Stream(min="x", time="t", window="1h").push(data)
        assert pa.table(changes).to_pandas()["_at"].dt.hour.tolist() == [9, 10, 11]


def test_a_failed_push_changes_nothing():
    live = skyline.Stream(min="x", time="t")
    with pytest.raises(skyline.DataError):
        live.push([{"x": None, "t": 1}])
    live.push(pa.table({"x": [5.0], "t": [1], "note": ["a"]}))
    count = 70_000
    for frame, error in [
        (
            pa.table(
                {"x": [0.0] * count + [None], "t": [9] * (count + 1), "note": ["b"] * (count + 1)}
            ),
            skyline.DataError,
        ),
        (pa.table({"x": [0.0], "t": [9], "note": [[1]]}), TypeError),
        (pa.table({"x": [0.0], "t": [9]}), skyline.DataError),
        ([{"x": 0.0, "t": 9, "note": "b"}], TypeError),
    ]:
        with pytest.raises(error):
            live.push(frame)
    changes = live.push(pa.table({"x": [4.0], "t": [2], "note": ["c"]}))
    assert changes.select(["_row", "note"]).to_pydict() == {"_row": [1, 2], "note": ["a", "c"]}


@pytest.mark.parametrize(
    "wrap",
    [
        np.asarray,
        lambda it: pd.DataFrame(it, copy=False),
        lambda it: pl.DataFrame({"0": it[:, 0], "1": it[:, 1]}),
    ],
)
def test_a_buffer_can_be_reused_for_a_long_stream(wrap):
    rows, buffer = np.random.default_rng(2).random((600_000, 2)), np.zeros((50_000, 2), order="F")
    live = skyline.Stream(min=[0, 1], window=400_000)
    for start in range(0, len(rows), len(buffer)):
        buffer[:] = rows[start : start + len(buffer)]
        live.push(wrap(buffer))
    assert np.array_equal(np.asarray(live.front()), skyline.front(rows[-400_000:]))
    assert len(pickle.dumps(live)) < rows.nbytes / 10


def test_a_reverse_skyline_follows_keys():
    live = skyline.Stream(reverse={0: 0}, key=1)
    live.push([[3, "a"], [4, "b"]])
    assert live.front() == [] and live.remove("b") == [[2, 1, "promoted", 1, 3, "a"]]


def test_what_a_stream_cannot_do_is_refused_at_once():
    for action, error, message in [
        (lambda: skyline.Stream(min="x", top=3), TypeError, "top="),
        (lambda: skyline.Stream(min="x", window="1h"), skyline.QueryError, "time="),
        (lambda: skyline.Stream(min="x").advance(1), skyline.QueryError, "time="),
        (lambda: skyline.Stream(min="x").remove([1]), skyline.QueryError, "key="),
        (lambda: skyline.Stream(min="x").push([{"x": 1, "_at": 1}]), skyline.QueryError, "rename"),
    ]:
        with pytest.raises(error, match=message):
            action()


def test_a_stream_that_was_pickled_in_layout_1_goes_on():
    """The pickled stream had `min="x", key="id", time="t", window="10s", lateness="2s"`, and was
    pushed `t, id, x` = `1, "a", 1`, `2, "b", 2` and `5, "c", 3`.
    """
    live = pickle.loads(Path(__file__).with_name("stream-1.pickle").read_bytes())
    assert live.front() == [{"t": 1, "id": "a", "x": 1}]
    expected = [(11, "expired", 1), (11, "promoted", 2), (12, "expired", 2), (12, "promoted", 3)]
    assert reasons(live.advance(14)) == expected


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_type_may_widen_only_if_no_value_changes(make):
    live = skyline.Stream(min="x", by="x")
    live.push(make({"x": [1], "id": [2**60 + 1]}))
    with pytest.raises(TypeError):
        live.push(make({"x": [2], "id": [1.5]}))
    live.push(make({"x": [2.5], "id": [2]}))
    live.push(make({"x": [3], "id": [3]}))
    found = pa.table(live.front()).select(["x", "id"]).to_pydict()
    assert found == {"x": [1, 2.5, 3], "id": [2**60 + 1, 2, 3]}


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_a_column_of_nulls_takes_the_first_type_that_it_meets(make):
    live = skyline.Stream(min="x")
    live.push(make({"x": [3], "note": [None]}))
    live.push(make({"x": [2], "note": [1]}))
    for note in ["text", [1]]:
        with pytest.raises(TypeError):
            live.push(make({"x": [1], "note": [note]}))
    assert pa.table(live.front()).to_pydict() == {"x": [2], "note": [1]}


@pytest.mark.parametrize("make", [lambda it: it, pa.Table.from_pandas])
def test_categories_add_up_from_frame_to_frame(make):
    live, names = skyline.Stream(min="x"), [f"c{number}" for number in range(300)]
    for start in range(0, 300, 100):
        live.push(make(pd.DataFrame({"x": 1, "g": pd.Categorical(names[start : start + 100])})))
    found = pa.table(live.front()).to_pandas()["g"]
    assert found.dtype == "category" and found.tolist() == names


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [1], "id": np.float32([0.1])}),
        pl.DataFrame({"x": [1], "id": np.array([1_600_000_000_000_000_001], "M8[ns]")}),
        pa.table({"x": [1], "id": [b"ab"]}),
        [{"x": 1, "id": b"ab"}],
    ],
)
def test_a_streams_own_rows_remove_themselves(frame):
    live = skyline.Stream(min="x", key="id")
    live.push(frame)
    assert len(live.remove(live.front())) == 1 and len(live) == 0


@pytest.mark.parametrize("make", [lambda it: it, pa.Table.from_pandas])
def test_an_order_cannot_change_between_frames(make):
    def frame(order):
        return make(pd.DataFrame({"cut": pd.Categorical(["good"], order, ordered=True)}))

    live = skyline.Stream(max="cut")
    live.push(frame(["fair", "good", "ideal"]))
    live.push(frame(["fair", "good"]))
    with pytest.raises(skyline.DataError, match="'cut' had the order"):
        live.push(frame(["good", "fair"]))


def test_a_later_dict_may_leave_out_a_missing_value():
    live = skyline.Stream(min=["x", "y"], missing="skip")
    live.push([{"x": 2, "y": 2}])
    assert live.push([{"x": 1}]) == [] and live.front() == [{"x": 2, "y": 2}]


def test_editing_an_answer_leaves_the_stream_alone():
    live = skyline.Stream(min="x")
    live.push(pd.DataFrame({"x": [1.0]})[:0])
    live.front().insert(0, "note", [])
    assert list(live.push(pd.DataFrame({"x": [1.0]})).columns)[4:] == ["x"]
    live = skyline.Stream(min="x")
    live.push([{"x": 1}])
    live.front()[0]["x"] = 9
    assert live.front() == [{"x": 1}]


@pytest.mark.parametrize("unlike", [[[0, 0, 3]], [{"0": 0, "1": 0}]])
def test_rows_unlike_the_earlier_ones_change_nothing(unlike):
    live = skyline.Stream()
    live.push([[1, 2]])
    with pytest.raises((skyline.DataError, TypeError)):
        live.push(unlike)
    assert live.front() == [[1, 2]]


def test_the_flags_and_attributes_of_frames_do_not_keep_them_apart():
    live = skyline.Stream(min="a")
    for _ in range(2):
        frame = pd.DataFrame({"a": [1]}).set_flags(allows_duplicate_labels=False)
        frame.attrs["weights"] = np.zeros(2)
        live.push(frame)
    assert live.front()["a"].tolist() == [1, 1]


def test_an_order_that_the_first_frame_lacked_is_refused():
    live = skyline.Stream(min="c")
    live.push(pd.DataFrame({"c": []}))
    with pytest.raises(skyline.DataError, match="same order"):
        live.push(pd.DataFrame({"c": pd.Categorical(["10", "1"], ["10", "1"], ordered=True)}))


def test_advancing_to_the_time_of_a_held_row_expires_older_ones():
    live = skyline.Stream(min="a", time="t", window="5s", lateness="3s")
    live.push([{"t": 0, "a": 1}, {"t": 100, "a": 2}])
    live.advance(100)
    assert live.front() == []
