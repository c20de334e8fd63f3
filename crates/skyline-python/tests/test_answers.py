"""Every function against its definition, on every kind of data."""

import xml.etree.ElementTree as ET
from pathlib import Path

import definitions as by_definition
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skyline
from definitions import KINDS, QUERY, SCOPES, feeds
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays


@pytest.mark.parametrize("kind", KINDS)
@given(feeds(), st.sampled_from(SCOPES))
def test_answers_follow_their_definitions(kind, rows, scope):
    (make, as_dicts), query = KINDS[kind], QUERY | scope[0]
    data, live = make(rows), by_definition.live(rows, scope[1])
    best, ranks = by_definition.front(live), by_definition.ranks(live)

    found = skyline.front(data, **query)
    assert type(found) is type(data) and as_dicts(found) == best
    assert skyline.mask(data, **query).tolist() == [row in best for row in rows]
    assert skyline.rank(data, **query).tolist() == [ranks.get(row["n"], 0) for row in rows]
    shallow = [row for row in live if ranks[row["n"]] <= 2]
    assert as_dicts(skyline.front(data, layers=2, **query)) == shallow
    for row in live[-1:]:
        beating = [other for other in best if by_definition.beats(other, row)]
        assert as_dicts(skyline.why(data, row["n"], **query)) == beating
        assert as_dicts(skyline.why(data, {"id": row["id"], "n": row["n"]}, **query)) == beating

    def cells(group):
        own = [row for row in live if row["g"] == group]
        return len({(a, b) for row in own for a in range(row["a"], 5) for b in range(row["b"] + 1)})

    volumes = skyline.hypervolume(data, reference={"a": 5, "b": -1}, **query)
    assert volumes == {row["g"]: cells(row["g"]) for row in live}


@given(
    arrays(
        float,
        st.tuples(st.integers(0, 30), st.integers(1, 5)),
        elements=st.sampled_from([-np.inf, -0.0, 0, 1, 2, np.inf]),
    ),
    st.booleans(),
)
def test_arrays_of_any_layout_give_the_same_mask(rows, has_max):
    keys = rows * np.where(np.arange(rows.shape[1]) < has_max, -1, 1)
    expected = [not ((keys <= key).all(1) & (keys < key).any(1)).any() for key in keys]
    query = {"max": 0, "min": range(1, rows.shape[1])} if has_max else {}
    frozen = rows.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + rows.tobytes(), offset=1).reshape(rows.shape)
    strided, swapped = np.repeat(rows, 2, axis=1)[:, ::2], rows.astype(">f8")
    for data in [
        rows,
        frozen,
        unaligned,
        strided,
        swapped,
        np.asfortranarray(rows),
        rows.astype("f4"),
        rows.tolist(),
    ]:
        assert skyline.mask(data, **query).tolist() == expected
        assert (skyline.rank(data, **query) == 1).tolist() == expected
    assert skyline.mask(rows[::-1], **query).tolist() == expected[::-1]


def test_rows_beyond_one_block_keep_their_positions():
    rows = np.random.default_rng(1).integers(0, 300, (150_000, 3))
    assert (skyline.mask(rows) == skyline.mask(rows.astype(float))).all()
    assert (skyline.rank(rows) == skyline.rank(rows.astype(float))).all()
    rows = rows.astype(float)
    rows[140_000, 1] = np.nan
    with pytest.raises(skyline.DataError, match='row 140000, column "1"'):
        skyline.mask(rows)


def test_choices_have_the_meanings_of_the_flags():
    rows = [[0, 100], [4, 40], [4, 40], [5, 30], [10, 0], [11, 1]]
    assert skyline.front(rows, top=1) == [[4, 40]]
    assert skyline.rank(rows, top=5, distinct=True).tolist() == [1, 1, 0, 1, 1, 2]
    assert skyline.front(rows, tolerance={0: 10}) == [[5, 30], [10, 0]]
    assert skyline.front(rows, near={0: 6}) == [[5, 30]]
    assert skyline.front(rows, reverse={0: 10, 1: 0}, algo="naive", window=2) == [[10, 0], [11, 1]]
    assert skyline.front([[1, "x"], [2, "x"], [3, "y"]], by=1) == [[1, "x"], [3, "y"]]
    seats = [{"seat": seat} for seat in ["middle", "aisle", "window"]]
    chains = [["window", "middle"], ["aisle", "middle"]]
    assert skyline.front(seats, prefer={"seat": chains}) == seats[1:]


def test_crowding_is_within_each_group_and_rank():
    rows = [[0, 8, 1], [2, 4, 1], [4, 2, 1], [8, 0, 1], [9, 9, 1], [3, 3, 2], [None, 0, 1]]
    expected = [np.inf, 1.25, 1.25, np.inf, np.inf, np.inf, 0]
    assert skyline.crowding(rows, by=2, missing="skip").tolist() == expected


def test_a_reference_goes_by_name_or_in_the_order_of_the_data():
    rows = [{"up": 3, "down": 1}]
    for reference in [{"down": 5, "up": 0}, [0, 5], np.array([0.0, 5.0])]:
        assert skyline.hypervolume(rows, max="up", min="down", reference=reference) == 12
    assert skyline.hypervolume([[1, 2]], reference=4) == 6
    with pytest.warns(UserWarning, match="0=11.0, 1=11.0"):
        assert skyline.hypervolume([[0, 10], [10, 0]]) == 21


@pytest.mark.parametrize("kind", KINDS)
def test_a_plot_names_its_rows_and_saves(kind, tmp_path):
    rows = [dict.fromkeys(by_definition.COLUMNS, n + 1) | {"id": 700 + n} for n in range(2)]
    picture = skyline.plot(KINDS[kind][0](rows), min=["a", "b"], label="id", log="a")
    with pytest.raises(ValueError, match="SVG"):
        picture.save(tmp_path / "p.png")
    picture.save(tmp_path / "p.svg")
    texts = [element.text or "" for element in ET.parse(tmp_path / "p.svg").iter()]
    assert "700" in texts and "701" not in texts and any("id: 701" in text for text in texts)
    assert picture._repr_svg_() == picture.svg


@pytest.mark.parametrize("kind", ["pandas", "polars", "table", "fortran"])
def test_columns_of_floats_give_the_mask_of_their_rows(kind):
    ties = np.random.default_rng(3).integers(0, 200, (100_000, 3))
    large_skyline = np.column_stack([ties[:, :2], ties[:, :2].sum(1) // 2 + ties[:, 2] % 3])
    make = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "table": pa.table}.get(kind)
    for rows in [ties, large_skyline, ties[:100]]:
        floats = np.asfortranarray(rows, float)
        data = make({str(column): floats[:, column] for column in range(3)}) if make else floats
        assert (
            skyline.mask(data, min=[0, 1], max=2) == skyline.mask(rows, min=[0, 1], max=2)
        ).all()


def test_a_reference_that_no_row_beats_gets_a_warning():
    with pytest.warns(UserWarning, match="no row is better"):
        assert skyline.hypervolume([[1, 3]], reference=[4, 2]) == 0


def test_the_version_is_the_workspaces():
    manifest = (Path(__file__).parents[3] / "Cargo.toml").read_text(encoding="utf-8")
    assert f'\nversion = "{skyline.__version__}"\n' in manifest
