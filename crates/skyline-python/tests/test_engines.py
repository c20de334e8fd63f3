"""Data that is not in memory: Polars, DuckDB, pyarrow and Dask. Spark is in `engine_tests`."""

import itertools

import dask
import dask.dataframe as dd
import definitions as by_definition
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
import skyline
from definitions import QUERY, feeds
from flights import FLIGHTS, PLAIN, QUERIES, in_memory
from hypothesis import given, settings
from hypothesis import strategies as st
from skyline._engines import split

pytestmark = pytest.mark.filterwarnings("ignore:no row is feasible")


def cut(frame, parts):
    """A frame in parts, of which the first and one in the middle are empty."""
    ends = [0, *(len(frame) * at // parts for at in range(parts + 1))]
    ends.insert(len(ends) // 2, ends[len(ends) // 2])
    return [frame[start:end] for start, end in itertools.pairwise(ends)]


def reader(parts):
    batches = [batch for part in parts for batch in part.to_arrow().to_batches()]
    return pa.RecordBatchReader.from_batches(parts[0].to_arrow().schema, batches)


def dask_frame(parts):
    frames = [part.to_pandas() for part in parts]
    return dd.from_delayed(
        [dask.delayed(it) for it in frames], meta=frames[-1][:0], verify_meta=False
    )


#: For each engine: its data from some parts, the kind of its result, and that result's column `n`.
ENGINES = {
    "polars": (
        lambda it: pl.concat([part.lazy() for part in it]),
        pl.LazyFrame,
        lambda it: it.collect()["n"].to_list(),
    ),
    "duckdb": (
        lambda it: duckdb.connect().from_arrow(reader(it)),
        pa.Table,
        lambda it: it["n"].to_pylist(),
    ),
    "reader": (reader, pa.Table, lambda it: it["n"].to_pylist()),
    "dataset": (
        lambda it: ds.dataset([part.to_arrow() for part in it]),
        pa.Table,
        lambda it: it["n"].to_pylist(),
    ),
    "dask": (dask_frame, dd.DataFrame, lambda it: it.compute(scheduler="sync")["n"].tolist()),
}


@pytest.fixture(autouse=True)
def _let_rows_go_often(monkeypatch):
    monkeypatch.setattr(split, "_RECENT_BYTES", 100)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("query", QUERIES)
def test_each_engine_gives_the_answer_of_memory(engine, query):
    make, kind, positions = ENGINES[engine]
    found = skyline.front(make(cut(FLIGHTS, 9)), **query)
    assert isinstance(found, kind) and positions(found) == in_memory(query)


@pytest.mark.parametrize("engine", ["reader", "dask"])
@settings(max_examples=20)
@given(feeds(), st.integers(1, 12), st.integers(1, 3))
def test_any_parts_of_tie_heavy_rows_give_the_ranks_of_the_whole(engine, rows, parts, layers):
    (make, _, positions), ranks = ENGINES[engine], by_definition.ranks(rows)
    frame = by_definition.KINDS["polars"][0](rows)
    found = skyline.front(make(cut(frame, parts)), layers=layers, **QUERY)
    assert positions(found) == sorted(n for n, rank in ranks.items() if rank <= layers)


def test_nothing_later_in_a_plan_is_pushed_below_the_skyline():
    best, parts = skyline.front(FLIGHTS, **PLAIN), cut(FLIGHTS, 9)
    slow = best.filter(pl.col("air_time") > 200, pl.col("arr_delay") > -65)["n"].to_list()
    lazy = skyline.front(ENGINES["polars"][0](parts), **PLAIN)
    assert (
        lazy.filter(pl.col("air_time") > 200, pl.col("arr_delay") > -65).collect()["n"].to_list()
        == slow
    )
    assert lazy.head(3).select("route").collect().equals(best.head(3).select("route"))
    assert (
        lazy.select(pl.len()).collect().item()
        == len(best)
        == len(lazy.join(lazy, on="n").collect())
    )

    tasks = skyline.front(dask_frame(parts), **PLAIN)
    assert (
        tasks[(tasks["air_time"] > 200) & (tasks["arr_delay"] > -65)]["n"].compute().tolist()
        == slow
    )
    assert tasks[["route"]].head(3)["route"].tolist() == best["route"][:3].to_list() and len(
        tasks
    ) == len(best)


def test_nothing_is_read_before_it_is_asked_for():
    def fail(*_):
        raise RuntimeError("read")

    lazy = pl.defer(fail, schema={"a": pl.Int64})
    tasks = dd.from_delayed([dask.delayed(fail)()], meta={"a": "int64"})
    for found, compute in [
        (skyline.front(lazy, min="a"), "collect"),
        (skyline.front(tasks, min="a"), "compute"),
    ]:
        with pytest.raises(Exception, match="read"):
            getattr(found, compute)()


@pytest.mark.parametrize("by", [None, "route"])
def test_no_task_of_dask_merges_many_partitions(by):
    found = skyline.front(dask_frame(cut(FLIGHTS[:400], 40)), by=by, **PLAIN)
    graph = found.optimize(fuse=False).__dask_graph__()
    inputs = {name: len(dask.core.get_dependencies(graph, name)) for name in graph}
    merges = [
        count for name, count in inputs.items() if "merged" in str(name) or "of_shard" in str(name)
    ]
    assert len(merges) > 5 and max(merges) <= split.FAN_IN and (found.npartitions > 1) == bool(by)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bad_value_and_a_bad_query_are_errors_as_in_memory(engine):
    make, _, positions = ENGINES[engine]
    place = "in partition 3, row 7" if engine == "dask" else "row 22"
    with pytest.raises(
        skyline.DataError, match=f'{place}, column "arr_delay": the field is a missing value'
    ):
        positions(skyline.front(make(cut(FLIGHTS[:30], 2)), min="arr_delay"))
    for query, message in [
        ({"min": "delay"}, "no column is called"),
        ({"window": 10}, "window= needs all the rows in one order"),
        ({"key": "flight"}, "key= needs"),
        ({"top": 2, "tolerance": {"air_time": 5}}, "tolerance= with layers= or top="),
    ]:
        with pytest.raises(skyline.QueryError, match=message):
            skyline.front(make(cut(FLIGHTS[:9], 2)), **PLAIN | query)


def test_an_error_in_a_merge_names_no_wrong_row():
    frame = pl.DataFrame({"t": [0, 1, 2, 2**53 + 4, 2**53 + 5, 3], "y": [1, 5, 6, 0, -1, 9]})
    tasks = dask_frame([frame[:3], frame[3:5], frame[5:]])
    with pytest.raises(skyline.DataError, match='^between two partitions, column "t"') as error:
        skyline.front(tasks, min=["y", "t"]).compute(scheduler="sync")
    assert (error.value.row, error.value.column) == (None, "t")
    with pytest.raises(TypeError, match="only front takes a Dask frame, so call its compute"):
        skyline.mask(tasks, min="y")


def test_files_of_parquet_keep_their_types_and_orders(tmp_path):
    sizes = FLIGHTS.with_columns(pl.col("size").cast(pl.Enum(["small", "medium", "large"])))
    for number, part in enumerate(cut(sizes, 3)):
        part.write_parquet(tmp_path / f"{number}.parquet", row_group_size=500)
    query = PLAIN | {"max": "size", "by": "carrier"}
    assert (
        skyline.front(pl.scan_parquet(tmp_path), **query)
        .collect()
        .equals(skyline.front(sizes, **query))
    )
    relation = duckdb.read_parquet(f"{tmp_path}/*.parquet").select("n, arr_delay, air_time")
    for data in (
        relation,
        ds.dataset(tmp_path),
        ds.dataset(tmp_path).scanner(["n", *PLAIN["min"]]),
    ):
        assert skyline.front(data, **PLAIN)["n"].to_pylist() == in_memory(PLAIN)
    with pytest.raises(TypeError, match="only front takes a LazyFrame"):
        skyline.mask(sizes.lazy(), **PLAIN)
