"""Puts one question to one table."""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from skyline import _core
from skyline._interrupt import LONG_FROM, interruptibly
from skyline._query import Asked, Query, ask
from skyline._tables import Table

T = TypeVar("T")

#: An optimiser asks the same question of many small tables, and planning takes longer than answering.
_SEARCHES: dict[object, Search] = {}
_MOST_SEARCHES = 256


class Search:
    """A query that is ready for any table like a given one."""

    def __init__(self, table: Table, asked: Asked, sought: list[int] | None = None) -> None:
        self.asked = asked.fitted_to(table)
        self.plan = _core.Plan(self.asked, self.asked.header_of(table), sought)
        self._positions = self.plan.positions
        self.compared = list(dict.fromkeys(self.asked.compared()))
        #: What `_indicators.py` has worked out of the order of the columns.
        self.orders: tuple[list[str], list[str]] | None = None

    def run(self, answer: Callable[[Any], T], table: Table, may_be_long: bool = False) -> T:
        """Give the table's rows to `answer`, which is a method of the plan."""
        count = len(table.data)
        columns = table.columns(self._positions) if count else []
        if count * len(self._positions) < LONG_FROM and not may_be_long:
            return answer((columns, count, None))
        return interruptibly(lambda is_wanted: answer((columns, count, is_wanted)))


def search_for(
    table: Table,
    query: Query,
    layers: int | None = None,
    top: int | None = None,
    refused: tuple[str, ...] = (),
) -> Search:
    """`layers` and `top` hold unless the query chooses rows itself. `refused` is as in `ask`."""
    try:
        stated = pickle.dumps(query) if query else b""
        key = table.heading and (table.heading, layers, top, refused, stated)
        search = _SEARCHES.get(key)
    except (pickle.PicklingError, TypeError, AttributeError):
        # A query may not pickle, and a column's type may have no hash.
        key = search = None
    if search is None:
        asked = ask(query, refused)
        search = Search(table, asked if asked.chooses() else replace(asked, layers=layers, top=top))
        if len(_SEARCHES) >= _MOST_SEARCHES:
            _SEARCHES.clear()
        if key:
            _SEARCHES[key] = search
    return search


def remarked(found: tuple[T, str | None]) -> T:
    """An answer of the extension module, after a warning if some group has no feasible row."""
    answer, infeasibility = found
    if infeasibility:
        warnings.warn(f"{infeasibility}, so the skyline has the least violating rows", stacklevel=3)
    return answer
