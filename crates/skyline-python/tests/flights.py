"""The sample flights, and queries on them that every engine must answer as memory does."""

from pathlib import Path

import polars as pl
import skyline

#: `n` is the row's position, `late` a constraint, and `kind` a group that is spelled in several ways.
FLIGHTS = (
    pl.read_csv(Path(__file__).parents[3] / "data/flights.csv", try_parse_dates=True)
    .with_row_index("n")
    .with_columns(
        n=pl.col("n").cast(pl.Int64),
        late=pl.col("dep_delay") + 12,
        size=pl.col("flight").mod(3).replace_strict({0: "small", 1: "medium", 2: "large"}),
        kind=pl.col("flight").mod(4).replace_strict({0: None, 1: "", 2: "a", 3: " a "}),
    )
)

PLAIN = {"min": ["arr_delay", "air_time"], "missing": "skip"}

QUERIES = [
    PLAIN | more
    for more in [
        {"by": "route", "where": ["carrier!=UA", "dep_delay<30"], "layers": 2},
        {},
        {"by": ["kind", "carrier"], "missing": "worst", "distinct": True},
        {"top": 25, "max": "ts"},
        {"by": "carrier", "top": 3, "distinct": True},
        {"by": "carrier", "priority": {"arr_delay": "20%", "air_time": None}},
        {"by": "kind", "weights": {"air_time": 0.5}, "tolerance": {"air_time": 20}},
        {"by": "carrier", "violation": "late", "layers": 3},
        {"prefer": {"size": [["small", "large"], ["medium", "large"]]}, "near": {"dep_delay": 0}},
        {"where": "air_time<0", "by": "route"},
    ]
]


def in_memory(query):
    return skyline.front(FLIGHTS, **query)["n"].to_list()
