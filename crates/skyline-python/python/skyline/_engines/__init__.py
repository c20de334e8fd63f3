"""Data that another engine holds, and hands over in parts. No engine is imported before its data shows up."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

from skyline._foreign import not_in_memory
from skyline._query import Query

Adapter = Callable[[Any, Query], Any]


def adapter_of(data: Any) -> Adapter | None:
    """The function that stands for `front` on this data, unless the data is in memory."""
    held = not_in_memory(data)
    # Without pyarrow, Polars can still load a DuckDB relation whole.
    if held is None or (held.adapter == "arrow" and not importlib.util.find_spec("pyarrow")):
        return None
    front: Adapter = importlib.import_module(f"{__name__}.{held.adapter}").front
    return front
