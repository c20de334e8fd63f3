"""A skyline that follows frames as they come."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import numpy as np

from skyline import _core
from skyline._errors import QueryError
from skyline._kept import KeptRows
from skyline._query import Asked, Query, ask
from skyline._tables import CHANGE_COLUMNS, Changes, Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")

#: The layout of a pickled stream. Every later release must still read each one, and so must keep
#: `Stream` in this module, where a pickle looks for it.
_PICKLE_VERSION = 1


class Stream:
    """Keeps a skyline exact as rows arrive, expire, and are replaced or removed.

    It takes the arguments of `Query`, but for `distinct`, `layers`, `top` and `tolerance`. Each
    method returns the changes, as a frame of the kind that is pushed, with four columns in front:

    _at:      the number of rows accepted so far or, with `time`, the time
    _diff:    1 if the row enters the skyline, and -1 if it leaves
    _reason:  arrived, promoted, expired, dominated, replaced or removed
    _row:     the row's arrival number, from 1

    A call that fails changes nothing. A stream can be pickled, and shared among threads.

    >>> live = Stream(min="price", window=2)
    >>> changes = live.push([{"price": 5}, {"price": 7}, {"price": 9}])
    >>> [(change["_reason"], change["price"]) for change in changes]
    [('arrived', 5), ('expired', 5), ('promoted', 7)]
    >>> live.front()
    [{'price': 7}]
    """

    def __init__(self, **query: Unpack[Query]) -> None:
        self._asked = ask(query, refused=("distinct", "layers", "top", "tolerance"))
        # With no column named, the first frame says which to compare.
        _core.check(self._asked.fitted_to(table_of([])))
        self._lock = threading.Lock()
        self._started: tuple[_core.Watch, KeptRows] | None = None
        self._header: list[str] = []
        self._pushed = 0
        #: The times that `advance` was given before the first row.
        self._early_times: list[Any] = []

    def push(self, frame: Data) -> Data:
        """Add rows. Every frame must be of one kind, with the same columns.

        A column's type may widen, as from integers to floats, if no value changes by that.
        """
        table = table_of(frame)
        with self._lock:
            if table.is_blank:
                return cast(Data, [])
            asked, header = self._asked, self._header
            if self._started is None:
                asked, header = asked.fitted_to(table), table.names
                watch, kept = self._start(asked, table)
            else:
                watch, kept = self._started
            if taken := [name for name in table.names if name in CHANGE_COLUMNS]:
                raise QueryError(
                    f"the frame has a column {taken[0]!r}, as each change does; rename it"
                )

            kept, own_copy = kept.fit(table)
            first_serial = self._pushed
            for rows, pieces in table.blocks(watch.begin(table.names)):
                watch.stage("push", pieces, (rows.start, rows.stop), first_serial)
            # Rows that are kept in vain do no harm, but the skyline must never name one that is not.
            self._pushed += len(table)
            if len(table):
                kept.add(first_serial, own_copy)
            changes = self._commit(watch, kept, asked, header)
            self._asked, self._header, self._started = asked, header, (watch, kept)
            return cast(Data, changes)

    def advance(self, time: Any) -> Any:
        """Let the time come with no row, so that rows expire. An earlier time does nothing.

        With `lateness`, the skyline stays that far behind, as it does after a row of this time.
        """
        if self._asked.time is None:
            raise QueryError("advance needs a stream with time=")
        with self._lock:
            if self._started is None:
                # A stream that starts and is dropped shows at once whether this is a time.
                asked = self._asked.fitted_to(table_of([]))
                header = asked.header_of(table_of([]))
                self._stage(
                    _core.Watch(asked, header),
                    header,
                    "advance",
                    table_of([[time]]),
                    {self._asked.time: 0},
                )
                self._early_times.append(time)
                return []
            self._stage(
                self._started[0], self._header, "advance", table_of([[time]]), {self._asked.time: 0}
            )
            return self._commit(*self._started, self._asked, self._header)

    def remove(self, keys: Any) -> Any:
        """Take out the live rows that have these keys, at the latest time so far.

        Give one key, a list or array of them, or rows that have the key's columns. A key of several
        columns is a tuple. A key that has no live row is passed over.
        """
        columns = self._asked.key
        if not columns:
            raise QueryError("remove needs a stream with key=")
        table, positions = _table_of_keys(keys, columns)
        with self._lock:
            if self._started is None:
                return []
            self._stage(
                self._started[0],
                self._header,
                "remove",
                table,
                dict(zip(columns, positions, strict=True)),
            )
            return self._commit(*self._started, self._asked, self._header)

    def front(self) -> Any:
        """The rows on the skyline, in arrival order. Before the first push it is an empty list."""
        with self._lock:
            if self._started is None:
                return []
            watch, kept = self._started
            return kept.take(watch.members()).original()

    def __len__(self) -> int:
        """The number of rows on the skyline."""
        with self._lock:
            return len(self._started[0]) if self._started else 0

    def _start(self, asked: Asked, table: Table) -> tuple[_core.Watch, KeptRows]:
        watch, nothing = _core.Watch(asked, table.names), np.zeros(0, np.int64)
        for time in self._early_times:
            self._stage(watch, table.names, "advance", table_of([[time]]), {str(asked.time): 0})
            watch.commit()
        empty = table.take(nothing)
        return watch, KeptRows(empty, nothing, empty)

    @staticmethod
    def _stage(
        watch: _core.Watch,
        header: list[str],
        action: Literal["advance", "remove"],
        table: Table,
        columns: dict[str, int],
    ) -> None:
        """`columns` has the position in `table` of each column of `header` that the action reads."""
        given, wanted = [_core.position(header, name) for name in columns], watch.begin(header)
        for rows, pieces in table.blocks(list(columns.values())):
            by_position = dict(zip(given, pieces, strict=True))
            watch.stage(action, [by_position.get(it) for it in wanted], (rows.start, rows.stop), 0)

    @staticmethod
    def _commit(watch: _core.Watch, kept: KeptRows, asked: Asked, header: list[str]) -> Any:
        numbers, reasons, unit = watch.commit()
        at: Any
        at, diff, reason, row, serial = numbers.reshape(-1, 5).T.copy()
        rows = kept.take(serial)
        kept.sweep_if_due(watch.needed)
        time = None if asked.time is None else _core.position(header, asked.time)
        if unit == 0:
            at = at.astype("datetime64[ns]")
        elif unit > 1:
            is_whole = (
                time is not None and kept.empty.may_hold_integers(time) and not (at % unit).any()
            )
            at = at // unit if is_whole else at // unit + at % unit / unit
        return rows.with_changes(Changes(at, diff, np.array(reasons, str)[reason], row, time))

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = {
                "version": _PICKLE_VERSION,
                "query": asdict(self._asked),
                "header": self._header,
                "pushed": self._pushed,
                "early_times": self._early_times,
            }
            if self._started:
                watch, kept = self._started
                checkpoint, serials = watch.checkpoint(), np.sort(watch.needed())
                rows = kept.take(serials).original()
                state.update(
                    checkpoint=checkpoint,
                    serials=serials.tolist(),
                    rows=rows,
                    empty=kept.empty.original(),
                )
            return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise ValueError("this stream was pickled by a later release; upgrade skyline-engine")
        self._asked, self._header = Asked(**state["query"]), state["header"]
        self._pushed, self._early_times = state["pushed"], state["early_times"]
        self._lock, self._started = threading.Lock(), None
        if "checkpoint" in state:
            watch = _core.Watch(self._asked, self._header)
            watch.restore(state["checkpoint"])
            kept = KeptRows(
                table_of(state["empty"]),
                np.array(state["serials"], np.int64),
                table_of(state["rows"]),
            )
            self._started = watch, kept


def _table_of_keys(keys: Any, columns: list[str]) -> tuple[Table, list[int]]:
    """Keys as a table, and the position there of each of their columns."""
    if hasattr(keys, "to_frame"):
        keys = keys.to_frame()
        if len(keys.columns) == len(columns):
            return table_of(keys), list(range(len(columns)))
    elif hasattr(keys, "to_pylist") and not hasattr(keys, "columns"):
        keys = keys.to_pylist()
    elif isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.names is None:
        keys = keys.reshape(-1, 1)
    elif (
        isinstance(keys, str | bytes | Mapping)
        or not (isinstance(keys, Iterable) or hasattr(keys, "columns"))
        or isinstance(keys, tuple)
        and len(columns) > 1
        and not any(isinstance(it, tuple) for it in keys)
    ):
        keys = [keys]
    if not (hasattr(keys, "columns") or isinstance(keys, np.ndarray)):
        keys = [key if isinstance(key, Mapping | tuple | list) else [key] for key in keys]
    table = table_of(keys)
    if table.is_blank or (table.is_positional and len(table.names) == len(columns)):
        return table, list(range(len(columns)))
    if table.is_positional and not all(name.isdigit() for name in columns):
        raise TypeError(f"each key needs a value for each of {columns}")
    return table, [_core.position(table.names, name) for name in columns]
