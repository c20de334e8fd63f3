"""Sets an old skyline beside a new one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._query import CHOICES, Query, ask
from skyline._search import Search
from skyline._tables import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SIDES = ("old", "new")


def compare(old: Any, new: Any, **query: Unpack[Query]) -> Any:
    """Both skylines, old and then new, as one frame with `_side` and `_status` in front.

    A row covers another if it is no worse in any column by more than `tolerance`, where a percentage
    is of the other row's magnitude. `_status` says what the other skyline of the same group has:

    matched:  a row that covers this row, and that this row covers
    beaten:   otherwise, a row that covers this row
    lost:     no row that covers this old row
    gained:   no row that covers this new row

    `old` and `new` must be of one kind. Arrays give an array with named fields, and studies give
    dicts that have each `trial`.

    >>> compare([[1, 4], [4, 1]], [[1, 3]])
    [['old', 'beaten', 1, 4], ['old', 'lost', 4, 1], ['new', 'gained', 1, 3]]
    """
    tables = tables_of(old, new)
    if taken := {name for table in tables for name in table.names} & {"_side", "_status"}:
        raise QueryError(f"the data has a column {min(taken)!r}, as the result does; rename it")
    _, comparison = compared(tables, query)
    parts, statuses = [], np.array(comparison.statuses(), "U7")
    for side, table in enumerate(tables):
        rows = comparison.positions(side)
        own, statuses = np.split(statuses, [len(rows)])
        leading = {"_side": np.full(len(rows), _SIDES[side]), "_status": own}
        parts.append(table_of(table.take(rows).with_texts(leading)))
    try:
        return parts[0].joined(parts).data
    except Exception as error:
        raise TypeError(f"the columns of old and new do not fit in one frame: {error}") from error


def tables_of(old: Any, new: Any) -> list[Table]:
    """Both sides, of one kind. An empty list takes the kind of the other side."""
    tables = [table_of(old), table_of(new)]
    first, second = sorted(tables, key=lambda table: table.is_blank)
    if second.is_blank:
        return [first.take(np.arange(0)) if it.is_blank else it for it in tables]
    if (type(first), first.is_positional) != (type(second), second.is_positional):
        raise TypeError(
            f"old and new must be of one kind, but are a {_kind(old)} and a {_kind(new)}"
        )
    if first.is_positional and len(first.names) != len(second.names):
        raise DataError(f"old has {len(first.names)} columns, but new has {len(second.names)}")
    return tables


def compared(tables: list[Table], query: Query) -> tuple[Search, _core.Comparison]:
    """The search of the old table, and the comparison."""
    given = ask(query, refused=CHOICES)
    if not given.compared() and len({str(it.own_query) for it in tables if not it.is_blank}) > 1:
        raise QueryError("the studies have other objectives or directions; give min= and max=")
    first = min(tables, key=lambda table: table.is_blank)
    asked, searches, skylines = replace(given, tolerance=[]).fitted_to(first), [], []
    for side, table in zip(_SIDES, tables, strict=True):
        try:
            searches.append(Search(table, asked))
            skylines.append(searches[-1].run(partial(_core.Skyline, searches[-1].plan), table))
        except (DataError, QueryError) as error:
            error.args = (f"in {side}, {error}", *error.args[1:])
            raise
    return searches[0], _core.Comparison(skylines[0], skylines[1], given.tolerance)


def _kind(data: Any) -> str:
    if isinstance(data, list | tuple):
        return f"list of {type(data[0]).__name__}"
    return f"{type(data).__module__.split('.')[0]}.{type(data).__name__}"
