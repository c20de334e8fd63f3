"""Frames that speak Arrow, as those of Polars do. narwhals gives them one interface, and their
columns are read through Arrow's C stream interface with no copy.

Rows and plain columns are fetched by Polars itself, since on a small frame a call through narwhals
costs many times what the answer does.
"""

import sys
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw

from skyline._pieces import Piece
from skyline._tables.base import REASONS, Changes, Integers, Table, Texts, as_texts

_PLAIN_TYPES = {"Float64", "Float32", "Int64", "Int32"}


class FrameTable(Table):
    def __init__(self, data: Any) -> None:
        self.data = data
        self._columns: dict[int, nw.Series[Any]] = {}

    @cached_property
    def heading(self) -> object:  # type: ignore[override]
        return type(self.data), tuple(self.names), tuple(self.types())

    @cached_property
    def _frame(self) -> nw.DataFrame[Any]:
        return nw.from_native(self.data, eager_only=True)  # type: ignore[no-any-return]

    @cached_property
    def names(self) -> list[str]:  # type: ignore[override]
        return list(self.data.columns)

    def _column(self, column: int) -> nw.Series[Any]:
        if column not in self._columns:
            self._columns[column] = self._frame.get_column(self.names[column])
        return self._columns[column]

    def size(self) -> int:
        return int(self.data.estimated_size())

    def _alone(self, column: int) -> Any:
        return self.data.to_series(column).to_frame()

    def _is_plain(self, column: int) -> bool:
        """Whether a column is known to hold ordinary numbers, with no call through narwhals."""
        return str(self.data.to_series(column).dtype) in _PLAIN_TYPES

    def piece(self, column: int) -> Piece:
        if self._is_plain(column):
            return Piece("arrow", self._alone(column))
        series = self._column(column)
        # Arrow has no types for these, and Polars exports its type of nulls with a buffer too many.
        if series.dtype in (nw.Object, nw.Int128, nw.UInt128) or (
            series.dtype == nw.Unknown and series.null_count() == len(series)
        ):
            return Piece("objects", self.values(column))
        return Piece("arrow", self._alone(column))

    def order(self, column: int) -> list[str] | None:
        dtype = self._column(column).dtype
        return list(dtype.categories) if isinstance(dtype, nw.Enum) else None

    def values(self, column: int) -> list[Any]:
        return list(self._column(column).to_list())

    def texts(self, column: int, rows: Integers) -> list[str]:
        if self._column(column).dtype == nw.Float32:
            # As one of Python's floats, the value would print digits that it does not have.
            return as_texts(self._column(column).to_numpy()[rows])
        return super().texts(column, rows)

    def take(self, rows: Integers) -> Table:
        return FrameTable(self.data[rows] if len(rows) else self.data.clear())

    def joined(self, tables: Sequence[Table]) -> Table:
        polars, frames = sys.modules["polars"], [table.data for table in tables]
        return FrameTable(polars.concat(frames, how="diagonal_relaxed", rechunk=True))

    def types(self) -> list[Any]:
        return list(self.data.dtypes)

    def may_hold_integers(self, column: int) -> bool:
        return not self._column(column).dtype.is_float()

    def with_changes(self, changes: Changes) -> Any:
        polars = sys.modules["polars"]
        leading = polars.DataFrame(changes.columns(polars.Series(REASONS.tolist())[changes.reason]))
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self.data.dtypes[changes.time_column], "time_zone", None)
            at = polars.col("_at").dt.replace_time_zone("UTC")
            leading = leading.with_columns(at.dt.convert_time_zone(zone)) if zone else leading
        return leading.hstack(self.data)

    def with_texts(self, columns: Texts) -> Any:
        polars = sys.modules["polars"]
        leading = [polars.Series(name, it.tolist(), polars.String) for name, it in columns.items()]
        return polars.DataFrame(leading).hstack(self.data)
