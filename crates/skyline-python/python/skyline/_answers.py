"""The functions that query a whole data set at once, as opposed to a stream."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._pieces import cell
from skyline._plot import Plot
from skyline._query import ALL_RANKS, Asked, Name, Names, Query, ask, names, point, spelled
from skyline._search import Search, search_for
from skyline._tables import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")

_CHOICES = ("layers", "top")


def front(data: Data, **query: Unpack[Query]) -> Data:
    """The rows that no other row beats, in their order, as the same kind of object.

    Equal rows all stay, unless `distinct` is set. With `layers` or `top`, rows of deeper ranks are
    chosen too.

    >>> front(np.array([[1, 4], [2, 2], [3, 3]]))
    array([[1, 4],
           [2, 2]])
    """
    table = table_of(data)
    search = search_for(table, query)
    return cast(Data, table.take(search.run(search.plan.picked, table)).data)


def mask(data: Any, **query: Unpack[Query]) -> NDArray[np.bool_]:
    """For each row, whether `front` chooses it.

    >>> mask([[80, 3], [90, 3], [120, 5]], min=0, max=1)
    array([ True, False,  True])
    """
    table = table_of(data)
    search = search_for(table, query)
    return search.run(search.plan.mask, table)


def rank(data: Any, **query: Unpack[Query]) -> NDArray[np.int64]:
    """Each row's rank. Rank 1 is the skyline, rank 2 the skyline of the rest, and so on.

    Equal rows share a rank. A row that is skipped, not live or not chosen has rank 0.

    >>> rank([[1, 1], [3, 3], [2, 2], [None, 0]], missing="skip")
    array([1, 3, 2, 0])
    """
    table = table_of(data)
    search = search_for(table, query, ranks=True)
    return search.run(search.plan.ranks, table)


def crowding(data: Any, **query: Unpack[Query]) -> NDArray[np.float64]:
    """Each row's crowding distance within its rank, as NSGA-II measures it.

    The rows at the extremes of a rank have an infinite distance. A row that is skipped or not live
    has 0. No distance is NaN.

    >>> crowding([[0, 8], [2, 4], [4, 2], [8, 0]]).tolist()
    [inf, 1.25, 1.25, inf]
    """
    table, asked = table_of(data), ask(query, refused=(*_CHOICES, "tolerance"))
    search = Search(table, replace(asked, layers=ALL_RANKS))
    return search.run(search.plan.crowding, table)


def hypervolume(data: Any, *, reference: Any = None, **query: Unpack[Query]) -> Any:
    """The exact volume of all that the skyline beats, up to a reference point. More is better.

    The result is a float or, with `by`, a dict from each group to its volume. `reference` is a dict
    by column, or one value for all, or a list with a value for each compared column. A list is
    refused if the query names the columns in another order than the data has them. By default each
    column's reference lies beyond the skyline's worst value by a tenth of the skyline's range, or by
    1 if that is 0, and a warning gives those values.

    >>> hypervolume([[1, 3], [2, 1]], reference=[4, 4])
    7.0
    """
    table, asked = table_of(data), ask(query, refused=_CHOICES)
    search = Search(table, asked)
    given = point("reference", _by_column(reference, table, search.asked, list(query)))
    # Even a few rows can take long, if they have many columns.
    may_be_long = len(table) ** len(search.asked.compared()) > 10**12
    volumes, chosen = search.run(partial(search.plan.hypervolume, given), table, may_be_long)
    if chosen:
        values = ", ".join(f"{name}={value}" for name, value in chosen)
        warnings.warn(f"no reference= was given, so it is {values}", stacklevel=2)
    elif volumes and not any(volume for _, volume in volumes):
        warnings.warn("no row is better than the reference in every column", stacklevel=2)
    if not asked.by:
        return volumes[0][1] if volumes else 0.0
    firsts = table.take(np.array([row for row, _ in volumes], np.int64))
    fields = (
        [firsts.values(_core.position(table.names, name)) for name in asked.by] if volumes else [[]]
    )
    groups = fields[0] if len(fields) == 1 else zip(*fields, strict=True)
    return {group: volume for group, (_, volume) in zip(groups, volumes, strict=True)}


def why(data: Data, row: int | Mapping[Any, Any], **query: Unpack[Query]) -> Data:
    """The skyline rows that beat one row. There are none if that row is on the skyline itself.

    `row` is a position from 0, never an index label. Or it is a dict such as `{"id": 100}`, which
    means the last live row that has those values.

    >>> why([[1, 4], [2, 2], [3, 3]], 2)
    [[2, 2]]
    """
    table = table_of(data)
    search = Search(table, ask(query, refused=_CHOICES), _sought(table, row))
    return cast(Data, table.take(search.run(search.plan.picked, table)).data)


def plot(
    data: Any,
    *,
    label: Name | None = None,
    log: Names | None = None,
    show: Names | None = None,
    **query: Unpack[Query],
) -> Plot:
    """The rows that `front` chooses, over a sample of the others.

    Two columns make a scatter, and more make parallel coordinates. `label` is the column that names
    the rows, and `log` the columns with logarithmic axes. Each row's tooltip has the columns that the
    call names, and no others. `show` names more.

    >>> plot([[1, 4], [2, 2], [3, 3]]).svg[:4]
    '<svg'
    """
    table = table_of(data)
    search, named = search_for(table, query), None if label is None else str(label)
    draw = partial(search.plan.plot, named, names(log), names(show), table.texts)
    return Plot(search.run(draw, table))


def _by_column(reference: Any, table: Table, asked: Asked, keywords: list[str]) -> Any:
    """A reference as a dict. `keywords` has the call's keyword arguments, in their order."""
    if reference is None or hasattr(reference, "items"):
        return reference
    columns = sorted(
        asked.compared(), key=lambda name: _core.position(asked.header_of(table), name)
    )
    is_several = isinstance(reference, Iterable) and not isinstance(reference, str)
    values = list(reference) if is_several else [reference] * len(columns)
    if len(values) != len(columns) and len(table):
        raise QueryError(
            f"reference= has {len(values)} values, but {len(columns)} columns are compared"
        )
    by_column = dict(zip(columns, values, strict=False))
    lists = {"min": asked.min, "max": asked.max, "near": [name for name, _ in asked.near]}
    # Columns with no names of their own are expected in order of position, whichever list each is in.
    is_by_position = table.is_positional and all(
        own == sorted(own, key=columns.index) for own in lists.values()
    )
    named = [name for keyword in keywords for name in lists.get(keyword, [])]
    if not is_by_position and any(
        spelled(by_column[name]) != spelled(value)
        for name, value in zip(named, values, strict=False)
    ):
        raise QueryError(
            f"the query names the columns in the order {named}, but the data has them in the order "
            f"{columns}; give reference= as a dict by column"
        )
    return by_column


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
