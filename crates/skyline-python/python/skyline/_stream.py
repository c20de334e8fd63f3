"""A skyline that follows frames as they come."""

from __future__ import annotations

import threading
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from skyline import _core
from skyline._errors import QueryError
from skyline._keys import table_of_keys
from skyline._query import CHOICES, Asked, Query, ask
from skyline._running import Running
from skyline._tables import table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")

#: The version of a pickled stream's layout. Every later release must still read every earlier
#: layout, and so must keep `Stream` in this module, where a pickle looks for it.
_PICKLE_VERSION = 2


class Stream:
    """Keeps a skyline exact as rows arrive, expire, and are replaced or removed.

    A stream takes the arguments of `Query`, except `distinct`, `tolerance` and those that choose rows.
    `push`, `advance` and `remove` return the changes, as a frame of the kind that is pushed, with
    four columns in front:

    _at:      the number of rows accepted so far or, with `time`, the time
    _diff:    1 if the row enters the skyline, and -1 if it leaves
    _reason:  arrived, promoted, expired, dominated, replaced or removed
    _row:     the row's arrival number, from 1

    A call that fails changes nothing, except that a stray time from an earlier push is dropped by
    the error that names it. A stream can be pickled, and shared among threads.

    >>> live = Stream(min="price", window=2)
    >>> changes = live.push([{"price": 5}, {"price": 7}, {"price": 9}])
    >>> [(change["_reason"], change["price"]) for change in changes]
    [('arrived', 5), ('expired', 5), ('promoted', 7)]
    >>> live.front()
    [{'price': 7}]
    """

    def __init__(self, **query: Unpack[Query]) -> None:
        self._asked = ask(query, refused=("distinct", "tolerance", *CHOICES))
        # With no column named, the first frame says which to compare.
        _core.check(self._asked.fitted_to(table_of([])))
        self._lock = threading.Lock()
        self._running: Running | None = None
        #: The times that `advance` was given before the first row.
        self._early_times: list[Any] = []

    def push(self, frame: Data) -> Data:
        """Add rows. Every frame must be of one kind, with the same columns.

        A column's type may widen, as from integers to floats, if no value changes by that.
        """
        table = table_of(frame)
        if table.own_query is not None:
            raise TypeError("a stream takes no study; push its trials_dataframe()")
        with self._lock:
            if table.is_blank:
                return cast(Data, [])
            running = self._running
            if running is None:
                running = Running.like(table, self._asked)
                for time in self._early_times:
                    running.advance(time)
            changes = running.push(table)
            self._running, self._early_times = running, []
            return cast(Data, changes)

    def advance(self, time: Any) -> Any:
        """Move the clock to `time` with no row, so that rows expire. An earlier time does nothing.

        With `lateness`, the skyline's clock moves to that far behind `time`. A push alone moves the
        clock only to the last row that the push releases.
        """
        if self._asked.time is None:
            raise QueryError("advance needs a stream with time=")
        with self._lock:
            if self._running:
                return self._running.advance(time)
            # Advance a throwaway stream, so that an invalid time is refused now and not at the
            # first push.
            Running.like(table_of([]), self._asked).advance(time)
            self._early_times.append(time)
            return []

    def remove(self, keys: Any) -> Any:
        """Take out the live rows that have these keys, at the latest time so far.

        Give one key, a list or array of them, or rows that have the key's columns. A key of several
        columns is a tuple. A key that has no live row is passed over.
        """
        if not self._asked.key:
            raise QueryError("remove needs a stream with key=")
        table, positions = table_of_keys(keys, self._asked.key)
        with self._lock:
            return self._running.remove(table, positions) if self._running else []

    def front(self) -> Any:
        """The rows on the skyline, in arrival order. Before the first push it is an empty list."""
        with self._lock:
            running = self._running
            return running.kept.take(running.watch.members()).copy().data if running else []

    def __len__(self) -> int:
        """The number of rows on the skyline."""
        with self._lock:
            return len(self._running.watch) if self._running else 0

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {
                "version": _PICKLE_VERSION,
                "query": asdict(self._running.asked if self._running else self._asked),
                "early_times": self._early_times,
            } | (self._running.saved() if self._running else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise ValueError("this stream was pickled by a later release; upgrade skyline-engine")
        self._asked, self._early_times = Asked(**state["query"]), state["early_times"]
        if state["version"] == 1:
            filters = [_core.migrate_filter(text) for text in self._asked.filters]
            self._asked = replace(self._asked, filters=filters)
        self._lock = threading.Lock()
        self._running = Running.restored(self._asked, state) if "checkpoint" in state else None
