"""Times moocore for the benchmark runner.

Takes a question and the number of columns as its arguments, and rows of native-endian float64 on
standard input. Prints the seconds taken, and then the answer:

- skyline: the positions of the rows on the skyline;
- ranks: each row's rank, from 1;
- hypervolume: that of the other rows, with the first as the reference.
"""

import sys
import time

import moocore
import numpy as np


def main() -> None:
    question, width = sys.argv[1], int(sys.argv[2])
    rows = np.frombuffer(sys.stdin.buffer.read(), dtype=np.float64)
    rows = rows.reshape(-1, width).copy()
    began = time.perf_counter()
    if question == "skyline":
        on_skyline = moocore.is_nondominated(rows, keep_weakly=True)
        print(time.perf_counter() - began, *np.flatnonzero(on_skyline))
    elif question == "ranks":
        ranks = moocore.pareto_rank(rows)
        print(time.perf_counter() - began, *(ranks - ranks.min() + 1))
    else:
        volume = moocore.hypervolume(rows[1:], ref=rows[0])
        print(time.perf_counter() - began, volume)


if __name__ == "__main__":
    main()
