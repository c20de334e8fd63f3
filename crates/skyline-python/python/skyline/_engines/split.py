"""How a query is split over the parts of a table.

A row's rank in the whole is no better than its rank in a part. So a part passes on only its candidates:
its skyline or, for N layers or the top N rows, its first N ranks. The candidates of several parts are a part
again. Whatever depends on all the rows, such as a spread or a weighted sum, is done once, at the end.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._query import Query, ask
from skyline._search import Search, remarked
from skyline._tables import Integers, Table

_NEEDS_ORDER = "needs all the rows in one order"

#: The arguments of a query that cannot be split, and why not.
_WHOLE = {
    "window": _NEEDS_ORDER,
    "per_group": _NEEDS_ORDER,
    "until": _NEEDS_ORDER,
    "lateness": _NEEDS_ORDER,
    "time": _NEEDS_ORDER,
    "key": "needs each key's rows in one part",
    "reverse": "needs even the rows that are on no part's skyline",
}

#: Tables are held whole until they take this many bytes, and more than the candidates do.
_RECENT_BYTES = 32 << 20

#: How many parts one task merges.
FAN_IN = 8

#: A row's position in the whole is its position in its partition, in this many bits, under the partition's number.
PARTITION_BITS = 40


class Rows(NamedTuple):
    """Some rows, and their positions among all those that they were taken from, which ascend."""

    table: Table
    positions: Integers


class Split:
    """A query that can be asked of a table in parts. It can be pickled, and sent to other processes."""

    def __init__(self, query: Query, empty: Table, threads: int | None = None) -> None:
        """`empty` has the table's columns. `threads` stands in for the default number."""
        way_out = "so it cannot be split over data that is not in memory; load the rows"
        for name, reason in _WHOLE.items():
            if query.get(name) is not None and query.get(name) is not False:
                raise QueryError(f"{name}= {reason}, {way_out}, or push them to a Stream")
        asked = ask(query)
        if asked.tolerance and (asked.layers or asked.top):
            raise QueryError(
                f"tolerance= with layers= or top= may pick a row of any rank, {way_out}"
            )
        Search(empty, asked)
        # Only the engine searches at rest, and every algorithm gives the same answer.
        self._asked = replace(
            asked,
            algo=None,
            threads=asked.threads if query.get("threads") else threads or asked.threads,
        )
        self.has_groups = bool(asked.by)

    def candidates(self, tables: Iterable[Table], empty: Table, partition: int) -> Rows:
        """The rows of a partition, which comes as some tables, that the whole query may pick.

        Their positions are those in the whole.
        """
        try:
            table, positions = self._fed(tables, empty)[1]
        except DataError as error:
            error.args = (f"in partition {partition}, {error}",)
            raise
        return Rows(table, (partition << PARTITION_BITS) + positions)

    def merged(self, tables: Iterable[Table], empty: Table, is_last: bool) -> Rows:
        """The candidates among some partitions' candidates or, in the last merge, the answer."""
        try:
            return self.answer(tables, empty) if is_last else self._fed(tables, empty)[1]
        except DataError as error:
            # A position among candidates would name the wrong row.
            cause = str(error).removeprefix(f"row {error.row}, ")
            raise DataError(f"between two partitions, {cause}", None, error.column) from None

    def answer(self, tables: Iterable[Table], empty: Table) -> Rows:
        """What the query picks from some tables, which have all the candidates of their groups."""
        feed, rows = self._fed(tables, empty)
        return rows if feed is None else _only(remarked(feed.picked()), rows, [])

    def shards(self, table: Table) -> Integers:
        """A number for each row, which the rows of one group share in every process.

        An engine's own hash would part a null from empty text, which are one group here.
        """
        if not self.has_groups or not len(table):
            return np.zeros(len(table), np.int64)
        columns = table.columns([_core.position(table.names, name) for name in self._asked.by])
        return _core.hashes(columns, len(table))

    def _fed(self, tables: Iterable[Table], empty: Table) -> tuple[_core.Feed | None, Rows]:
        search, feed, kept = None, None, Rows(empty, np.arange(0))
        recent: list[tuple[int, Table]] = []
        count, room = 0, _RECENT_BYTES
        for table in filter(len, tables):
            if search is None or feed is None:
                search = Search(table, self._asked)
                feed, kept = (
                    _core.Feed(search.plan),
                    Rows(table.take(kept.positions), kept.positions),
                )
            elif table.heading is None and self._asked.fitted_to(table) != search.asked:
                raise DataError(
                    f"row {count}, the order of a compared column's categories changes; give one with prefer=",
                    count,
                )
            feed.push(table.columns(search.plan.positions), len(table))
            recent.append((count, table))
            count, room = count + len(table), room - table.size()
            if room < 0:
                kept, recent = _only(feed.candidates(), kept, recent), []
                room = max(_RECENT_BYTES, 2 * kept.table.size())
        return feed, (kept if feed is None else _only(feed.candidates(), kept, recent))


def _only(wanted: Integers, kept: Rows, recent: list[tuple[int, Table]]) -> Rows:
    """The rows at some positions, out of those kept and some later tables, each with its first position."""
    earlier, *later = np.split(wanted, np.searchsorted(wanted, [first for first, _ in recent]))
    parts = [kept.table.take(np.searchsorted(kept.positions, earlier))]
    parts += [
        table.take(own - first)
        for (first, table), own in zip(recent, later, strict=True)
        if len(own)
    ]
    return Rows(parts[0].joined(parts) if len(parts) > 1 else parts[0], wanted)
