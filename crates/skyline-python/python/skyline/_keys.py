"""The keys that `Stream.remove` is given, in whatever shape."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from skyline import _core
from skyline._tables import Table, table_of


def table_of_keys(keys: Any, columns: list[str]) -> tuple[Table, list[int]]:
    """The keys as a table, and the position in that table of each of the key's columns."""
    table = table_of(_as_rows(keys, len(columns)))
    is_nameless = table.is_positional or hasattr(keys, "to_frame")
    if table.is_blank or (is_nameless and len(table.names) == len(columns)):
        return table, list(range(len(columns)))
    if table.is_positional and not all(name.isdigit() for name in columns):
        raise TypeError(f"each key needs a value for each of {columns}")
    return table, [_core.position(table.names, name) for name in columns]


def _as_rows(keys: Any, width: int) -> Any:
    if hasattr(keys, "to_frame"):
        return keys.to_frame()
    if hasattr(keys, "columns"):
        return keys
    if isinstance(keys, np.ndarray):
        return keys.reshape(-1, 1) if keys.ndim == 1 and keys.dtype.names is None else keys
    if hasattr(keys, "to_pylist"):
        keys = keys.to_pylist()
    elif _is_one_key(keys, width):
        keys = [keys]
    return [key if isinstance(key, Mapping | tuple | list) else [key] for key in keys]


def _is_one_key(keys: Any, width: int) -> bool:
    if isinstance(keys, tuple):
        return width > 1 and not any(isinstance(it, tuple) for it in keys)
    return isinstance(keys, str | bytes | Mapping) or not isinstance(keys, Iterable)
