"""A stream whose columns are known."""

from __future__ import annotations

import time
from typing import Any, Literal

import numpy as np

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._kept import NO_ROWS, KeptRows
from skyline._keys import as_pushed
from skyline._pieces import Columns, Piece
from skyline._query import Asked
from skyline._tables import CHANGE_COLUMNS, Changes, Integers, Table, table_of


class Running:
    """The state of a `Stream` from its first push on.

    The extension module's watch knows rows only by their serials, and `kept` has the rows.
    """

    def __init__(self, asked: Asked, header: list[str], empty: Table) -> None:
        self.asked, self.header = asked, header
        self.watch = _core.Watch(asked, header)
        self.kept = KeptRows(empty, NO_ROWS, empty)
        self.pushed = 0
        #: The heading of the last table that was pushed, and where it had the query's columns.
        self._heading: object = None
        self._positions: list[int] = []
        #: No changes, and what their types depend on.
        self._unchanged: tuple[tuple[int, KeptRows], Table] | None = None

    @classmethod
    def like(cls, table: Table, asked: Asked) -> Running:
        """An empty stream for frames like this one."""
        asked = asked.fitted_to(table)
        return cls(asked, asked.header_of(table), table.take(NO_ROWS))

    def push(self, table: Table) -> Any:
        # An interrupted push may have left its frame borrowed.
        earlier, fitted, count = self.kept, table, len(table.data)
        earlier.settle(self.watch)
        if table.heading is None or table.heading != self._heading:
            self.kept, fitted = self._admit(table)
        # Keeping too many rows does no harm, but the skyline must never name a row that is not kept.
        first_serial, self.pushed = self.pushed, self.pushed + count
        try:
            self.kept.add(first_serial, fitted, count)
            columns = table.columns(self._positions) if count else []
            taken = self.watch.take("push", columns, count, first_serial, time.time_ns())
        except Exception:
            self.kept, self._heading = earlier, None
            raise
        else:
            self._heading = table.heading if fitted is table else None
            return self._changes(*taken)
        finally:
            self.kept.settle(self.watch)

    def _admit(self, table: Table) -> tuple[KeptRows, Table]:
        """Check a table against the earlier ones, and find its columns. Returns as `KeptRows.fit`."""
        if taken := [name for name in table.names if name in CHANGE_COLUMNS]:
            raise QueryError(f"the frame has a column {taken[0]!r}, as each change does; rename it")
        table.expect(self.header)
        self._check_orders(table)
        fitted = self.kept.fit(table)
        self._heading, self._positions = None, self.watch.locate(table.names)
        return fitted

    def _check_orders(self, table: Table) -> None:
        """Refuse a frame whose categories are ordered differently from the first frame's.

        The first frame's ordered categoricals became preferences, which cannot change.
        """
        if table.names != self.kept.empty.names:
            return
        for name in self.asked.min + self.asked.max:
            if table.order(_core.position(table.names, name)):
                raise DataError(
                    f"column {name!r} has an order, but had none in the first frame; "
                    "give it the same order in every frame"
                )
        for name, chain in self.asked.prefer:
            column = _core.position(table.names, name)
            first = self.kept.empty.order(column)
            now = table.order(column) if first and chain in (first, first[::-1]) else None
            if first and now and now != [category for category in first if category in now]:
                raise DataError(
                    f"column {name!r} had the order {first}, but now has {now}; "
                    "give it the same order in every frame"
                )

    def advance(self, moment: Any) -> Any:
        return self._withdraw("advance", 1, {str(self.asked.time): table_of([[moment]]).piece(0)})

    def remove(self, keys: Table, positions: list[int]) -> Any:
        types = self.kept.empty.types() or [None] * len(self.header)
        pieces = {
            name: as_pushed(keys, position, types[_core.position(self.header, name)])
            for name, position in zip(self.asked.key, positions, strict=True)
            if len(keys)
        }
        return self._withdraw("remove", len(keys), pieces)

    def _withdraw(
        self, action: Literal["advance", "remove"], count: int, pieces: dict[str, Piece]
    ) -> Any:
        """Advance the clock or remove keys, and return the changes.

        `pieces` has `count` rows of each column that the action reads.
        """
        by_position = {_core.position(self.header, name): it for name, it in pieces.items()}
        self._heading = None
        columns = [by_position.get(position) for position in self.watch.locate(self.header)]
        return self._changes(*self.watch.take(action, columns, count, 0, None))

    def _changes(self, numbers: list[Integers] | None, unit: int) -> Any:
        if numbers is None:
            if self._unchanged is None or self._unchanged[0] != (unit, self.kept):
                self._unchanged = (unit, self.kept), table_of(self._changes([NO_ROWS] * 5, unit))
            return self._unchanged[1].copy().data
        at: Any
        at, diff, reason, row, serial = numbers
        column = None if self.asked.time is None else _core.position(self.header, self.asked.time)
        if unit == 0:
            at = at.astype("datetime64[ns]")
        elif unit > 1:
            is_whole = column is not None and self.kept.empty.may_hold_integers(column)
            at = at // unit if is_whole and not (at % unit).any() else at // unit + at % unit / unit
        return self.kept.take(serial).with_changes(Changes(at, diff, reason, row, column))

    def _columns_of(self, rows: Table) -> Columns:
        if not len(rows):
            return []
        rows.expect(self.header)
        return rows.columns(self.watch.locate(rows.names))

    def saved(self) -> dict[str, Any]:
        checkpoint, serials = self.watch.checkpoint(), np.sort(self.watch.needed())
        return {
            "header": self.header,
            "pushed": self.pushed,
            "checkpoint": checkpoint,
            "serials": serials.tolist(),
            "rows": self.kept.take(serials).data,
            "empty": self.kept.empty.data,
        }

    @classmethod
    def restored(cls, asked: Asked, saved: dict[str, Any]) -> Running:
        empty, serials = table_of(saved["empty"]), np.array(saved["serials"], np.int64)
        running = cls(asked, saved["header"], empty)
        rows = table_of(saved["rows"])
        if saved["version"] == 1:
            running.watch.restore_old(
                saved["checkpoint"], saved["serials"], running._columns_of(rows)
            )
        else:
            running.watch.restore(saved["checkpoint"])
        running.kept = KeptRows(empty, serials, rows)
        running.pushed = saved["pushed"]
        return running
