"""Polars frames, which are read through Arrow's C stream interface with no copy."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from skyline._pieces import Piece, Reader, of_objects
from skyline._tables.base import Changes, Integers, Table


class PolarsTable(Table):
    def __init__(self, data: Any) -> None:
        super().__init__(data, data.columns)
        self._polars = sys.modules["polars"]

    def reader(self, column: int) -> Reader:
        series = self.data.to_series(column)
        # Arrow has no types for these.
        if str(series.dtype) in ("Object", "Int128", "UInt128", "Null"):
            return lambda rows: of_objects(series[rows].to_list())
        return lambda rows: Piece(
            "arrow", series.slice(rows.start, rows.stop - rows.start).rechunk().to_frame()
        )

    def order(self, column: int) -> list[str] | None:
        dtype = self.data.to_series(column).dtype
        return list(dtype.categories) if isinstance(dtype, self._polars.Enum) else None

    def floats(self, column: int) -> Any:
        series = self.data.to_series(column)
        return series.to_numpy() if series.dtype == self._polars.Float64 else None

    def values(self, column: int) -> list[Any]:
        return list(self.data.to_series(column).to_list())

    def texts(self, row: int) -> list[str]:
        return [str(value) for value in self.data.row(row)]

    def take(self, rows: Integers) -> Table:
        return PolarsTable(self.data[rows] if len(rows) else self.data.clear())

    def copy(self) -> Table:
        """A deep copy. A frame may share its memory with a NumPy array, so `clone` would not do."""
        halves = [PolarsTable(self.data[:1]), PolarsTable(self.data[1:])]
        return self.joined(halves) if len(self) > 1 else self.take(np.arange(len(self)))

    def copy_of(self, rows: Integers) -> Table:
        return self.take(rows)

    def joined(self, tables: Sequence[Table]) -> Table:
        frames = [table.data for table in tables]
        return PolarsTable(self._polars.concat(frames, how="vertical_relaxed", rechunk=True))

    def types(self) -> list[Any]:
        return list(self.data.dtypes)

    def may_hold_integers(self, column: int) -> bool:
        return not self.data.to_series(column).dtype.is_float()

    def with_changes(self, changes: Changes) -> Any:
        series = self._polars.Series
        reason = series(changes.reasons.tolist(), dtype=self._polars.String)[changes.reason]
        columns = {name: series(values) for name, values in changes.columns(reason).items()}
        if changes.time_column is not None and changes.at.dtype.kind == "M":
            zone = getattr(self.data.to_series(changes.time_column).dtype, "time_zone", None)
            if zone is not None:
                columns["_at"] = (
                    columns["_at"].dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
                )
        return self._polars.DataFrame(columns).hstack(self.data)
