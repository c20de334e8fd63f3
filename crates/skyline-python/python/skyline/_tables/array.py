"""NumPy arrays: of two dimensions, or of one with named fields."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skyline._pieces import Columns, Piece, of_array
from skyline._tables.base import REASONS, Changes, Integers, Table, Texts, as_texts


class ArrayTable(Table):
    def __init__(self, data: NDArray[Any]) -> None:
        self.data, self.is_positional = data, data.dtype.names is None
        if data.ndim != (2 if self.is_positional else 1):
            raise TypeError(f"an array needs rows and columns, but this has the shape {data.shape}")
        self.heading = type(data), data.dtype, data.shape[1:]

    @cached_property
    def names(self) -> list[str]:  # type: ignore[override]
        return list(self.data.dtype.names or map(str, range(self.data.shape[1])))

    def _column(self, column: int) -> Any:
        # A column of an `np.matrix` would still have two dimensions.
        data = np.asarray(self.data) if isinstance(self.data, np.matrix) else self.data
        return data[:, column] if self.is_positional else data[self.names[column]]

    def piece(self, column: int) -> Piece:
        return of_array(self._column(column))

    def columns(self, positions: Sequence[int]) -> Columns:
        is_numbers = type(self.data) is np.ndarray and self.data.dtype.char in "?bBhHiIlLqQefd"
        return self.data if is_numbers else super().columns(positions)

    def values(self, column: int) -> list[Any]:
        values = self._column(column)
        return list(values if values.dtype.kind in "Mm" else values.tolist())

    def texts(self, column: int, rows: Integers) -> list[str]:
        return as_texts(self._column(column)[rows])

    def take(self, rows: Integers) -> Table:
        return ArrayTable(self.data[rows])

    def copy(self) -> Table:
        return ArrayTable(self.data.copy())

    def joined(self, tables: Sequence[Table]) -> Table:
        is_masked = any(isinstance(table.data, np.ma.MaskedArray) for table in tables)
        join: Any = np.ma.concatenate if is_masked else np.concatenate
        return ArrayTable(join([table.data for table in tables]))

    def types(self) -> list[Any]:
        return [self._column(column).dtype for column in range(len(self.names))]

    def may_hold_integers(self, column: int) -> bool:
        return bool(self._column(column).dtype.kind != "f")

    def with_changes(self, changes: Changes) -> Any:
        return self.with_texts(changes.columns(REASONS[changes.reason]))

    def with_texts(self, columns: Texts) -> Any:
        """A structured array, since text stands among numeric columns."""
        columns = columns | {name: self._column(column) for column, name in enumerate(self.names)}
        empty: Any = np.ma.empty if isinstance(self.data, np.ma.MaskedArray) else np.empty
        joined = empty(len(self), [(name, it.dtype, it.shape[1:]) for name, it in columns.items()])
        for name, values in columns.items():
            joined[name] = values
        return joined
