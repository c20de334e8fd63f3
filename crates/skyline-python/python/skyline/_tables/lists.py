"""Lists of rows, and lists of dicts."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from skyline._errors import DataError
from skyline._pieces import Piece
from skyline._tables.base import REASONS, Changes, Integers, Table, Texts, as_texts


class ListTable(Table):
    """A list of rows or of dicts. A dict that lacks a key has a missing value in that column."""

    def __init__(self, data: Sequence[Any]) -> None:
        self.is_blank = not data
        self.is_positional = self.is_blank or not isinstance(data[0], Mapping)
        kinds = (list, tuple, np.ndarray) if self.is_positional else Mapping
        for position, row in enumerate(data):
            if not isinstance(row, kinds):
                raise TypeError(
                    f"rows must all be lists or all be dicts, but row {position} is {row!r}"
                )
            if self.is_positional and len(row) != len(data[0]):
                message = f"row {position} has {len(row)} values, but row 0 has {len(data[0])}"
                raise DataError(message, position)
        if self.is_positional:
            self._keys: list[Any] = list(range(len(data[0]) if data else 0))
        else:
            self._keys = list({key: None for row in data for key in row})
        self.data, self.names = data, [str(key) for key in self._keys]

    def expect(self, names: list[str]) -> None:
        if not self.is_positional:
            self._keys += [name for name in names if name not in self.names]
            self.names = [str(key) for key in self._keys]

    def piece(self, column: int) -> Piece:
        return Piece("objects", self.values(column))

    def values(self, column: int) -> list[Any]:
        key, rows = self._keys[column], self.data
        return [row[key] for row in rows] if self.is_positional else [row.get(key) for row in rows]

    def texts(self, column: int, rows: Integers) -> list[str]:
        values = self.values(column)
        return as_texts(values[row] for row in rows.tolist())

    def take(self, rows: Integers) -> Table:
        taken = [self.data[row] for row in rows.tolist()]
        return ListTable(tuple(taken) if isinstance(self.data, tuple) else taken)

    def copy(self) -> Table:
        return ListTable([copy.copy(row) for row in self.data])

    def joined(self, tables: Sequence[Table]) -> Table:
        return ListTable([row for table in tables for row in table.data])

    def types(self) -> list[Any]:
        """No column types, since each value in a list keeps its own type."""
        return []

    def may_hold_integers(self, column: int) -> bool:
        return True

    def check_joinable(self, later: Table) -> None:
        """Dicts need not have the same keys as earlier ones, since each is returned as it was."""
        if not isinstance(later, ListTable):
            super().check_joinable(later)
        elif not self.is_blank and self.is_positional != later.is_positional:
            raise TypeError("the rows of a stream must all be lists or all be dicts")
        elif not self.is_blank and self.is_positional:
            super().check_joinable(later)

    def with_changes(self, changes: Changes) -> Any:
        at = changes.at.astype("datetime64[us]") if changes.at.dtype.kind == "M" else changes.at
        return self.with_texts(changes._replace(at=at).columns(REASONS[changes.reason]))

    def with_texts(self, columns: Texts) -> Any:
        leads = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [
            {**dict(zip(columns, lead, strict=True)), **row}
            if isinstance(row, Mapping)
            else [*lead, *row]
            for lead, row in zip(leads, self.data, strict=True)
        ]
