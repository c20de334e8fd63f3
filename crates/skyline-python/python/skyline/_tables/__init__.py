"""Each kind of data behind one interface. No library is imported before its data shows up."""

import importlib.util
import sys
from typing import Any

import numpy as np

from skyline._tables.array import ArrayTable
from skyline._tables.base import CHANGE_COLUMNS, Changes, Integers, Table
from skyline._tables.lists import ListTable
from skyline._tables.pandas import PandasTable
from skyline._tables.study import StudyTable

__all__ = ["CHANGE_COLUMNS", "Changes", "Integers", "Table", "is_instance", "table_of"]


def is_instance(data: Any, library: str, kind: str) -> bool:
    """Whether data is of a library's kind, without importing the library."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


#: Data that cannot be read as it is: its module and type, what it is called, and the method that loads it.
_NOT_IN_MEMORY = [
    ("polars", "LazyFrame", "a LazyFrame", "collect"),
    ("dask.dataframe", "DataFrame", "a Dask frame", "compute"),
    ("pyarrow.dataset", "Dataset", "a dataset", "to_table"),
    ("pyarrow.dataset", "Scanner", "a scanner", "to_table"),
]


def table_of(data: Any) -> Table:
    if isinstance(data, np.ndarray):
        return ArrayTable(data)
    if isinstance(data, list | tuple):
        if data and is_instance(data[0], "optuna.trial", "FrozenTrial"):
            raise TypeError(
                "trials do not know their directions; pass their study, or each trial's values"
            )
        return ListTable(data)
    if is_instance(data, "pandas", "DataFrame"):
        return PandasTable(data)
    if is_instance(data, "polars", "DataFrame"):
        from skyline._tables.frame import FrameTable

        return FrameTable(data)
    if is_instance(data, "pyarrow", "Table") or is_instance(data, "pyarrow", "RecordBatch"):
        from skyline._tables.arrow import ArrowTable

        return ArrowTable(data)
    if is_instance(data, "optuna", "Study"):
        return StudyTable(data)
    for module, kind, name, load in _NOT_IN_MEMORY:
        if is_instance(data, module, kind):
            raise TypeError(f"only front takes {name}, so call its {load}() first")
    is_column = is_instance(data, "pandas", "Series") or is_instance(data, "polars", "Series")
    if hasattr(data, "__arrow_c_stream__") and not is_column:
        # An Arrow stream can be read only once, and the answer needs a concrete type, so load the
        # stream into a table.
        if importlib.util.find_spec("pyarrow"):
            return table_of(importlib.import_module("pyarrow").table(data))
        if importlib.util.find_spec("polars"):
            return table_of(importlib.import_module("polars").DataFrame(data))
        raise TypeError("reading an Arrow stream needs pyarrow or Polars; install either")
    raise TypeError(
        "data must be a 2-D NumPy array, a pandas or Polars frame, an Arrow table, a list of "
        f"rows or dicts, or an Optuna study, not {type(data).__name__}; front also takes a LazyFrame, "
        "a DuckDB relation, a pyarrow dataset or reader, and a Dask or PySpark frame"
    )
