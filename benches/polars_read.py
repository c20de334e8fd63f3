"""Times Polars reading a file, or has it write one, for the benchmark runner.

`read FILE` prints the seconds that reading it takes, and the number of rows.
`convert CSV PARQUET` saves a CSV file as Parquet, with Polars' defaults.
"""

import sys
import time

import polars as pl


def time_reading(path: str) -> tuple[float, int]:
    read = pl.read_parquet if path.endswith(".parquet") else pl.read_csv
    began = time.perf_counter()
    frame = read(path)
    return time.perf_counter() - began, frame.height


def main() -> None:
    match sys.argv[1:]:
        case ["read", path]:
            print(*time_reading(path))
        case ["convert", source, target]:
            pl.read_csv(source).write_parquet(target)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
