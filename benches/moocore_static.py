"""Times moocore's static skyline for the benchmark runner.

Takes the number of columns as its argument, and rows of native-endian float64 on standard
input. Prints the seconds taken, and then the positions of the rows on the skyline.
"""

import sys
import time

import moocore
import numpy as np


def main() -> None:
    rows = np.frombuffer(sys.stdin.buffer.read(), dtype=np.float64)
    rows = rows.reshape(-1, int(sys.argv[1])).copy()
    began = time.perf_counter()
    on_skyline = moocore.is_nondominated(rows, keep_weakly=True)
    print(time.perf_counter() - began, *np.flatnonzero(on_skyline))


if __name__ == "__main__":
    main()
