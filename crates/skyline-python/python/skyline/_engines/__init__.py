"""Data that another engine holds, and hands over in parts. No engine is imported before its data shows up."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

from skyline._query import Query
from skyline._tables import is_instance

#: The module and the name of each kind of data, and the module of its adapter.
_KINDS = [
    ("polars", "LazyFrame", "polars"),
    ("duckdb", "DuckDBPyRelation", "arrow"),
    ("pyarrow", "RecordBatchReader", "arrow"),
    ("pyarrow.dataset", "Dataset", "arrow"),
    ("pyarrow.dataset", "Scanner", "arrow"),
    ("dask.dataframe", "DataFrame", "dask"),
    ("pyspark.sql", "DataFrame", "spark"),
    ("pyspark.sql.connect.dataframe", "DataFrame", "spark"),
]

Adapter = Callable[[Any, Query], Any]

#: What is known of each type so far, since an optimiser calls `front` on small arrays very often.
_ADAPTERS: dict[type, Adapter | None] = {}


def adapter_of(data: Any) -> Adapter | None:
    """The function that stands for `front` on this data, unless the data is in memory."""
    if type(data) not in _ADAPTERS:
        name = next(
            (name for module, kind, name in _KINDS if is_instance(data, module, kind)), None
        )
        # Without pyarrow, Polars can still load a DuckDB relation whole.
        is_usable = name is not None and (name != "arrow" or importlib.util.find_spec("pyarrow"))
        _ADAPTERS[type(data)] = (
            importlib.import_module(f"{__name__}.{name}").front if is_usable else None
        )
    return _ADAPTERS[type(data)]
