"""Fast paths for `min` and `max` on floats, which need no copy.

Each returns `None` if it does not apply, and the caller then takes the general path.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._interrupt import LONG_FROM, interruptibly
from skyline._query import CORES, Query, ask
from skyline._tables import Table

T = TypeVar("T")


def _is_plain(query: Query) -> bool:
    # An iterator could not be read again by the general path, if the fast path gives up.
    has_iterator = any(isinstance(value, Iterator) for value in query.values())
    return {"min", "max", "threads"}.issuperset(query) and not has_iterator


def of_array(
    solve: Callable[[NDArray[np.float64], list[bool], int], T | None], data: Any, query: Query
) -> T | None:
    if type(data) is not np.ndarray or data.ndim != 2 or data.dtype != np.float64:
        return None
    is_max, threads = [False] * data.shape[1], CORES
    if not data.flags.aligned or (query and not _is_plain(query)):
        return None
    if query:
        asked, columns = ask(query), [str(column) for column in range(data.shape[1])]
        if asked.compared() and sorted(asked.compared()) != sorted(columns):
            return None
        is_max, threads = [column in asked.max for column in columns], asked.threads
    if data.size < LONG_FROM:
        return solve(data, is_max, threads)
    return interruptibly(lambda _: solve(data, is_max, threads), is_long=True)


def mask_of_columns(table: Table, query: Query) -> NDArray[np.bool_] | None:
    if not len(table) or not _is_plain(query):
        return None
    asked = ask(query).fitted_to(table)
    positions = [_core.position(table.names, name) for name in asked.compared()]
    if asked.prefer or len(set(positions)) < len(positions):
        return None
    columns: list[NDArray[np.float64]] = []
    for position in positions:
        floats = table.floats(position)
        if floats is None or not (floats.flags.aligned and floats.flags.c_contiguous):
            return None
        columns.append(floats)
    is_max = [False] * len(asked.min) + [True] * len(asked.max)
    is_long = len(table) * len(columns) >= LONG_FROM
    return interruptibly(
        lambda _: _core.plain_mask_of_columns(columns, is_max, asked.threads), is_long
    )
