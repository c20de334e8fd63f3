"""Times the ordinary questions on a frame of a million rows, beside the nearest thing that Polars does.

Needs this package, Polars and pandas. Prints a table in Markdown.
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

import numpy as np
import polars as pl
import skyline

ROWS = 1_000_000
COMPARED = ["a", "b", "c"]
#: A call is repeated for this many seconds, and its best time counts.
REPEATED_FOR = 0.5


def seconds(work: Callable[[], Any]) -> float:
    best, deadline = float("inf"), time.perf_counter() + REPEATED_FOR
    while (began := time.perf_counter()) < deadline:
        work()
        best = min(best, time.perf_counter() - began)
    return best


def time_questions(random: np.random.Generator) -> None:
    numbers = pl.DataFrame({name: random.random(ROWS) for name in [*COMPARED, "d"]})
    labels = np.array([f"group {number}" for number in range(100)])
    by_label = numbers.with_columns(d=labels[random.integers(0, 100, ROWS)])
    by_number = numbers.with_columns(d=random.integers(0, 100_000, ROWS))
    dated = numbers.with_columns((pl.col("c") * 3e13).cast(pl.Int64).cast(pl.Datetime))
    with_nulls = numbers.with_columns(pl.when(pl.col("d") > 0.01).then("a"))

    def keep_half(_: pl.DataFrame) -> Any:
        return numbers.filter(pl.col("d") < 0.5)

    def least_of_groups(frame: pl.DataFrame) -> Any:
        return frame.group_by("d").agg(pl.col(COMPARED).min())

    questions: list[tuple[str, pl.DataFrame, Any, Callable[[pl.DataFrame], Any]]] = [
        ("100 groups of text", by_label, {"by": "d"}, least_of_groups),
        ("100,000 groups of integers", by_number, {"by": "d"}, least_of_groups),
        ("a filter that keeps half", numbers, {"where": "d<0.5"}, keep_half),
        ("`top=10`", numbers, {"top": 10}, keep_half),
        ("a column of dates", dated, {}, keep_half),
        ("1% of nulls", with_nulls, {"missing": "skip"}, keep_half),
    ]
    print("| Question | Polars itself, ms | Ours from Polars | Ours from pandas |")
    print("|---|---|---|---|")
    speeds = []
    for name, frame, query, nearest in questions:
        theirs = seconds(partial(nearest, frame))
        ours = [
            seconds(partial(skyline.front, it, min=COMPARED, threads=1, **query))
            for it in (frame, frame.to_pandas())
        ]
        cells = [f"{own * 1e3:.1f} ({theirs / own:.2f}x)" for own in ours]
        print(f"| {name} | {theirs * 1e3:.1f} | {' | '.join(cells)} |")
        speeds += [theirs / own for own in ours]
    print(
        f"\nOur speed to Polars', geometric mean: {statistics.geometric_mean(speeds):.2f}x"
    )


def time_single_pushes(random: np.random.Generator) -> None:
    rows = random.random((20_000, 1, 3))

    def push_all() -> None:
        live = skyline.Stream(window=1000)
        for row in rows:
            live.push(row)

    print(
        f"A push of one row of an array: {seconds(push_all) / len(rows) * 1e6:.1f} µs"
    )


if __name__ == "__main__":
    time_questions(np.random.default_rng(1))
    time_single_pushes(np.random.default_rng(1))
