"""The types of other libraries, told apart without importing those libraries."""

import sys
from functools import cache
from typing import Any, NamedTuple


def is_instance(data: Any, library: str, kind: str) -> bool:
    return _is_subclass(type(data), library, kind)


def _is_subclass(own: type, library: str, kind: str) -> bool:
    return issubclass(own, getattr(sys.modules.get(library), kind, ()))


class NotInMemory(NamedTuple):
    """A kind of data that another engine holds."""

    library: str
    kind: str
    #: The module of `_engines` that queries it.
    adapter: str
    #: What it is called, and the method that loads it. An Arrow stream needs none.
    loading: tuple[str, str] | None = None


_NOT_IN_MEMORY = [
    NotInMemory("polars", "LazyFrame", "polars", ("a LazyFrame", "collect")),
    NotInMemory("duckdb", "DuckDBPyRelation", "arrow"),
    NotInMemory("pyarrow", "RecordBatchReader", "arrow"),
    NotInMemory("pyarrow.dataset", "Dataset", "arrow", ("a dataset", "to_table")),
    NotInMemory("pyarrow.dataset", "Scanner", "arrow", ("a scanner", "to_table")),
    NotInMemory("dask.dataframe", "DataFrame", "dask", ("a Dask frame", "compute")),
    NotInMemory("pyspark.sql", "DataFrame", "spark", ("a Spark frame", "toArrow")),
]


def not_in_memory(data: object) -> NotInMemory | None:
    own: type = type(data)
    return _kind_of(own)


@cache
def _kind_of(own: type) -> NotInMemory | None:
    """The result is cached, since an optimiser calls `front` on small arrays very often."""
    return next((it for it in _NOT_IN_MEMORY if _is_subclass(own, it.library, it.kind)), None)
