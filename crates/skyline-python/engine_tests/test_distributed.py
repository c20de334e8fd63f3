"""Dask, with workers in processes of their own."""

import os
import signal

import dask.dataframe as dd
import pytest
import skyline
from distributed import Client
from flights import FLIGHTS, QUERIES, in_memory


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as own:
        yield own


@pytest.mark.usefixtures("client")
def test_the_answer_outlives_a_worker(tmp_path):
    flights, mark = dd.from_pandas(FLIGHTS.to_pandas(), npartitions=20), tmp_path / "killed"

    def kill_own_worker_once(part):
        if part["n"].iloc[-1] > 3000 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    found = skyline.front(flights.map_partitions(kill_own_worker_once, meta=flights), **QUERIES[4])
    assert found.compute()["n"].tolist() == in_memory(QUERIES[4]) and mark.exists()


@pytest.mark.usefixtures("client")
def test_a_bad_value_reaches_the_caller_with_its_place():
    with pytest.raises(skyline.DataError, match="in partition 0, row 22") as error:
        skyline.front(
            dd.from_pandas(FLIGHTS[:500].to_pandas(), npartitions=1), min="arr_delay"
        ).compute()
    assert (error.value.row, error.value.column) == (22, "arr_delay")
