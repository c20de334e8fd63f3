"""A stream whose columns are known."""

from __future__ import annotations

import time
from typing import Any, Literal

import numpy as np

from skyline import _core
from skyline._errors import DataError, QueryError
from skyline._kept import NO_ROWS, KeptRows
from skyline._keys import as_pushed
from skyline._pieces import Piece, Reader
from skyline._query import Asked
from skyline._tables import BLOCK_ROWS, CHANGE_COLUMNS, Changes, Table, table_of


class Running:
    """The state of a `Stream` from its first push on.

    The extension module's watch knows rows only by their serials, and `kept` has the rows.
    """

    def __init__(self, asked: Asked, header: list[str], empty: Table) -> None:
        self.asked, self.header = asked, header
        self.watch = _core.Watch(asked, header)
        self.kept = KeptRows(empty, NO_ROWS, empty)
        self.pushed = 0

    @classmethod
    def like(cls, table: Table, asked: Asked) -> Running:
        """An empty stream for frames like this one."""
        asked = asked.fitted_to(table)
        return cls(asked, asked.header_of(table), table.take(NO_ROWS))

    def push(self, table: Table) -> Any:
        if taken := [name for name in table.names if name in CHANGE_COLUMNS]:
            raise QueryError(f"the frame has a column {taken[0]!r}, as each change does; rename it")
        # An interrupted push may have left its frame borrowed.
        self.kept.settle(self.watch)
        table.expect(self.header)
        self._check_orders(table)
        kept, fitted = self.kept.fit(table)
        for rows, pieces in table.blocks(self.watch.begin(table.names)):
            now = time.time_ns() if rows.stop == len(table) else None
            self.watch.stage("push", pieces, (rows.start, rows.stop), self.pushed, now)
        # Keep the rows before the commit. Keeping too many does no harm, but the skyline must never
        # name a row that is not kept.
        first_serial, self.pushed = self.pushed, self.pushed + len(table)
        kept.borrow(first_serial, fitted)
        self.kept = kept
        try:
            return self._commit()
        finally:
            kept.settle(self.watch)  # If the commit was interrupted.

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
        return self._withdraw("advance", 1, {str(self.asked.time): table_of([[moment]]).reader(0)})

    def remove(self, keys: Table, positions: list[int]) -> Any:
        types = self.kept.empty.types() or [None] * len(self.header)
        readers = {
            name: as_pushed(keys, position, types[_core.position(self.header, name)])
            for name, position in zip(self.asked.key, positions, strict=True)
            if len(keys)
        }
        return self._withdraw("remove", len(keys), readers)

    def _withdraw(
        self, action: Literal["advance", "remove"], count: int, readers: dict[str, Reader]
    ) -> Any:
        """Advance the clock or remove keys, and return the changes.

        `readers` has `count` rows of each column that the action reads.
        """
        by_position = {_core.position(self.header, name): it for name, it in readers.items()}
        wanted = [by_position.get(position) for position in self.watch.begin(self.header)]
        for start in range(0, count, BLOCK_ROWS):
            rows = slice(start, min(start + BLOCK_ROWS, count))
            pieces = [None if read is None else read(rows) for read in wanted]
            self.watch.stage(action, pieces, (rows.start, rows.stop), 0, None)
        return self._commit()

    def _commit(self) -> Any:
        numbers, reasons, unit = self.watch.commit()
        at: Any
        at, diff, reason, row, serial = numbers.reshape(-1, 5).T.copy()
        self.kept.settle(self.watch, serial)
        column = None if self.asked.time is None else _core.position(self.header, self.asked.time)
        if unit == 0:
            at = at.astype("datetime64[ns]")
        elif unit > 1:
            is_whole = column is not None and self.kept.empty.may_hold_integers(column)
            at = at // unit if is_whole and not (at % unit).any() else at // unit + at % unit / unit
        changes = Changes(at, diff, reason, row, np.array(reasons, np.str_), column)
        return self.kept.take(serial).with_changes(changes)

    def _pieces_of(self, rows: Table) -> list[Piece | None]:
        """All the rows as one block, in the query's columns."""
        if not len(rows):
            return []
        rows.expect(self.header)
        return [rows.reader(column)(slice(0, len(rows))) for column in self.watch.begin(rows.names)]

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
                saved["checkpoint"], saved["serials"], running._pieces_of(rows)
            )
        else:
            running.watch.restore(saved["checkpoint"])
        running.kept = KeptRows(empty, serials, rows)
        running.pushed = saved["pushed"]
        return running
