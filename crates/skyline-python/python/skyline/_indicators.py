"""Hypervolume and the other numbers by which optimisers judge a front."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._query import ALL_RANKS, CHOICES, Asked, Query, ask, count_of, point, spelled
from skyline._search import Search, search_for
from skyline._tables import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_OF_EXACT_ROWS = (*CHOICES, "tolerance")
_OF_EVERY_ROW = (*_OF_EXACT_ROWS, "window", "per_group", "until", "key", "lateness")
#: Even a few rows can take long, if their number to the power of their columns is more than this.
_LONG_FROM = 10**12
#: Distances can take long if the rows times their targets are more than this.
_LONG_PAIRS = 10**8
_MOST_SAMPLES = 2**63


def hypervolume(
    data: Any,
    *,
    reference: Any = None,
    running: bool = False,
    samples: int | None = None,
    **query: Unpack[Query],
) -> Any:
    """The volume of all that the skyline beats, up to a reference point. More is better.

    The result is a float or, with `by`, a dict from each group to its volume. `reference` is a dict
    by column, or one value for all, or a list with a value for each compared column. A list is
    refused if the query names the columns in another order than the data has them. By default each
    column's reference lies beyond the skyline's worst value by a tenth of the skyline's range, or by
    1 if that is 0, and a warning gives those values.

    With `running`, the result is an array: for each row, the volume of its group's rows up to it.
    With `samples`, it is a repeatable estimate, for a skyline that is past the exact limits.

    >>> hypervolume([[1, 3], [2, 1]], reference=[4, 4])
    7.0
    >>> hypervolume([[1, 3], [3, 3], [2, 1]], reference=[4, 4], running=True)
    array([3., 3., 7.])
    """
    table = table_of(data)
    if running and samples is not None:
        raise QueryError("a running hypervolume is exact; give running= or samples=, not both")
    search = search_for(table, query, refused=_OF_EVERY_ROW if running else CHOICES)
    given = _reference(reference, table, search, query)
    if running:
        steps, chosen = search.run(
            partial(_core.growth, search.plan, given), table, _is_long(table, search)
        )
        _remark(chosen, len(steps) > 0 and not steps.any())
        return _carried_on(steps, table, search.asked.by)
    count = None if samples is None else count_of("samples", samples, _MOST_SAMPLES)
    measure = partial(_core.volumes, search.plan, given, count)
    volumes, chosen = search.run(measure, table, count is not None or _is_long(table, search))
    if chosen or not (volumes and volumes[0][1]):
        _remark(chosen, any(row >= 0 for row, _ in volumes) and not any(it for _, it in volumes))
    return _by_group(volumes, table, search.asked.by)


def contributions(
    data: Any, *, reference: Any = None, **query: Unpack[Query]
) -> NDArray[np.float64]:
    """For each row, how much of its group's `hypervolume` would go if that row alone left the skyline.

    A beaten row contributes 0, and does not stand in for the row that beats it. Equal rows stand in
    for each other, so they contribute 0 too, unless `distinct` keeps only the first.

    >>> contributions([[1, 3], [3, 3], [2, 1]], reference=[4, 4])
    array([1., 0., 4.])
    """
    table = table_of(data)
    search = search_for(table, query, refused=_OF_EXACT_ROWS)
    measure = partial(_core.contributions, search.plan, _reference(reference, table, search, query))
    volumes, chosen = search.run(measure, table, _is_long(table, search))
    _remark(chosen)
    return volumes


def subset(
    data: Any, k: int, *, reference: Any = None, **query: Unpack[Query]
) -> NDArray[np.int64]:
    """The positions of `k` rows that keep most of the `hypervolume`, in the order in which they are taken.

    Each is the row that adds most volume. On a tie it is the row of the better rank, and then the
    earlier row, so a `k` beyond the skyline is filled from the next ranks. With `by`, each group
    gives `k` rows, in the order of the groups' first choices. If there are fewer rows, all are given.

    >>> subset([[0, 8], [5, 5], [4, 4], [7, 0]], 2, reference=10)
    array([2, 3])
    """
    table = table_of(data)
    count = min(operator.index(k), ALL_RANKS)
    if count < 0:
        raise QueryError("k must be 0 or more")
    search = search_for(table, query, top=max(count, 1), refused=_OF_EXACT_ROWS)
    measure = partial(_core.subset, search.plan, _reference(reference, table, search, query), count)
    positions, chosen = search.run(measure, table, _is_long(table, search))
    _remark(chosen)
    return positions


def igd(data: Any, *, to: Any, plus: bool = False, **query: Unpack[Query]) -> Any:
    """The inverted generational distance: the mean distance from each row of `to` to the nearest row.

    Less is better. Beaten rows count too, and with no rows it is infinite. With `plus` it is IGD+, in
    which a distance counts only the columns where the row is worse than the row of `to`.

    `to` is data with the same columns, or an array of just the compared ones. With `by` the result
    is a dict, and if `to` has those columns too, each group is measured against its own rows there.

    >>> igd([[3, 0]], to=[[0, 4], [3, 1]]), igd([[3, 0]], to=[[0, 4], [3, 1]], plus=True)
    (3.0, 1.5)
    """
    return _distances("igd+" if plus else "igd", table_of(data), table_of(to), query)


def epsilon(data: Any, *, to: Any, **query: Unpack[Query]) -> Any:
    """The additive epsilon indicator: by how much the rows must improve to beat or equal all of `to`.

    Less is better, and it is negative if they have that much to spare in every column. `to` and `by`
    are as in `igd`.

    >>> epsilon([[3, 0]], to=[[0, 4], [3, 1]])
    3.0
    """
    return _distances("epsilon", table_of(data), table_of(to), query)


def _distances(
    name: Literal["igd", "igd+", "epsilon"], table: Table, to: Table, query: Query
) -> Any:
    if not len(to):
        raise DataError("to= has no rows to measure distances from; give at least one")
    search = search_for(table, query, ALL_RANKS, refused=_OF_EXACT_ROWS)
    if table.is_blank:
        return {} if search.asked.by else float("inf")
    asked = _asked_of_targets(to, table, search, query)
    try:
        of_targets = Search(to, asked)
        targets = of_targets.run(partial(_core.Targets, of_targets.plan), to)
    except (DataError, QueryError) as error:
        error.args = (f"in to=, {error}", *error.args[1:])
        raise
    measure = partial(_core.distances, search.plan, name, targets)
    figures = search.run(measure, table, len(to) * len(table) > _LONG_PAIRS)
    return _by_group(figures, table, search.asked.by)


def _asked_of_targets(to: Table, table: Table, search: Search, query: Query) -> Asked:
    """The query for every row of `to`, by its own names for the compared columns."""
    asked = search.asked
    own = _columns_of_targets(to, table, search, query)
    groups = [own[column] for column in asked.by if column in own and _has(to, own[column])]
    if 0 < len(groups) < len(asked.by):
        raise QueryError(
            f"to= has only {groups} of the columns of by=; give it all of them, or none"
        )
    is_directed = any(query.get(keyword) is not None for keyword in ("min", "max", "near"))
    if to.own_query and not is_directed and {own[it] for it in asked.max} != set(to.own_query[1]):
        raise QueryError("the study of to= has other directions than the data; give min= and max=")
    return replace(
        ask({}),
        min=[own[column] for column in asked.min],
        max=[own[column] for column in asked.max],
        near=[(own[column], value) for column, value in asked.near],
        prefer=asked.prefer,
        reverse=asked.reverse,
        by=groups,
        missing=asked.missing,
        layers=ALL_RANKS,
    )


def _columns_of_targets(to: Table, table: Table, search: Search, query: Query) -> dict[str, str]:
    """The name in `to` of each column that is compared, and of any other that it may have."""
    read = search.compared + search.asked.by
    has_numbers = to.is_positional or table.is_positional or to.own_query is not None
    if not has_numbers or (not to.is_positional and all(_has(to, it) for it in search.compared)):
        return {column: column for column in read}
    names = to.names if to.own_query is None else to.names[: len(to.own_query[0] + to.own_query[1])]
    if len(names) == len(table.names) and (
        table.is_positional or len(names) > len(search.compared)
    ):
        return {column: names[_core.position(table.names, column)] for column in read}
    columns, named = _orders(table, search, query)
    if len(names) != len(columns):
        raise QueryError(f"to= has {len(names)} columns, but {len(columns)} are compared")
    if named != columns:
        raise QueryError(_misordered(named, columns, "to= with named columns"))
    return dict(zip(columns, names, strict=True))


def _has(table: Table, column: str) -> bool:
    try:
        _core.position(table.names, column)
    except QueryError:
        return False
    return True


def _is_long(table: Table, search: Search) -> bool:
    width = len(search.compared)
    return width > 3 and bool(len(table) ** width > _LONG_FROM)


def _remark(chosen: list[tuple[str, str]], is_beyond: bool = False) -> None:
    if chosen:
        values = ", ".join(f"{name}={value}" for name, value in chosen)
        warnings.warn(f"no reference= was given, so it is {values}", stacklevel=3)
    elif is_beyond:
        warnings.warn("no row is better than the reference in every column", stacklevel=3)


def _groups_of(table: Table, by: list[str]) -> Iterable[Any]:
    fields = [table.values(_core.position(table.names, name)) for name in by]
    return fields[0] if len(fields) == 1 else zip(*fields, strict=True)


def _by_group(figures: list[tuple[int, float]], table: Table, by: list[str]) -> Any:
    """The one figure or, with groups, a dict. Each figure comes with a position in its group."""
    if not by:
        return figures[0][1]
    firsts = table.take(np.array([row for row, _ in figures], np.int64))
    groups = _groups_of(firsts, by) if figures else []
    return {group: figure for group, (_, figure) in zip(groups, figures, strict=True)}


def _carried_on(steps: NDArray[np.float64], table: Table, by: list[str]) -> NDArray[np.float64]:
    """For each row, the greatest of the steps of its group so far."""
    if not by or not len(table):
        return np.maximum.accumulate(steps)
    columns = [table.piece(_core.position(table.names, name)) for name in by]
    return _core.carried_on(steps, columns)


def _orders(table: Table, search: Search, query: Query) -> tuple[list[str], list[str]]:
    """The compared columns in the data's order, and in the order in which the call names them."""
    if search.orders is None:
        asked, header = search.asked, search.asked.header_of(table)
        columns = sorted(search.compared, key=partial(_core.position, header))
        lists = {"min": asked.min, "max": asked.max, "near": [name for name, _ in asked.near]}
        # Columns with no names of their own are expected in order of position, whichever list each is in.
        is_by_position = table.is_positional and all(
            own == sorted(own, key=columns.index) for own in lists.values()
        )
        named = [
            name
            for keyword, value in query.items()
            if value is not None
            for name in lists.get(keyword, [])
        ]
        search.orders = columns, columns if is_by_position or not named else named
    return search.orders


def _misordered(named: list[str], columns: list[str], way_out: str) -> str:
    return f"the query names the columns in the order {named}, but the data has them in the order {columns}; give {way_out}"


def _reference(reference: Any, table: Table, search: Search, query: Query) -> list[Any]:
    """A reference as the extension module takes it."""
    if type(reference) is np.ndarray and reference.dtype.char == "d" and reference.ndim == 1:
        values: list[Any] = reference.tolist()
    elif reference is None or hasattr(reference, "items"):
        return point("reference", reference)
    else:
        if isinstance(reference, np.ndarray) and reference.ndim == 0:
            reference = reference[()]
        is_several = isinstance(reference, Iterable) and not isinstance(reference, str)
        given = reference if is_several else [reference] * len(search.compared)
        values = [value if type(value) is float else spelled(value) for value in given]
    columns, named = search.orders or _orders(table, search, query)
    if len(values) != len(columns):
        if len(table):
            raise QueryError(
                f"reference= has {len(values)} values, but {len(columns)} columns are compared"
            )
        return []
    if named != columns and dict(zip(named, values, strict=False)) != dict(
        zip(columns, values, strict=True)
    ):
        raise QueryError(_misordered(named, columns, "reference= as a dict by column"))
    return values
