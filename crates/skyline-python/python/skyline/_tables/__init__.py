"""Each kind of data behind one interface. No library is imported before its data shows up."""

import importlib.util
from typing import Any

import numpy as np

from skyline._foreign import is_instance, not_in_memory
from skyline._tables.array import ArrayTable
from skyline._tables.base import CHANGE_COLUMNS, Changes, Integers, Table
from skyline._tables.lists import ListTable
from skyline._tables.pandas import PandasTable
from skyline._tables.study import StudyTable

__all__ = ["CHANGE_COLUMNS", "Changes", "Integers", "Table", "table_of"]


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
    if (held := not_in_memory(data)) and held.loading:
        name, load = held.loading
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
