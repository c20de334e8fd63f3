"""A Polars `LazyFrame`."""

from typing import Any

import polars as pl

from skyline._engines.split import Split
from skyline._query import Query
from skyline._tables import table_of


def front(frame: Any, query: Query) -> Any:
    """To the rest of a plan the skyline is a source, so nothing later is pushed below it."""
    if not hasattr(frame, "collect_batches"):
        raise TypeError(
            "this Polars cannot hand a LazyFrame over in batches; upgrade it to 1.34, or call collect() first"
        )
    schema = frame.collect_schema()
    empty = table_of(pl.DataFrame(schema=schema))
    split = Split(query, empty)

    def answer() -> Any:
        batches = frame.collect_batches(engine="streaming")
        return split.answer(map(table_of, batches), empty).table.data

    return pl.defer(answer, schema=schema)
