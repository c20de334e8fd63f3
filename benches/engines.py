"""Times `skyline.front` on each engine, beside that engine handing the same columns to a function that does nothing.

Usage: python3 benches/engines.py FOLDER [ROWS [ENGINE...]]

FOLDER gets the Parquet files, unless it has them. Each run is a process of its own, whose peak memory Linux gives.
"""

import collections
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import skyline

COLUMNS = ["a1", "a2", "a3", "a4"]
FILE_ROWS = 5_000_000
RUNS = 3

#: An engine's data, its way to hand that to a function that does nothing, and its way to compute a front.
Setup = tuple[Any, Callable[[], Any], Callable[[Any], Any]]


def drain(batches: Any) -> None:
    collections.deque(batches, maxlen=0)


def of_polars(folder: Path, columns: list[str]) -> Setup:
    import polars as pl

    frame = pl.scan_parquet(folder).select(columns)
    return frame, lambda: drain(frame.collect_batches()), pl.LazyFrame.collect


def of_duckdb(folder: Path, columns: list[str]) -> Setup:
    import duckdb

    relation = duckdb.read_parquet(f"{folder}/*.parquet").select(*columns)
    return relation, lambda: drain(relation.to_arrow_reader(122_880)), len


def of_pyarrow(folder: Path, columns: list[str]) -> Setup:
    import pyarrow as pa
    import pyarrow.dataset as ds

    schema = ds.dataset(folder).schema
    data = ds.dataset(folder, schema=pa.schema(schema.field(name) for name in columns))
    return data, lambda: drain(data.to_batches()), len


def of_dask(folder: Path, columns: list[str]) -> Setup:
    import dask.dataframe as dd

    frame = dd.read_parquet(folder, columns=columns)
    nothing = frame.map_partitions(lambda part: part.iloc[:0].copy(), meta=frame)
    return frame, nothing.compute, lambda it: it.compute()


def of_spark(folder: Path, columns: list[str]) -> Setup:
    from pyspark.sql import SparkSession

    def nothing(batches: Iterator[Any]) -> Iterator[Any]:
        drain(batches)
        yield from ()

    settings: dict[str, Any] = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
    }
    frame = (
        SparkSession.builder.config(map=settings)
        .getOrCreate()
        .read.parquet(str(folder))
        .select(columns)
    )
    # The first query starts the Python workers, and warms the JVM.
    skyline.front(frame.limit(1_000_000), min=COLUMNS).collect()
    return (
        frame,
        frame.mapInArrow(nothing, frame.schema).collect,
        lambda it: it.collect(),
    )


ENGINES = {
    "polars": of_polars,
    "duckdb": of_duckdb,
    "pyarrow": of_pyarrow,
    "dask": of_dask,
    "spark": of_spark,
}


def write(folder: Path, rows: int) -> None:
    import polars as pl

    folder.mkdir(parents=True)
    for number in range(rows // FILE_ROWS):
        random = np.random.default_rng(number)
        columns = {name: random.random(FILE_ROWS) for name in COLUMNS}
        frame = pl.DataFrame(columns).with_columns(
            g=random.integers(1000, size=FILE_ROWS)
        )
        frame.write_parquet(folder / f"{number:04}.parquet")


def measure(folder: Path, engine: str, job: str) -> None:
    by = ["g"] if job.endswith("groups") else []
    data, nothing, compute = ENGINES[engine](folder, COLUMNS + by)
    began = time.perf_counter()
    if job.startswith("nothing"):
        nothing()
    else:
        compute(skyline.front(data, min=COLUMNS, by=by))
    took = time.perf_counter() - began
    # The peak of `getrusage` would start from that of the parent.
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(took, int(peak) * 1024 / 1e6)


def compare(folder: Path, engine: str, kind: str) -> None:
    def run(job: str) -> list[float]:
        command = [
            sys.executable,
            __file__,
            "--measure",
            str(folder),
            engine,
            f"{job}-{kind}",
        ]
        output = subprocess.run(
            command, check=True, capture_output=True, text=True
        ).stdout
        return [float(it) for it in output.split()[-2:]]

    runs = [run("nothing") + run("front") for _ in range(RUNS)]
    base, base_memory, own, memory = (
        statistics.median(it) for it in zip(*runs, strict=True)
    )
    print(
        f"{engine}, {kind}: {own:.1f} s and {memory:.0f} MB, against {base:.1f} s and {base_memory:.0f} MB: {own / base:.2f}x",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        measure(Path(sys.argv[2]), *sys.argv[3:])
    else:
        if not Path(sys.argv[1]).exists():
            write(
                Path(sys.argv[1]),
                int(sys.argv[2]) if len(sys.argv) > 2 else 200_000_000,
            )
        for name in sys.argv[3:] or ENGINES:
            for rows_kind in ("plain", "groups"):
                compare(Path(sys.argv[1]), name, rows_kind)
