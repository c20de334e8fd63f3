"""Times one Python package's answer, for the benchmark runner.

Takes the name of a task and its numbers as arguments, of which the first is the number of columns,
and rows of native-endian float64 on standard input. Prints the seconds taken, and then the answer.
Each task imports only its own package, and gets ready outside the timing.
"""

import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
#: The function to time, and a function that turns its result into the numbers to print.
Task = tuple[Callable[[], Any], Callable[[Any], Iterable[Any]]]

FRAME_ROWS = 65_536
#: A quick task is repeated for this many seconds, and its best time counts.
REPEATED_FOR = 0.2


def cut(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def positions(masks: list[Any]) -> Iterable[Any]:
    return np.flatnonzero(np.concatenate(masks))


def moocore_skyline(rows: Rows, call: int) -> Task:
    from moocore import is_nondominated

    calls = cut(rows, call)
    return lambda: [is_nondominated(it, keep_weakly=True) for it in calls], positions


def moocore_ranks(rows: Rows) -> Task:
    import moocore

    return lambda: moocore.pareto_rank(rows), lambda ranks: ranks - ranks.min() + 1


def moocore_hypervolume(rows: Rows) -> Task:
    """The first row is the reference point, and the others are the data."""
    import moocore

    return lambda: moocore.hypervolume(rows[1:], ref=rows[0]), lambda volume: [volume]


def paretoset_skyline(rows: Rows, call: int) -> Task:
    from paretoset import paretoset

    paretoset(rows[:100].copy(), distinct=False)  # Compile before the timing.
    calls = cut(rows, call)
    return lambda: [paretoset(it, distinct=False) for it in calls], positions


def mask_numpy(rows: Rows, call: int) -> Task:
    from skyline import mask

    # A small array never gets threads, so time the plain call that people would write.
    query: Any = {"threads": 1} if call > 1000 else {}
    calls = cut(rows, call)
    return lambda: [mask(it, **query) for it in calls], positions


def mask_polars(rows: Rows, call: int) -> Task:
    from polars import DataFrame
    from skyline import mask

    frames = [DataFrame(it, orient="row").rechunk() for it in cut(rows, call)]
    mask(frames[0].head(100), min=frames[0].columns)  # Import before the timing.
    return lambda: [mask(it, min=it.columns, threads=1) for it in frames], positions


def stream(rows: Rows, window: int) -> Task:
    """Pushes frames into a `Stream`. The answer is the row number of each change."""
    import polars
    import skyline

    frames = [polars.DataFrame(it, orient="row") for it in cut(rows, FRAME_ROWS)]

    # Import before the timing.
    skyline.mask(frames[0].head(100), min=frames[0].columns)

    def push_all() -> list[Any]:
        live = skyline.Stream(min=frames[0].columns, window=window, threads=1)
        return [live.push(frame) for frame in frames]

    return push_all, lambda changes: polars.concat(changes)["_row"]


def main() -> None:
    width, *numbers = map(int, sys.argv[2:])
    rows = (
        np.frombuffer(sys.stdin.buffer.read(), dtype=np.float64)
        .reshape(-1, width)
        .copy()
    )
    work, as_numbers = globals()[sys.argv[1]](rows, *numbers)
    best, deadline = float("inf"), time.perf_counter() + REPEATED_FOR
    while True:
        began = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - began)
        if time.perf_counter() > deadline:
            break
    print(best, *as_numbers(answer))


if __name__ == "__main__":
    main()
