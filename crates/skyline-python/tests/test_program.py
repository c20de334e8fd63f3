"""The program's Parquet, as pandas and Polars read it back. `cargo xtask test` names the program."""

import os
import subprocess

import pandas as pd
import polars as pl
import pytest

pytestmark = pytest.mark.skipif("SKYLINE" not in os.environ, reason="SKYLINE names no program")


def run(arguments):
    subprocess.run([os.environ["SKYLINE"], *arguments.split(), "-o", "out.parquet"], check=True)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_index_that_is_a_range_labels_no_other_rows():
    frame = pd.DataFrame({"cost": [3, 1, 2]}, index=pd.RangeIndex(10, 13))
    frame.to_parquet("range.parquet")
    run("watch range.parquet --min cost")
    assert pd.read_parquet("out.parquet").index.tolist() == [0, 1, 2]
    frame.to_parquet("labels.parquet", index=True)
    run("watch labels.parquet --min cost")
    assert pd.read_parquet("out.parquet").index.tolist() == [10, 10, 11]


def test_ranks_can_stand_beside_columns_with_integer_labels():
    pd.DataFrame([[1, 1], [2, 2]]).to_parquet("in.parquet")
    run("front in.parquet --min 0,1 --rank")
    assert pd.read_parquet("out.parquet")["_rank"].tolist() == [1, 2]


def test_a_later_files_categories_and_periods_keep_their_values():
    for name, unit, cost in [("a", "M", 2), ("b", "D", 1)]:
        shop = pl.Series([name], dtype=pl.Enum([name]))
        pl.DataFrame({"shop": shop, "cost": [cost]}).write_parquet(f"{name}.polars")
        when = pd.Period("2024-01-02", unit)
        pd.DataFrame({"when": [when], "cost": [cost]}).to_parquet(f"{name}.pandas")
    run("front a.polars b.polars --min cost")
    assert pl.read_parquet("out.parquet")["shop"].to_list() == ["b"]
    run("front a.pandas b.pandas --min cost")
    assert str(pd.read_parquet("out.parquet")["when"][0]) == "2024-01-02"
