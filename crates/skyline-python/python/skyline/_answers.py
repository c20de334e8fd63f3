"""The functions that query a whole data set at once, as opposed to a stream."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._engines import adapter_of
from skyline._errors import DataError
from skyline._pieces import cell
from skyline._query import ALL_RANKS, CHOICES, Query, ask
from skyline._search import Search, remarked, search_for
from skyline._tables import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")


def front(data: Data, **query: Unpack[Query]) -> Data:
    """The rows that no other row beats, in their order, as the same kind of object.

    Equal rows all stay, unless `distinct` is set. With `layers` or `top`, rows of deeper ranks are
    chosen too, and with `priority` or `weights` only some of the skyline's.

    A Polars `LazyFrame`, a Dask frame or a PySpark frame gives one of its kind that is not yet computed.
    A DuckDB relation, or a pyarrow dataset or reader, gives a pyarrow table. None is loaded whole.

    >>> front(np.array([[1, 4], [2, 2], [3, 3]]))
    array([[1, 4],
           [2, 2]])
    """
    if adapter := adapter_of(data):
        return cast(Data, adapter(data, query))
    table = table_of(data)
    search = search_for(table, query)
    return cast(Data, table.take(remarked(search.run(search.plan.picked, table))).data)


def mask(data: Any, **query: Unpack[Query]) -> NDArray[np.bool_]:
    """For each row, whether `front` chooses it.

    >>> mask([[80, 3], [90, 3], [120, 5]], min=0, max=1)
    array([ True, False,  True])
    """
    table = table_of(data)
    search = search_for(table, query)
    return remarked(search.run(search.plan.mask, table))


def rank(data: Any, **query: Unpack[Query]) -> NDArray[np.int64]:
    """Each row's rank. Rank 1 is the skyline, rank 2 the skyline of the rest, and so on.

    Equal rows share a rank. A row that is skipped, not live or not chosen has rank 0.

    >>> rank([[1, 1], [3, 3], [2, 2], [None, 0]], missing="skip")
    array([1, 3, 2, 0])
    """
    table = table_of(data)
    search = search_for(table, query, ALL_RANKS)
    return remarked(search.run(search.plan.ranks, table))


def crowding(data: Any, **query: Unpack[Query]) -> NDArray[np.float64]:
    """Each row's crowding distance within its rank, as NSGA-II measures it.

    The rows at the extremes of a rank have an infinite distance. A row that is skipped or not live
    has 0. No distance is NaN.

    >>> crowding([[0, 8], [2, 4], [4, 2], [8, 0]]).tolist()
    [inf, 1.25, 1.25, inf]
    """
    table = table_of(data)
    search = search_for(table, query, ALL_RANKS, refused=(*CHOICES, "tolerance"))
    return search.run(search.plan.crowding, table)


def why(data: Data, row: int | Mapping[Any, Any], **query: Unpack[Query]) -> Data:
    """The skyline rows that beat one row. There are none if that row is on the skyline itself.

    `row` is a position from 0, never an index label. Or it is a dict such as `{"id": 100}`, which
    means the last live row that has those values.

    >>> why([[1, 4], [2, 2], [3, 3]], 2)
    [[2, 2]]
    """
    table = table_of(data)
    search = Search(table, ask(query, refused=CHOICES), _sought(table, row))
    return cast(Data, table.take(remarked(search.run(search.plan.picked, table))).data)


def _sought(table: Table, row: int | Mapping[Any, Any]) -> list[int]:
    """The positions that the row may have."""
    if isinstance(row, Mapping):
        positions = list(range(len(table)))
        for name, wanted in row.items():
            fields, own = table.values(_core.position(table.names, str(name))), cell(wanted)
            positions = [it for it in positions if cell(fields[it]) == own]
        if not positions:
            raise DataError(f"no row has {dict(row)!r}")
        return positions
    if not hasattr(row, "__index__"):
        raise TypeError(f"row is a position or a dict such as {{'id': 100}}, not {row!r}")
    if not -len(table) <= operator.index(row) < len(table):
        raise DataError(
            f"there is no row {row}: positions count from 0, and there are {len(table)}"
        )
    return [operator.index(row) % len(table)]
