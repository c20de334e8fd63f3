"""The keys that `Stream.remove` is given, in whatever shape."""

import datetime as dt
import re
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from skyline import _core
from skyline._pieces import Piece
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


def as_pushed(keys: Table, position: int, pushed: Any) -> Piece:
    """A column of keys, with each as a column of the `pushed` type would have held it.

    Keys are told apart by their text, and 0.1 has other digits in 32 bits than in 64.
    """
    given = keys.values(position)
    converted = [_as_type(value, str(pushed).lower()) for value in given]
    # Python's own values may be coarser than the column's, so they are used only if one has changed.
    if all(new is old for new, old in zip(converted, given, strict=True)):
        return keys.piece(position)
    return Piece("objects", converted)


def _as_type(value: Any, kind: str) -> Any:
    if isinstance(value, float | np.floating) and re.match(r"float(16|32|\[|$)|halffloat", kind):
        with np.errstate(over="ignore"):
            narrow = np.float32(value)
        return float(str(narrow)) if float(narrow) == value else value
    if isinstance(value, bytes) and kind.startswith("|s"):
        return value.decode(errors="replace")
    if isinstance(value, bytes) and len(value) == 16 and "arrow.uuid" in kind:
        return uuid.UUID(bytes=value)
    is_day = type(value) is dt.date or (isinstance(value, np.datetime64) and value.dtype == "M8[D]")
    if is_day and re.match(r"(datetime|timestamp)(?!64\[d\])", kind):
        return np.datetime64(value, "s")
    return value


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
