"""Spark, with executors in processes of their own."""

import os

import psutil
import pytest
import skyline
from flights import FLIGHTS, PLAIN, QUERIES, in_memory
from pyspark.errors import PythonException


@pytest.fixture(scope="module")
def flights(spark):
    """The flights in order, in ten partitions."""
    rows = spark.createDataFrame(FLIGHTS.to_arrow())
    return rows.repartitionByRange(10, "n").sortWithinPartitions("n").cache()


def positions(frame):
    return sorted(frame.select("n").toArrow()["n"].to_pylist())


def test_quickly(flights):
    found = skyline.front(flights, **QUERIES[0])
    assert found.schema == flights.schema and positions(found) == in_memory(QUERIES[0])


@pytest.mark.filterwarnings("ignore:no row is feasible")
@pytest.mark.parametrize("query", QUERIES[1:])
def test_spark_gives_the_answer_of_memory(flights, query):
    assert positions(skyline.front(flights, **query)) == in_memory(query)


def test_nothing_later_in_a_plan_is_pushed_below_the_skyline(flights):
    best, found = skyline.front(FLIGHTS, **PLAIN), skyline.front(flights, **PLAIN)
    slow = best.filter(best["air_time"] > 200, best["arr_delay"] > -65)["n"].to_list()
    assert positions(found.where("air_time > 200 and arr_delay > -65")) == slow
    assert positions(found.limit(3)) == best["n"][:3].to_list() and found.count() == len(best)


def test_empty_partitions_and_bad_values_behave_as_in_memory(flights):
    late = skyline.front(FLIGHTS[5000:], **PLAIN)["n"].to_list()
    assert positions(skyline.front(flights.where("n >= 5000"), **PLAIN)) == late
    assert positions(skyline.front(flights.where("n < 0"), **PLAIN)) == []
    with pytest.raises(
        PythonException, match='in partition 0, row 22, column "arr_delay": the field is a missing'
    ):
        skyline.front(flights.where("n < 23"), min="arr_delay").collect()
    with pytest.raises(skyline.QueryError, match="window="):
        skyline.front(flights, window=5, **PLAIN)


def test_names_may_have_dots_and_come_twice(spark):
    names = ["id", "sepal.length", "a `b`", "id"]
    rows = spark.createDataFrame([(1, 2, 3, 7), (2, 1, 4, 8), (3, 2, 4, 9)]).toDF(*names)
    found = skyline.front(rows, min=names[1:3])
    assert found.columns == names and sorted(map(tuple, found.collect())) == [
        (1, 2, 3, 7),
        (2, 1, 4, 8),
    ]


def test_the_answer_outlives_an_executor(spark, tmp_path):
    FLIGHTS.write_parquet(tmp_path / "flights.parquet")
    rows = (
        spark.read.parquet(str(tmp_path / "flights.parquet"))
        .repartitionByRange(10, "n")
        .sortWithinPartitions("n")
    )
    mark = tmp_path / "killed"

    def kill_own_executor_once(batches):
        for batch in batches:
            if batch["n"][-1].as_py() > 5000 and not mark.exists():
                java = next(
                    it for it in psutil.Process().parents() if "Executor" in " ".join(it.cmdline())
                )
                mark.write_text(str(java.pid))
                java.kill()
                os._exit(1)
            yield batch

    found = skyline.front(rows.mapInArrow(kill_own_executor_once, rows.schema), **QUERIES[4])
    assert positions(found) == in_memory(QUERIES[4])
    assert not psutil.pid_exists(int(mark.read_text()))
